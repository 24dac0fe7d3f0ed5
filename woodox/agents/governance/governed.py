"""One task, as its guards see it."""

from contextlib import suppress
from pathlib import Path

from woodox.agents.governance.fence import Fence
from woodox.agents.governance.scope import Scope
from woodox.agents.versions import Versions
from woodox.errors import Refused
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Frame, Node
from woodox.settings.schema import Settings
from woodox.tools.workspace import Workspace


class Governed:
    def __init__(
        self,
        graph: TaskGraph,
        settings: Settings,
        workspace: Workspace,
        versions: Versions,
        sandboxed: bool,
    ) -> None:
        self.graph, self.settings = graph, settings
        self.workspace, self.versions = workspace, versions
        self._sandboxed = sandboxed
        self._frame: Frame | None = None
        self._fence: Fence | None = None
        graph.listeners.append(self._hear)

    def frame(self) -> Frame:
        self._frame = self._frame or self.graph.get(self.graph.task.frame, Frame)
        return self._frame

    def fence(self) -> Fence:
        self._fence = self._fence or Fence(
            self.graph,
            self.versions,
            Scope.of(self.frame()),
            sandboxed=self._sandboxed,
            has_outside_agent=self.settings.has_outside_agent,
        )
        return self._fence

    def name(self, path: object) -> str | None:
        """A path as the snapshots have it, once links are resolved. None if they could not."""
        if isinstance(path, str):
            with suppress(Refused):
                name = self.workspace.name(self.workspace.resolve(path))
                return None if Path(name).is_absolute() else name
        return None

    def _hear(self, node: Node) -> None:
        if isinstance(node, Frame):
            self._frame = self._fence = None
