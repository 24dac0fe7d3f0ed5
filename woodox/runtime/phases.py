"""The phases of one task, the gates between them, and where each leads."""

from typing import Literal, TypedDict

from woodox.agents.act import close_task
from woodox.agents.check import Check, close_unchecked, needs_rewording
from woodox.agents.desk import Desk
from woodox.agents.do import Do
from woodox.agents.lead.leader import Leader
from woodox.agents.plan import make_plan, plan_in_one_step
from woodox.errors import BudgetSpent, ModelError, Stopped
from woodox.ontology.nodes import Claim, GateName, GateReport, Status, Verdict
from woodox.runtime.monitor import TaskMonitor
from woodox.shapes.gate import Gates
from woodox.text import counted
from woodox.validator.state.sessions import Sessions
from woodox.validator.verdict import WITHHELD

_PLAN_TRIES = 2
_CYCLES_PER_PLAN = 2
_REWORDINGS = 3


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
        self._rewordings = 0
        self._is_rewording = False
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
        if self._is_rewording:
            self._reword(self._doer)
            return {}
        self._cycle += 1
        self._monitor.enter("do", f"cycle {self._cycle}")
        try:
            self._answer = self._doer.work()
        except BudgetSpent as spent:
            # The work may be whole although Do had no step left in which to say so.
            if desk.versions.take() == desk.versions.start:
                raise
            self._answer, self._spent = "", str(spent)
        return {}

    def _reword(self, doer: Do | Leader) -> None:
        """A false sentence over good work costs no cycle, and never loses the work its proof."""
        self._rewordings += 1
        self._monitor.enter("do", f"rewriting the answer, {self._rewordings} of {_REWORDINGS}")
        try:
            self._answer = doer.reword(self._answer)
        except (BudgetSpent, ModelError) as error:
            self._spent = str(error)

    def check(self, state: State) -> State:
        assert self._check is not None
        self._monitor.enter("check", "judging the work and the answer")
        is_last = self._rewordings >= _REWORDINGS or self._spent is not None
        verdict = self._check.judge(
            self._cycle, self._answer, reworded=self._is_rewording, is_last_rewording=is_last
        )
        self._is_rewording = needs_rewording(verdict, self._claims())
        # An edit made while Check ran must make its evidence stale.
        self._desk.versions.take()
        return {"report": self._pass_gate("completed").iri}

    def after_check(self, state: State) -> Literal["plan", "admit", "act"]:
        criteria = [claim for claim in self._claims() if claim.criterion]
        if self._is_rewording:
            return "admit"
        is_last = self._spent or self._cycle >= self._desk.frame().max_cycles
        if self._report(state).conforms or is_last:
            return "act"
        if any(claim.verdict == "contradicted" for claim in criteria):
            replan = self._desk.graph.task.level == "L2" and self._cycle % _CYCLES_PER_PLAN == 0
            return "plan" if replan and not self._desk.is_led("plan") else "admit"
        if (decision := self._verdict().decision) == "BLOCK":
            return "act"
        # All is proven, so what refuses is a shape of the user's.
        if decision == "PASS" and {claim.verdict for claim in criteria} == {"supported"}:
            return "admit"
        # Nothing is known to be wrong, so Do gets one chance to make its work provable.
        if any(claim.feedback for claim in criteria) and not self._has_advised:
            self._has_advised = True
            return "admit"
        return "act"

    def act(self, state: State) -> State:
        self._monitor.enter("act", "closing")
        status, reason = self._outcome(self._report(state))
        if not (report := self._pass_gate("act")).conforms:
            status, reason = "failed", f"The gate before Act refused: {' '.join(report.violation)}"
        decision = self._verdict().decision
        close_task(self._desk, status, reason, WITHHELD if decision == "BLOCK" else self._answer)
        if decision == "PASS" and (session := self._desk.settings.session):
            sessions, task = Sessions(self._desk.graph.log), self._desk.graph.task
            known = sessions.load(session).after_answer(task.output)
            sessions.save(session, known.with_job(task.goal, task.iri, status))
        return {"report": report.iri}

    def stop(self, status: Status, reason: str) -> None:
        """Close a task that cannot go on, keeping a record of what it left behind."""
        self._desk.versions.take()
        close_unchecked(self._desk, max(self._cycle, 1))
        close_task(self._desk, status, reason, WITHHELD if self._is_rewording else self._answer)

    def _outcome(self, completed_gate: GateReport) -> tuple[Status, str]:
        verdict, claims = self._verdict(), self._claims()
        criteria = [claim for claim in claims if claim.criterion]
        counts, noun = (criteria, "criteria proven") if criteria else (claims, "claims supported")
        open_claims = [claim for claim in counts if claim.verdict != "supported"]
        tally = f"{len(counts) - len(open_claims)} of {len(counts)} {noun}"
        if completed_gate.conforms:
            return "completed", tally
        if failed := [claim for claim in criteria if claim.verdict == "contradicted"]:
            cause = self._spent or f"The budget of {counted(self._cycle, 'cycle')} is spent."
            return "failed", f"{tally}. Not met: {failed[0].text} {failed[0].reason} {cause}"
        if verdict.decision == "BLOCK":
            faults = [claim.reason for claim in claims if claim.feedback and not claim.criterion]
            fault = next(iter([*faults, *verdict.finding]), f"Its HRI is {verdict.hri:g}.")
            return "blocked", f"{tally}. The answer was withheld. {fault}"
        doubt = open_claims[0].reason if open_claims else " ".join(completed_gate.violation)
        if self._spent:
            return "failed", f"{tally}. {doubt} {self._spent}"
        return (
            "unverified",
            f"{tally}. {doubt}" if claims else "The answer makes no claim to check.",
        )

    def _pass_gate(self, gate: GateName) -> GateReport:
        graph = self._desk.graph
        return graph.add(self._gates.inspect(gate, graph.triples))

    def _report(self, state: State) -> GateReport:
        return self._desk.graph.get(state["report"], GateReport)

    def _verdict(self) -> Verdict:
        return self._desk.graph.get(self._desk.graph.task.judged_by, Verdict)

    def _claims(self) -> list[Claim]:
        return [self._desk.graph.get(iri, Claim) for iri in self._verdict().claim]
