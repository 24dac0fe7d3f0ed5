"""What a workspace would hold with the changes of a copy brought in."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from woodox.memory.snapshots.merging import Clash, merge, with_markers
from woodox.memory.snapshots.restoring import obstacle
from woodox.memory.snapshots.reversal import obstacles
from woodox.memory.snapshots.stand_ins import stand_ins_among
from woodox.memory.snapshots.taking import Snapshots
from woodox.memory.snapshots.tree import LINK, PLAIN, Difference, Entry

OURS, THEIRS = "already merged", "the step's version"
SET_ASIDE = ".woodox-conflict"
"""Ends the name of the step's version, where a file cannot hold markers."""
_BARE_LF = re.compile(rb"(?<!\r)\n")


@dataclass
class Joined:
    files: dict[str, Entry | None] = field(default_factory=dict)
    """What each changed path is to hold."""
    conflicts: dict[str, dict[str, Entry]] = field(default_factory=dict)
    """For each path in conflict, the files that show it to whoever must resolve it."""


def too_large(snapshots: Snapshots, changes: Sequence[Difference]) -> list[str]:
    """The changed files that no snapshot could hold. `join` leaves them out."""
    notes = stand_ins_among(snapshots.objects, {c.after.blob for c in changes if c.after})
    return [change.path for change in changes if change.after and change.after.blob in notes]


def join(snapshots: Snapshots, changes: Iterable[Difference], now: Mapping[str, Entry]) -> Joined:
    joined, changes = Joined(), list(changes)
    large = too_large(snapshots, changes)
    for change in (change for change in changes if change.path not in large):
        path, ours = change.path, now.get(change.path)
        try:
            if (entry := _with(snapshots, change, ours)) != ours:
                joined.files[path] = entry
        except Clash:
            joined.conflicts[path] = _shown(snapshots, change, ours)
    blocked = [conflict.path for conflict in obstacles(snapshots, joined.files)]
    for path in {*blocked, *_moved_twice(snapshots, changes, now)} & joined.files.keys():
        joined.conflicts[path] = _set_aside(snapshots, path, joined.files.pop(path))
    return joined


def _moved_twice(
    snapshots: Snapshots, changes: Sequence[Difference], now: Mapping[str, Entry]
) -> list[str]:
    """The new names of files that the other side has moved to another place."""
    gone = {c.before.blob for c in changes if c.before and not c.after and c.path not in now}
    kept = gone & {entry.blob for entry in now.values()} if gone else ()
    moved = {blob for blob in kept if snapshots.objects.read(blob)}
    return [c.path for c in changes if c.after and not c.before and c.after.blob in moved]


def _with(snapshots: Snapshots, change: Difference, ours: Entry | None) -> Entry | None:
    _, base, theirs = change
    if ours in (base, theirs):
        return theirs
    if not (base and ours and theirs) or LINK in (base.mode, ours.mode, theirs.mode):
        raise Clash("both changed it")
    blob = merge(snapshots.git, snapshots.objects, base.blob, ours.blob, theirs.blob)
    return Entry(_mode(base, ours, theirs), blob)


def _mode(base: Entry | None, ours: Entry, theirs: Entry) -> str:
    return theirs.mode if ours.mode == (base.mode if base else PLAIN) else ours.mode


def _shown(snapshots: Snapshots, change: Difference, ours: Entry | None) -> dict[str, Entry]:
    (path, base, theirs), objects = change, snapshots.objects
    sides = [side for side in (base, ours, theirs) if side]
    # NUL is in binary files and in UTF-16, and markers would spoil either.
    if not (ours and theirs) or any(s.mode == LINK or b"\0" in objects.read(s.blob) for s in sides):
        return _set_aside(snapshots, path, theirs)
    blobs = base.blob if base else objects.add("blob", b""), ours.blob, theirs.blob
    text = with_markers(snapshots.git, objects, blobs, (OURS, THEIRS))
    if not any(_BARE_LF.search(objects.read(side.blob)) for side in sides):
        text = _BARE_LF.sub(b"\r\n", text) if b"\r\n" in text else text
    return {path: Entry(_mode(base, ours, theirs), objects.add("blob", text))}


def _set_aside(snapshots: Snapshots, path: str, theirs: Entry | None) -> dict[str, Entry]:
    deleted = b"The step deleted this file.\n"
    if obstacle(snapshots.workspace, path + SET_ASIDE, ()):
        path = path.replace("/", "-")
    return {path + SET_ASIDE: theirs or Entry(PLAIN, snapshots.objects.add("blob", deleted))}
