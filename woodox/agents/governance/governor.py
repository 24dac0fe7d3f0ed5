"""The guards of one task, and the sandbox that its frame leaves to Do."""

from collections.abc import Sequence

from woodox.agents.versions import Versions
from woodox.memory.task_graph import TaskGraph
from woodox.settings.schema import Settings
from woodox.tools.guard import ToolGuard
from woodox.tools.sandbox.policy import Policy
from woodox.tools.workspace import Workspace


class Governor:
    """It is made before the task has a frame, and reads the frame at each call."""

    def __init__(
        self, graph: TaskGraph, settings: Settings, workspace: Workspace, versions: Versions
    ) -> None:
        self.guards: Sequence[ToolGuard] = ()

    def confine(self, policy: Policy) -> Policy:
        return policy
