"""The guards of one task, and the sandbox that its frame leaves to Do."""

from collections.abc import Sequence

from woodox.agents.governance.constitution import Constitution
from woodox.agents.governance.frame_guard import FrameGuard
from woodox.agents.governance.governed import Governed
from woodox.agents.governance.methodology import methodology_gates
from woodox.agents.governance.scope import Scope
from woodox.agents.versions import Versions
from woodox.memory.task_graph import TaskGraph
from woodox.settings.schema import Settings
from woodox.tools.guard import ToolGuard
from woodox.tools.sandbox.git import data_folders
from woodox.tools.sandbox.policy import Policy
from woodox.tools.workspace import Workspace


class Governor:
    """It is made before the task has a frame, and follows the frame as that changes."""

    def __init__(
        self,
        graph: TaskGraph,
        settings: Settings,
        workspace: Workspace,
        versions: Versions,
        *,
        sandboxed: bool = False,
        is_led: bool = False,
    ) -> None:
        self._task = task = Governed(graph, settings, workspace, versions, sandboxed)
        self.guards: Sequence[ToolGuard] = (
            Constitution(task),
            FrameGuard(task),
            *methodology_gates(task, is_led=is_led),
        )

    def confine(self, policy: Policy) -> Policy:
        task = self._task
        if task.graph.task.frame is None or not (scope := Scope.of(task.frame())).is_limited:
            return policy
        if not scope.is_read_only:
            return task.fence().confine(policy)
        tops = (policy.workspace, *task.workspace.also_allowed, *data_folders(policy.workspace))
        return policy.narrowed(dict.fromkeys(tops, "read"))
