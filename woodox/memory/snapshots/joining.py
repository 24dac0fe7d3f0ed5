"""What a workspace would hold with the changes of a copy brought in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from woodox.memory.snapshots.merging import Clash, merge, with_markers
from woodox.memory.snapshots.reversal import obstacles
from woodox.memory.snapshots.stand_ins import stand_ins_among
from woodox.memory.snapshots.taking import Snapshots
from woodox.memory.snapshots.tree import LINK, PLAIN, Difference, Entry

OURS, THEIRS = "already merged", "the step's version"
SET_ASIDE = ".woodox-conflict"
"""Ends the name of the step's version, where a file cannot hold markers."""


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
    for blocked in obstacles(snapshots, joined.files):
        entry = joined.files.pop(blocked.path)
        joined.conflicts[blocked.path] = _set_aside(
            snapshots, blocked.path.replace("/", "-"), entry
        )
    return joined


def _with(snapshots: Snapshots, change: Difference, ours: Entry | None) -> Entry | None:
    _, base, theirs = change
    if ours in (base, theirs):
        return theirs
    if not (base and ours and theirs) or LINK in (base.mode, ours.mode, theirs.mode):
        raise Clash("both changed it")
    blob = merge(snapshots.git, snapshots.objects, base.blob, ours.blob, theirs.blob)
    return Entry(theirs.mode if ours.mode == base.mode else ours.mode, blob)


def _shown(snapshots: Snapshots, change: Difference, ours: Entry | None) -> dict[str, Entry]:
    (path, base, theirs), objects = change, snapshots.objects
    sides = [side for side in (base, ours, theirs) if side]
    # NUL is in binary files and in UTF-16, and markers would spoil either.
    if not (ours and theirs) or any(s.mode == LINK or b"\0" in objects.read(s.blob) for s in sides):
        return _set_aside(snapshots, path, theirs)
    blobs = base.blob if base else objects.add("blob", b""), ours.blob, theirs.blob
    text = with_markers(snapshots.git, objects, blobs, (OURS, THEIRS))
    return {path: Entry(ours.mode, objects.add("blob", text))}


def _set_aside(snapshots: Snapshots, path: str, theirs: Entry | None) -> dict[str, Entry]:
    deleted = b"The step deleted this file.\n"
    return {path + SET_ASIDE: theirs or Entry(PLAIN, snapshots.objects.add("blob", deleted))}
