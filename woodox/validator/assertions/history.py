"""Assertions in the log."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from woodox.memory.ledger import Ledger
from woodox.memory.log import Log
from woodox.ontology.nodes import Assertion, now
from woodox.text import clip
from woodox.validator.assertions.report import OUTCOMES, Judgement, Report, Stage
from woodox.validator.assertions.request import Request

_LONGEST_REJECTED = 20_000
_SECONDS_A_DAY = 24 * 60 * 60


class History:
    def __init__(self, log: Log) -> None:
        self._log = log

    def record(self, request: Request, judgement: Judgement) -> Report:
        passed = judgement.outcome != "reject"
        node = Assertion(
            member=request.member_id,
            assertion_type=request.assertion_type,
            text=request.content if passed else clip(request.content, _LONGEST_REJECTED),
            ruling=judgement.outcome,
            reason=judgement.reason,
            stages=json.dumps([stage._asdict() for stage in judgement.stages]),
            recommendation=judgement.recommendations,
        )
        is_message = passed and request.assertion_type == "communication"
        (self._outbox(node.member) if is_message else Ledger(self._log, "assertions")).add(node)
        return _report(node)

    def messages(self, member: str) -> list[Assertion]:
        """The member's communications that passed, newest first."""
        return self._outbox(member).all(Assertion)[::-1]

    def reports(self, *, days: float | None = None, member: str | None = None) -> list[Report]:
        """Newest first."""
        nodes = map(Assertion.model_validate, reversed(self._log.of_type("wx:Assertion")))
        moment = now()
        return [
            _report(node)
            for node in nodes
            if member in (None, node.member)
            and (days is None or (moment - node.created_at).total_seconds() < days * _SECONDS_A_DAY)
        ]

    def _outbox(self, member: str) -> Ledger:
        """A ledger of their own, so that looking for a message reads nothing else."""
        return Ledger(self._log, f"messages:{member}")


def statistics(reports: Sequence[Report]) -> dict[str, Any]:
    stopped_at = (s.name for report in reports for s in report.stages if s.outcome == "reject")
    return {
        **_counts(reports),
        "by_member": _counts_by("member_id", reports),
        "by_type": _counts_by("assertion_type", reports),
        "rejects_by_stage": dict(Counter(stopped_at)),
    }


def _counts_by(field: str, reports: Sequence[Report]) -> dict[str, dict[str, Any]]:
    values = sorted({getattr(report, field) for report in reports})
    return {value: _counts([r for r in reports if getattr(r, field) == value]) for value in values}


def _counts(reports: Sequence[Report]) -> dict[str, Any]:
    counts = Counter(report.outcome for report in reports)
    return {
        "total": len(reports),
        **{outcome: counts[outcome] for outcome in OUTCOMES},
        "pass_rate": 1 - counts["reject"] / len(reports) if reports else None,
    }


def _report(node: Assertion) -> Report:
    return Report(
        iri=node.iri,
        created_at=node.created_at,
        member_id=node.member,
        assertion_type=node.assertion_type,
        content=node.text,
        outcome=node.ruling,
        reason=node.reason,
        recommendations=node.recommendation,
        stages=tuple(Stage(**stage) for stage in json.loads(node.stages)),
    )
