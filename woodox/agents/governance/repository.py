"""What in the workspace's repository is the user's, and not the task's own."""

from pathlib import Path

from woodox.agents.governance.governed import Governed
from woodox.memory.snapshots.git import fields
from woodox.memory.snapshots.history import is_by_call
from woodox.memory.snapshots.listing import ask_git
from woodox.memory.snapshots.tree import entries
from woodox.ontology.nodes import FileVersion


class Repository:
    """Git runs outside the sandbox here, so it only reads objects, which starts no filter."""

    def __init__(self, task: Governed) -> None:
        self._task = task
        # A part's copy has git's data only where the sandbox mounts it.
        self._folder = Path(task.frame().where)
        self._before_task = f"--before=@{int(task.graph.task.created_at.timestamp())} +0000"

    def has_users_commits(self, *revisions: str) -> bool:
        return bool(self._last_of_users(*revisions))

    def uncommitted(self) -> tuple[list[str], list[str]]:
        """The files with work of the user's that no commit holds: tracked, then untracked."""
        graph, versions = self._task.graph, self._task.versions
        if not (base := self._last_of_users("HEAD")):
            return [], []
        then, head = self._blobs(base), self._blobs("HEAD")
        start = entries(versions.snapshots.git, versions.start.workspace_hash)
        users = {p for p, file in start.items() if file.blob not in (then.get(p), head.get(p))}
        users |= {version.path for version in graph.all(FileVersion) if not is_by_call(version)}
        at_risk = sorted(p for p in users if versions.snapshots.blob(p) not in (head.get(p), None))
        staged = set(self._ask("ls-files", "-z"))
        return [p for p in at_risk if p in staged], [p for p in at_risk if p not in staged]

    def ignored(self) -> list[str]:
        """Such as `.env`, which not even a snapshot holds."""
        began = self._task.graph.task.created_at.timestamp()
        files = self._task.versions.snapshots.unlisted().items()
        older = (p for p, file in files if file.changed / 1e9 < began and not file.is_dependency)
        return sorted(path for path in older if not path.endswith(".pyc"))

    def _last_of_users(self, *revisions: str) -> str:
        return "".join(self._ask("rev-list", "-1", self._before_task, *revisions, "--")).strip()

    def _blobs(self, commit: str) -> dict[str, str]:
        rows = (row.split("\t", 1) for row in self._ask("ls-tree", "-rz", commit))
        return {path: summary.split()[2] for summary, path in rows}

    def _ask(self, *arguments: str) -> list[str]:
        return fields(ask_git(self._folder, *arguments).stdout)
