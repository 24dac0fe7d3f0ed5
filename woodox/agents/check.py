"""Check: runs the criteria itself, and writes down the evidence, the claims and the verdict."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from woodox.agents.desk import Desk
from woodox.agents.prompts import opening
from woodox.agents.runner import Runner, result_limit
from woodox.errors import BudgetSpent
from woodox.memory.excerpt import excerpt
from woodox.memory.projection import project
from woodox.ontology.nodes import Claim, Criterion, Evidence, Verdict
from woodox.text import BYTES_PER_TOKEN, one_line
from woodox.validator.proof.bench import Finding, Run
from woodox.validator.proof.examiner import Examiner
from woodox.validator.verdict import VERDICT_OF, decide


class Review(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    reason: str
    does_what_was_asked: Literal["yes", "no"]


class Check:
    def __init__(self, desk: Desk) -> None:
        """Takes the baseline, so it must be made before any work."""
        self._desk = desk
        self._examiner = Examiner(desk.bench, desk.frame(), desk.criteria(), self._review)
        self.failure: Run | None = None
        """The run that the latest verdict sends back."""
        desk.versions.snapshots.disregard_check_output()

    def opening_failure(self) -> Run | None:
        run = self._examiner.opening_failure()
        self._desk.versions.snapshots.disregard_check_output()
        return run

    def judge(self, cycle: int) -> Verdict:
        versions = self._desk.versions
        versions.take()
        findings = self._examiner.examine()
        if versions.snapshots.disregard_check_output(new_files_only=True):
            # A check rewrote a source file (a formatter, say), so what it saw is out of date.
            versions.take()
            findings = self._examiner.examine()
            versions.snapshots.disregard_check_output()
        self.failure = next((finding.shown for finding in findings if finding.shown), None)
        return _record(self._desk, findings, cycle, finished=True)

    def _review(self) -> Finding:
        desk, runner = self._desk, Runner(self._desk, "check")
        if desk.is_led("check"):
            reason = "A small model's opinion is no proof. Read the diff, or give a --check."
            return Finding("unknown", reason, [desk.bench.snapshot])
        diff = desk.secrets.mask(desk.versions.diff())
        if len(diff.encode()) > runner.context_tokens * BYTES_PER_TOKEN * 2 // 3:
            reason = (
                "The diff is too large to review whole. Raise --context-tokens, or give a --check."
            )
            return Finding("unknown", reason, [desk.bench.snapshot])
        task = project(desk.graph, "check", runner.context_tokens // 4)
        try:
            review = runner.structured(opening("check", task=task, diff=diff), Review)
        except BudgetSpent as spent:
            return Finding("unknown", str(spent))
        sources = [runner.last_call or desk.bench.snapshot, desk.bench.snapshot]
        if review is None:
            return Finding("unknown", "The model gave no usable review.", sources)
        reason = f"In the model's review: {one_line(desk.secrets.mask(review.reason), 400)}"
        if review.does_what_was_asked == "yes":
            return Finding("passed", reason, sources)
        return Finding("failed", reason, sources, "Finish the change.")


def close_unchecked(desk: Desk, cycle: int) -> Verdict:
    """The verdict on a task that stopped before Check could judge its last state."""
    findings = [
        Finding("unknown", "The task stopped before it was checked.") for _ in desk.criteria()
    ]
    return _record(desk, findings, cycle, finished=False)


def _record(desk: Desk, findings: Sequence[Finding], cycle: int, *, finished: bool) -> Verdict:
    graph = desk.graph
    pairs = list(zip(desk.criteria(), findings, strict=True))
    with graph.together():
        claims = [_claim(desk, criterion, finding) for criterion, finding in pairs]
        verdict = graph.add(decide(claims, cycle, finished=finished))
        graph.amend_task(judged_by=verdict.iri)
    return verdict


def _claim(desk: Desk, criterion: Criterion, finding: Finding) -> Claim:
    evidence = Evidence(
        criterion=criterion.iri,
        outcome=finding.outcome,
        workspace_hash=desk.versions.latest.workspace_hash,
        text=finding.reason,
        was_derived_from=tuple(dict.fromkeys(finding.sources)),
    )
    feedback = finding.advice
    if run := finding.shown:
        output = excerpt(run.text.strip(), result_limit(desk.context_tokens("do"), "run"), run.iri)
        feedback = f"{feedback}\n$ {run.command}\n{output}"
    claim = Claim(
        text=criterion.text,
        verdict=VERDICT_OF[finding.outcome],
        reason=finding.reason,
        criterion=criterion.iri,
        evidence=(desk.graph.add(evidence).iri,) if finding.sources else (),
        feedback=feedback,
    )
    return desk.graph.add(claim)
