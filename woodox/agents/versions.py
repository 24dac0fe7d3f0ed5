"""The workspace's history within one task, as snapshot and file version nodes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from woodox.memory.snapshots import FileChange, Snapshots
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import FileVersion, Snapshot
from woodox.tools.gate import READ_ONLY

_MOST_FILE_VERSIONS = 2000


class Versions:
    def __init__(self, graph: TaskGraph, store: Store, scratch: Path) -> None:
        """Takes the starting snapshot, or picks up where the task's graph left off."""
        self.snapshots = Snapshots(store, Path(graph.task.workspace), scratch)
        start_hash = self.snapshots.take()
        self._graph = graph
        self._writers: dict[str, str] = {}
        self._last_command: str | None = None
        self.actions = 0
        """How many of Do's calls may have changed something."""
        self._changes: list[FileChange] = []
        with graph.together():
            self.start = self.latest = graph.add(Snapshot(workspace_hash=start_hash))
            graph.amend_task(start_snapshot=self.start.iri, snapshot=self.start.iri)

    def before(self, tool: str, arguments: Mapping[str, Any]) -> None:
        """A call of Do's is about to run, so what has changed until now is not its doing."""

    def after(self, tool: str, arguments: Mapping[str, Any], call: str) -> None:
        """Remember a call as the likely author of what the next snapshot finds."""
        self.actions += tool not in READ_ONLY
        if tool in ("write_file", "edit_file") and isinstance(arguments.get("path"), str):
            root = self._graph.task.workspace
            self._writers[os.path.relpath(Path(root, arguments["path"]).resolve(), root)] = call
        elif tool == "run":
            self._last_command = call

    def take(self) -> Snapshot:
        before, tree = self.latest, self.snapshots.take()
        if tree == before.workspace_hash:
            return before
        self._changes = self.snapshots.changes(self.start.workspace_hash, tree)
        changed = self.snapshots.changes(before.workspace_hash, tree)[:_MOST_FILE_VERSIONS]
        with self._graph.together():
            self.latest = self._graph.add(
                Snapshot(workspace_hash=tree, was_derived_from=(before.iri,))
            )
            for path, change, content_hash in changed:
                version = FileVersion(
                    path=path,
                    change=change,
                    content_hash=content_hash,
                    snapshot=self.latest.iri,
                    was_generated_by=self._writers.get(path, self._last_command),
                )
                self._graph.add(version)
            self._graph.amend_task(snapshot=self.latest.iri)
        self._writers, self._last_command = {}, None
        return self.latest

    def changes(self) -> list[FileChange]:
        """From the starting snapshot to the latest."""
        return self._changes

    def diff(self) -> str:
        if not self._changes:
            return ""
        return self.snapshots.diff(self.start.workspace_hash, self.latest.workspace_hash)
