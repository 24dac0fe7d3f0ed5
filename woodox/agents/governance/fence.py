"""The frame's paths on disk: what the sandbox locks, and what Do has changed beyond them."""

import os
import sys
from collections import deque
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path

from woodox.agents.governance.scope import Scope
from woodox.agents.versions import Versions
from woodox.memory.snapshots.history import is_by_call, snapshots_of
from woodox.memory.snapshots.listing import CACHES, above, folders_of, is_direct
from woodox.memory.snapshots.restoring import remove_emptied, restore
from woodox.memory.snapshots.reversal import Reversal, obstacles, reverse
from woodox.memory.snapshots.tree import LINK, Difference, differences, entries
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Snapshot, ToolCall
from woodox.tools.permissions import OF_TOPOLOGIES
from woodox.tools.sandbox.policy import Access, Policy

# Each is a mount, which every command pays for.
_MOST_LOCKS = 100


class Fence:
    def __init__(
        self,
        graph: TaskGraph,
        versions: Versions,
        scope: Scope,
        *,
        sandboxed: bool,
        has_outside_agent: bool,
    ) -> None:
        self._graph, self._versions, self._snapshots = graph, versions, versions.snapshots
        self._scope = scope
        self._has_mounts = sandboxed and sys.platform == "linux"
        self._has_outside_agent = has_outside_agent

    def confine(self, policy: Policy) -> Policy:
        """A folder that holds part of the scope stays writable, so that a build can run there."""
        root = self._snapshots.workspace
        locks = {*self._locks, *self._ignored_files({"", *folders_of(self._locks)})}
        # As a mount point, a folder cannot be moved away with the locks that it holds.
        rules: dict[str, Access] = dict.fromkeys(folders_of(locks), "write")
        rules |= dict.fromkeys(locks, "read")
        return policy.narrowed(
            {policy.workspace / path: to for path, to in rules.items() if is_direct(root / path)}
        )

    def strays(self) -> list[str]:
        """The paths outside the frame that still hold a change of Do's."""
        reversal = self._reversal()
        return sorted({*reversal.files, *reversal.not_kept, *(c.path for c in reversal.conflicts)})

    def put_back(self, paths: Collection[str]) -> list[str]:
        """Take Do's changes out of those paths. Returns the ones for which that could be done."""
        files = {path: entry for path, entry in self._reversal().files.items() if path in paths}
        for conflict in obstacles(self._snapshots, files):
            del files[conflict.path]
        restore(self._snapshots.workspace, self._snapshots.objects, files)
        remove_emptied(self._snapshots.workspace, folders_of(files))
        return sorted(files)

    def _reversal(self) -> Reversal:
        if not (outside := list(self._changes_outside())):
            return Reversal()
        now = entries(self._snapshots.git, self._versions.latest.workspace_hash)
        reversal = reverse(self._snapshots, outside, now)
        reversal.files = {p: entry for p, entry in reversal.files.items() if entry != now.get(p)}
        return reversal

    def _changes_outside(self) -> Iterator[Difference]:
        steps = pairwise(snapshots_of(self._graph.log, self._graph.task.iri))
        own = [(before, after) for before, after in steps if is_by_call(after)]
        locks = self._locks if own else set()
        for was_confined, run in groupby(own, lambda step: self._was_confined(step[1])):
            pairs = [(before.workspace_hash, after.workspace_hash) for before, after in run]
            for change in differences(self._snapshots.git, pairs):
                # What the kernel kept from a command, the user changed while the command ran.
                is_users = was_confined and not locks.isdisjoint((change.path, *above(change.path)))
                if not (is_users or self._scope.allows(change.path)):
                    yield change

    def _was_confined(self, snapshot: Snapshot) -> bool:
        tool = self._graph.get(snapshot.was_generated_by, ToolCall).tool
        is_outside = self._has_outside_agent and tool not in OF_TOPOLOGIES
        return self._has_mounts and (tool == "run" or is_outside)

    @cached_property
    def _locks(self) -> set[str]:
        """The topmost paths beyond the scope, by the starting snapshot. They hold all task long."""
        if self._scope.is_read_only:
            return {""}
        start = entries(self._snapshots.git, self._versions.start.workspace_hash)
        folders = folders_of(start)
        inside: dict[str, list[str]] = {}
        for path in (*sorted(folders), *(p for p, entry in start.items() if entry.mode != LINK)):
            inside.setdefault(next(above(path)), []).append(path)
        locks: list[str] = []
        pending = deque(inside.get("", ()))
        while pending and len(locks) < _MOST_LOCKS:
            is_folder = (path := pending.popleft()) in folders
            if not (self._scope.allows_any_in(path) if is_folder else self._scope.allows(path)):
                locks.append(path)
            elif is_folder and self._scope.divides(path):
                pending += inside.get(path, ())
        return set(locks)

    def _ignored_files(self, folders: Collection[str]) -> Iterator[str]:
        """Such as `.env`, which no snapshot could put back."""
        root, began = self._snapshots.workspace, self._graph.task.created_at.timestamp()
        for folder in (Path(name) for name in folders if os.access(root / name, os.R_OK)):
            names = sorted(file.name for file in (root / folder).glob("*") if file.is_file())
            paths = (str(folder / name) for name in names if not _is_cache(name))
            ignored = [p for p in paths if not (self._snapshots.holds(p) or self._scope.allows(p))]
            yield from (p for p in ignored[:_MOST_LOCKS] if (root / p).lstat().st_mtime < began)


def _is_cache(name: str) -> bool:
    return any(fnmatchcase(name, glob) for glob in CACHES)
