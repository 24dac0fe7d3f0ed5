"""One task, as its guards see it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from woodox.agents.governance.fence import Fence
from woodox.agents.governance.scope import Scope
from woodox.agents.versions import Versions
from woodox.errors import Refused
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Frame
from woodox.settings.schema import Settings
from woodox.tools.workspace import Workspace


@dataclass(frozen=True)
class Governed:
    graph: TaskGraph
    settings: Settings
    workspace: Workspace
    versions: Versions
    sandboxed: bool

    def frame(self) -> Frame:
        return self.graph.get(self.graph.task.frame, Frame)

    def fence(self) -> Fence:
        return Fence(
            self.graph,
            self.versions,
            Scope.of(self.frame()),
            sandboxed=self.sandboxed,
            has_outside_agent=self.settings.has_outside_agent,
        )

    def name(self, path: object) -> str | None:
        """A path as the snapshots have it, once links are resolved. None if they could not."""
        if isinstance(path, str):
            with suppress(Refused):
                name = self.workspace.name(self.workspace.resolve(path))
                return None if Path(name).is_absolute() else name
        return None
