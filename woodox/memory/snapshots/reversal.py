"""What a workspace would hold with some changes taken out and all others kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from woodox.memory.snapshots.listing import above
from woodox.memory.snapshots.merging import Clash, merge
from woodox.memory.snapshots.restoring import obstacle
from woodox.memory.snapshots.stand_ins import stand_ins_among
from woodox.memory.snapshots.taking import Snapshots
from woodox.memory.snapshots.tree import LINK, Difference, Entry


@dataclass(frozen=True)
class Conflict:
    path: str
    reason: str
    lines: tuple[tuple[int, int], ...] = ()
    """The first and last of each run of lines."""

    def __str__(self) -> str:
        runs = ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in self.lines)
        return f"{self.path}{runs and ':'}{runs}: {self.reason}"


@dataclass
class Reversal:
    files: dict[str, Entry | None] = field(default_factory=dict)
    """What each changed path is to hold."""
    merged: list[str] = field(default_factory=list)
    not_kept: list[str] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)


def reverse(
    snapshots: Snapshots, changes: Iterable[Difference], now: Mapping[str, Entry]
) -> Reversal:
    """`changes` come oldest first."""
    reversal, by_path = Reversal(), _by_path(changes)
    blobs = {
        path: {side.blob for _, *sides in edits for side in (*sides, now.get(path)) if side}
        for path, edits in by_path.items()
    }
    notes = stand_ins_among(snapshots.objects, set().union(*blobs.values()))
    for path, edits in sorted(by_path.items()):
        entry, original = now.get(path), edits[0].before
        if blobs[path] & notes:
            reversal.not_kept.append(path)
            continue
        try:
            for edit in reversed(edits):
                entry = _without(snapshots, edit, entry)
        except Clash as clash:
            # To put the original back by hand settles a conflict.
            if now.get(path) != original:
                reversal.conflicts.append(Conflict(path, str(clash), clash.lines))
            continue
        reversal.files[path] = entry
        if entry != original:
            reversal.merged.append(path)
    return reversal


def obstacles(snapshots: Snapshots, files: Mapping[str, Entry | None]) -> list[Conflict]:
    removed = {path for path, entry in files.items() if entry is None}
    written = files.keys() - removed
    found = {
        path: obstacle(snapshots.workspace, path, removed)
        or next((folder for folder in above(path) if folder in written), None)
        for path in sorted(written)
    }
    return [Conflict(path, f"{other} is in the way") for path, other in found.items() if other]


def _by_path(changes: Iterable[Difference]) -> dict[str, list[Difference]]:
    """Changes with nobody else's between them count as one."""
    edits: dict[str, list[Difference]] = {}
    for change in changes:
        earlier = edits.setdefault(change.path, [])
        if earlier and earlier[-1].after == change.before:
            change = change._replace(before=earlier.pop().before)
        if change.before != change.after:
            earlier.append(change)
    return {path: found for path, found in edits.items() if found}


def _without(snapshots: Snapshots, edit: Difference, now: Entry | None) -> Entry | None:
    _, before, after = edit
    if now in (before, after):
        return before
    if before is None:
        raise Clash("the task added it, and it was edited since")
    if after is None:
        raise Clash("the task deleted it, and it was made again")
    if now is None:
        raise Clash("the task changed it, and it was deleted since")
    if LINK in (before.mode, after.mode, now.mode):
        raise Clash("the task changed it, and so did somebody else")
    blob = merge(snapshots.git, snapshots.objects, after.blob, now.blob, before.blob)
    return Entry(before.mode if now.mode == after.mode else now.mode, blob)
