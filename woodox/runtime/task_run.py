"""One task from its goal to its result. However it ends, the log says how."""

import contextlib
import os
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from woodox.agents.bench import SandboxBench
from woodox.agents.desk import Desk
from woodox.agents.runner import result_limit
from woodox.agents.supervisor import frame_task, house_rules
from woodox.agents.versions import Versions
from woodox.errors import Cancelled, WoodoxError
from woodox.memory.log import Log
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.models.choose_embedder import embedder_for
from woodox.models.protocol import Model
from woodox.ontology.nodes import Role, Status, Task, now
from woodox.runtime.monitor import TaskMonitor, Watcher
from woodox.runtime.phases import Phases
from woodox.runtime.result import TaskResult, read_result
from woodox.runtime.topology import run_topology
from woodox.settings.schema import Settings
from woodox.shapes.gate import Gates
from woodox.tools.files import FileTools
from woodox.tools.gate import SystemCallGate
from woodox.tools.recall import Recall, give_up
from woodox.tools.sandbox.policy import Policy
from woodox.tools.secrets import Secrets
from woodox.tools.shell import DEFAULT_SECONDS, Approver, Shell
from woodox.tools.tool import Tool
from woodox.tools.workspace import Workspace

BUILT_IN_TOOLS = ("read_file", "write_file", "edit_file", "search", "run", "recall", "give_up")


@dataclass(frozen=True)
class TaskRun:
    workspace: Path
    store: Store
    log: Log
    settings: Settings
    gates: Gates
    models: Mapping[Role, Model]
    tools: Sequence[Tool[..., Any]]
    sandboxed: bool
    approve: Approver | None
    watcher: Watcher | None
    cancel: threading.Event

    def execute(self, goal: str) -> TaskResult:
        rules = house_rules(self.workspace)
        with tempfile.TemporaryDirectory(prefix="woodox-", ignore_cleanup_errors=True) as folder:
            scratch = Path(folder).resolve()
            task = Task(goal=goal, workspace=str(self.workspace), level=self.settings.level or "L1")
            graph = TaskGraph(self.log, task)
            monitor = TaskMonitor(graph, self.settings, self.watcher, self.cancel)
            desk = self._desk(graph, Versions(graph, self.store, scratch), monitor, scratch)
            try:
                _carry_through(desk, Phases(desk, self.gates, monitor), monitor, rules)
            finally:
                result = read_result(self.log, task.iri)
                monitor.tell("end", result.status, result=result)
            return result

    def _desk(
        self, graph: TaskGraph, versions: Versions, monitor: TaskMonitor, scratch: Path
    ) -> Desk:
        settings, secrets = self.settings, Secrets(os.environ)
        workspace = Workspace(self.workspace, self.store.folder, settings.allow_path)

        # A scratch folder each, so that nothing Do leaves in a cache can sway Check.
        def shell(role: str) -> Shell:
            (scratch / role).mkdir()
            policy = Policy.of(workspace, scratch / role, network=settings.allow_network)
            seconds = settings.tool_timeout or DEFAULT_SECONDS
            return Shell(policy, self.sandboxed, self.approve, monitor.poll, seconds)

        files = FileTools(workspace, secrets)
        context = settings.context_tokens or self.models["do"].context_tokens
        recall = Recall(
            self.store, graph, result_limit(context, "recall") * 9 // 10, embedder_for(settings)
        )
        built_in: list[Any] = [files.read_file, files.write_file, files.edit_file, files.search]
        built_in += [shell("do").run, recall.recall, give_up]
        gate = SystemCallGate(graph, secrets, [*map(Tool, built_in), *self.tools])
        bench = SandboxBench(gate, shell("check"), versions, settings.tool_timeout)
        own_tools = frozenset(tool.name for tool in self.tools)
        return Desk(
            graph, settings, self.models, gate, secrets, versions, bench, monitor, own_tools
        )


def _carry_through(desk: Desk, phases: Phases, monitor: TaskMonitor, rules: str | None) -> None:
    try:
        monitor.enter("supervisor", "framing the task")
        frame_task(desk, rules)
        monitor.notify(f"{desk.graph.task.level}, {desk.frame().goal_kind}")
        run_topology(desk.graph.task, phases)
    except WoodoxError as error:
        _stop(desk, phases, "cancelled" if isinstance(error, Cancelled) else "failed", str(error))
    except (KeyboardInterrupt, SystemExit):
        _stop(desk, phases, "cancelled", "The user stopped the task.")
        raise
    except Exception as error:
        _stop(desk, phases, "failed", f"An unexpected error: {type(error).__name__}: {error}")
        raise


def _stop(desk: Desk, phases: Phases, status: Status, reason: str) -> None:
    if desk.graph.task.status != "running":
        return
    with contextlib.suppress(WoodoxError, OSError):
        phases.stop(status, reason)
        return
    # The workspace itself may be what is gone.
    desk.graph.amend_task(status=status, reason=desk.secrets.mask(reason), ended_at_time=now())
