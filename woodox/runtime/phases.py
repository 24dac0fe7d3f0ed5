"""The phases of one task, the gates between them, and where each leads."""

from typing import Literal, TypedDict

from woodox.agents.act import close_task
from woodox.agents.check import Check, close_unchecked
from woodox.agents.desk import Desk
from woodox.agents.do import Do
from woodox.agents.lead.leader import Leader
from woodox.agents.plan import make_plan, plan_in_one_step
from woodox.errors import BudgetSpent, Stopped
from woodox.ontology.nodes import Claim, GateName, GateReport, Status, Verdict
from woodox.runtime.monitor import TaskMonitor
from woodox.shapes.gate import Gates
from woodox.text import counted

_PLAN_TRIES = 2
_CYCLES_PER_PLAN = 2


class State(TypedDict, total=False):
    """IRIs only: what they name is in the graph."""

    task: str
    report: str
    """The latest gate report."""


class Phases:
    def __init__(self, desk: Desk, gates: Gates, monitor: TaskMonitor) -> None:
        self._desk = desk
        self._gates = gates
        self._monitor = monitor
        self._check: Check | None = None
        self._doer: Do | Leader | None = None
        self._cycle = 0
        self._refused_plans = 0
        self._has_advised = False
        self._answer = ""
        self._spent: str | None = None

    def plan(self, state: State) -> State:
        self._monitor.enter("plan", "planning")
        if self._refused_plans < _PLAN_TRIES:
            make_plan(self._desk)
        else:
            plan_in_one_step(self._desk)
        return {}

    def admit(self, state: State) -> State:
        return {"report": self._pass_gate("do").iri}

    def after_admit(self, state: State) -> Literal["plan", "do"]:
        if (report := self._report(state)).conforms:
            self._refused_plans = 0
            return "do"
        self._refused_plans += 1
        if self._desk.graph.task.level != "L2" or self._refused_plans > _PLAN_TRIES:
            raise Stopped(f"The gate before Do refused: {' '.join(report.violation)}")
        return "plan"

    def do(self, state: State) -> State:
        desk = self._desk
        if self._check is None or self._doer is None:
            self._monitor.enter("check", "looking at the workspace before any work")
            self._check = Check(desk)
            self._doer = Leader(desk, self._check) if desk.is_led("do") else Do(desk)
        self._cycle += 1
        self._monitor.enter("do", f"cycle {self._cycle}")
        try:
            self._answer = self._doer.work()
        except BudgetSpent as spent:
            # The work may be whole although Do had no step left in which to say so.
            if desk.versions.take() == desk.versions.start:
                raise
            self._spent = str(spent)
        return {}

    def check(self, state: State) -> State:
        assert self._check is not None
        self._monitor.enter("check", "running the criteria")
        self._check.judge(self._cycle)
        # An edit made while Check ran must make its evidence stale.
        self._desk.versions.take()
        return {"report": self._pass_gate("completed").iri}

    def after_check(self, state: State) -> Literal["plan", "admit", "act"]:
        frame, claims = self._desk.frame(), self._claims()
        is_last = self._spent or self._cycle >= frame.max_cycles
        if self._report(state).conforms or is_last:
            return "act"
        if any(claim.verdict == "contradicted" for claim in claims):
            replan = self._desk.graph.task.level == "L2" and self._cycle % _CYCLES_PER_PLAN == 0
            return "plan" if replan and not self._desk.is_led("plan") else "admit"
        if all(claim.verdict == "supported" for claim in claims):
            return "admit"
        # Nothing is known to be wrong, so Do gets one chance to make its work provable.
        if any(claim.feedback for claim in claims) and not self._has_advised:
            self._has_advised = True
            return "admit"
        return "act"

    def act(self, state: State) -> State:
        self._monitor.enter("act", "closing")
        status, reason = self._outcome(self._report(state))
        if not (report := self._pass_gate("act")).conforms:
            status, reason = "failed", f"The gate before Act refused: {' '.join(report.violation)}"
        close_task(self._desk, status, reason, self._answer)
        return {"report": report.iri}

    def stop(self, status: Status, reason: str) -> None:
        """Close a task that cannot go on, keeping a record of what it left behind."""
        self._desk.versions.take()
        close_unchecked(self._desk, max(self._cycle, 1))
        close_task(self._desk, status, reason, self._answer)

    def _outcome(self, completed_gate: GateReport) -> tuple[Status, str]:
        claims = self._claims()
        open_claims = [claim for claim in claims if claim.verdict != "supported"]
        tally = f"{len(claims) - len(open_claims)} of {len(claims)} criteria proven"
        if completed_gate.conforms:
            return "completed", tally
        if failed := [claim for claim in open_claims if claim.verdict == "contradicted"]:
            cause = self._spent or f"The budget of {counted(self._cycle, 'cycle')} is spent."
            return "failed", f"{tally}. Not met: {failed[0].text} {failed[0].reason} {cause}"
        doubt = open_claims[0].reason if open_claims else " ".join(completed_gate.violation)
        if self._spent:
            return "failed", f"{tally}. {doubt} {self._spent}"
        return "unverified", f"{tally}. {doubt}"

    def _pass_gate(self, gate: GateName) -> GateReport:
        graph = self._desk.graph
        return graph.add(self._gates.inspect(gate, graph.triples))

    def _report(self, state: State) -> GateReport:
        return self._desk.graph.get(state["report"], GateReport)

    def _claims(self) -> list[Claim]:
        graph = self._desk.graph
        return [graph.get(iri, Claim) for iri in graph.get(graph.task.judged_by, Verdict).claim]
