"""A part's copy of the workspace. It lies in the store, so that it outlasts a restart."""

import os
from collections.abc import Iterator
from pathlib import Path

from woodox.agents.bench import copy_file
from woodox.agents.desk import Desk
from woodox.memory.snapshots.git import failing_clearly
from woodox.memory.snapshots.history import snapshots_of
from woodox.memory.snapshots.listing import is_direct, written_by_do
from woodox.memory.snapshots.notes import Note
from woodox.memory.snapshots.soundness import whole
from woodox.memory.store import Store
from woodox.ontology.nodes import Step
from woodox.tools.copy import Copy


def copy_for(desk: Desk, store: Store, step: Step) -> Copy:
    """The copy as the part left it, or else a new one."""
    place = store.live_folder(step.subtask or "")
    folder, laid = _folder(place), Note(place / "copy.borrowed")
    if (borrowed := laid.read()) is not None and folder.is_dir():
        return Copy(folder, borrowed, desk.shell.copy)
    with failing_clearly():
        copy = desk.bench.lay_out(folder, tree := _tree(desk, store, step))
        # Now, or the part's snapshots would take them for its work.
        if desk.shell.can_mount:
            _make_mount_points(copy, desk.shell.policy.workspace)
        else:
            copy.link_borrowed(desk.shell.policy.workspace)
    desk.versions.snapshots.hand_on_rules(tree, folder, place)
    laid.write(copy.borrowed)
    return copy


def note_unlisted_work(desk: Desk, store: Store) -> None:
    """The files that a part's Do has written and that no snapshot holds, such as a build."""
    written = written_by_do(desk.bench.unlisted())
    Note(store.live_folder(desk.graph.task.iri) / "copy.written").write(written)


def unlisted_work(store: Store, part: str) -> list[str]:
    return list(Note(store.live_folder(part) / "copy.written").read() or [])


def carry_over(store: Store, part: str, paths: list[str], since: float, to: Path) -> Iterator[str]:
    """Copy files that cannot be merged by line. Yields where one went, if not to its own path."""
    folder = _folder(store.live_folder(part))
    for path in paths:
        source, target = folder / path, to / path
        if not os.path.lexists(source):
            yield f"{path} (lost with the step's copy)"
            continue
        if os.path.lexists(target) and not _is_same(source, target):
            if target.lstat().st_ctime > since or target.is_dir():
                target = target.with_name(f"{target.name}.{part[-6:].lower()}")
                yield f"{path} (changed by another too; this one is {target.name})"
            if is_direct(target.parent):
                target.unlink(missing_ok=True)
        if not os.path.lexists(target):
            copy_file(source, target)
        if not os.path.lexists(target):
            yield f"{path} (it could not be written)"


def _is_same(source: Path, target: Path) -> bool:
    """A copy keeps its size and time."""
    first, second = source.lstat(), target.lstat()
    return (first.st_size, first.st_mtime_ns) == (second.st_size, second.st_mtime_ns)


def _folder(place: Path) -> Path:
    return place / "copy" / "workspace"


def _tree(desk: Desk, store: Store, step: Step) -> str:
    """A fork's parts have snapshots and no copy."""
    log, part = desk.graph.log, step.subtask or ""
    if "baseSnapshot" not in (log.node(part) or {}):
        return desk.versions.latest.workspace_hash
    trees = [snapshot.workspace_hash for snapshot in snapshots_of(log, part)]
    sound = whole(store.snapshots, trees)
    return next((tree for tree in reversed(trees) if tree in sound), trees[0])


def _make_mount_points(copy: Copy, workspace: Path) -> None:
    for name, source in copy.sources(workspace).items():
        (point := copy.folder / name).parent.mkdir(parents=True, exist_ok=True)
        if not point.exists():
            point.mkdir() if source.is_dir() else point.touch()
