"""One execution of a task: from its goal, or from where it was left, to a result."""

import contextlib
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from woodox.agents.bench import SandboxBench
from woodox.agents.desk import Desk
from woodox.agents.do import demand_room
from woodox.agents.governance.governor import Governor
from woodox.agents.inheritance import inherit_start
from woodox.agents.journal import Journal
from woodox.agents.safe import Safe
from woodox.agents.supervisor import frame_task, house_rules
from woodox.agents.versions import Versions
from woodox.errors import DiskFull
from woodox.memory.log import Log
from woodox.memory.owners import Ownership, owning
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.models.prices import Prices
from woodox.ontology.nodes import Execution, Node, Note, Status, Task, now
from woodox.runtime.depot import Equipment
from woodox.runtime.ending import Ending
from woodox.runtime.executions import new_execution
from woodox.runtime.leftovers import clear_away, forget_old_place, scratch_folder
from woodox.runtime.phases import Phases
from woodox.runtime.recovery import demand_budget, recover
from woodox.runtime.result import TaskResult, read_result
from woodox.runtime.standing import Standing
from woodox.runtime.steering import demand_unfinished
from woodox.runtime.toolbox import ToolContext, tools_for
from woodox.runtime.topology import run_topology
from woodox.runtime.watch.consent import Approver, Consent, Terminal
from woodox.runtime.watch.monitor import TaskMonitor
from woodox.runtime.watch.reporter import Watcher
from woodox.text import clip
from woodox.tools.gate import Hooks, SystemCallGate
from woodox.tools.sandbox.policy import Policy
from woodox.tools.secrets import Secrets, without_own_secrets
from woodox.tools.shell import DEFAULT_SECONDS, Shell
from woodox.tools.workspace import Workspace


@dataclass(frozen=True)
class TaskRun:
    store: Store
    log: Log
    equipment: Equipment
    approve: Approver | Terminal | None
    watcher: Watcher | None
    cancel: threading.Event

    def start(self, goal: str, workspace: Path, follows: str | None = None) -> TaskResult:
        rules, level = house_rules(workspace), self.equipment.settings.level or "L1"
        goal = without_own_secrets(goal)
        task = Task(goal=goal, workspace=str(workspace), level=level, follows=follows)
        first: list[Node] = [execution := self._execution(workspace)]
        if follows:
            first.append(Note(text=f"That task is over. The user now asks: {clip(goal, 2000)}"))
        with owning(self.store, task.iri) as ownership:
            graph = TaskGraph(self.log, task, *first)
            return self._execute(graph, execution, ownership, rules)

    def resume(self, task: str, workspace: Path) -> TaskResult:
        with owning(self.store, task) as ownership:
            graph = TaskGraph.reopen(self.log, task)
            demand_unfinished(was := graph.task)
            demand_budget(graph, self.equipment.settings)
            if was.workspace != str(workspace):
                forget_old_place(self.store, was)
            rules = None if was.frame else house_rules(workspace)
            with graph.together():
                execution = graph.add(self._execution(workspace))
                closed = dict.fromkeys(("resumable", "ended_at_time", "diff"))
                words = dict.fromkeys(("reason", "summary", "output"), "")
                graph.amend_task(status="running", workspace=str(workspace), **closed, **words)
            return self._execute(graph, execution, ownership, rules, was.status)

    def _execute(
        self,
        graph: TaskGraph,
        execution: Execution,
        ownership: Ownership,
        rules: str | None,
        was: Status | None = None,
    ) -> TaskResult:
        monitor = TaskMonitor(
            graph, self.equipment.settings, ownership, self.store.folder, self.watcher, self.cancel
        )
        ending = Ending(graph, monitor, Secrets(os.environ))
        try:
            with contextlib.ExitStack() as closing, ending:
                monitor.perception.raise_event("task-start", "resumed" if was else "begun")
                desk = self._desk(graph, monitor, ownership)
                closing.callback(desk.versions.close)
                phases = ending.phases = Phases(desk, self.equipment.gates, monitor)
                if was:
                    monitor.reporter.enter("supervisor", f"resuming in {graph.task.workspace}")
                    alive_at = ownership.last_owner_alive_at
                    recover(desk, phases, monitor.perception, alive_at, had_failed=was == "failed")
                if graph.task.frame is None:
                    monitor.reporter.enter("supervisor", "framing the task")
                    frame_task(desk, rules)
                    monitor.notify(f"{graph.task.level}, {desk.frame().goal_kind}")
                    phases.move_to(Standing(phase="plan" if graph.task.level == "L2" else "admit"))
                if not desk.is_led("do"):
                    demand_room(desk)
                run_topology(graph.task.level, phases)
        finally:
            with contextlib.suppress(DiskFull):
                graph.amend(execution, seconds=monitor.budgets.own_seconds, ended_at_time=now())
            result = ending.as_it_stands(read_result(self.store, self.log, graph.task.iri))
            clear_away(self.store, graph.task)
            monitor.reporter.tell("end", result.status, result=result)
        return result

    def _execution(self, workspace: Path) -> Execution:
        kit = self.equipment
        return new_execution(kit.settings, kit.models, [tool.name for tool in kit.tools], workspace)

    def _desk(self, graph: TaskGraph, monitor: TaskMonitor, ownership: Ownership) -> Desk:
        kit, safe = self.equipment, Safe(self.store.live_folder(graph.task.iri))
        secrets = Secrets(os.environ, safe.salt())
        settings, scratch = kit.settings, scratch_folder(graph.task)
        workspace = Workspace(Path(graph.task.workspace), self.store.folder, settings.allow_path)
        if graph.task.start_snapshot is None:
            inherit_start(graph, has_checks=bool(settings.check))
        versions, journal = Versions(graph, self.store, scratch), Journal(self.log, graph.task.iri)
        if graph.task.follows and graph.task.frame is None:
            versions.take()

        # A scratch folder each, so that nothing Do leaves in a cache can sway Check.
        def shell(role: str) -> Shell:
            (scratch / role).mkdir(exist_ok=True)
            policy = Policy.of(workspace, scratch / role, network=settings.allow_network)
            seconds = settings.tool_timeout or DEFAULT_SECONDS
            return Shell(policy, kit.sandboxed, monitor.poll, seconds, ownership.pulse)

        def before(tool: str, arguments: Mapping[str, Any]) -> None:
            monitor.perception.saw_edits(versions.before(tool, arguments), "meanwhile")
            ownership.show_life()

        governor = Governor(graph, settings, workspace, versions)
        own_shell = replace(shell("do"), confine=governor.confine)
        tools = tools_for(
            ToolContext(kit, self.store, graph, monitor, workspace, secrets, own_shell)
        )
        consent = Consent(
            graph, monitor, kit.permissions, secrets, kit.sandboxed, settings.yes, self.approve
        )
        hooks = Hooks(consent, before, versions.after)
        gate = SystemCallGate(graph, secrets, tools, hooks, [*governor.guards, *kit.guards])
        return Desk(
            graph=graph,
            settings=settings,
            models=kit.models,
            gate=gate,
            shell=own_shell,
            secrets=secrets,
            versions=versions,
            bench=SandboxBench(gate, shell("check"), versions, journal, settings.tool_timeout),
            monitor=monitor,
            journal=journal,
            safe=safe,
            prices=Prices(settings),
            own_tools=frozenset(tool.name for tool in kit.tools),
        )
