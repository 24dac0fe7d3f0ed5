"""The ruling on an assertion, stage by stage."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

Outcome = Literal["pass", "warn", "reject"]
StageName = Literal["pre-check", "tool call", "boundary", "fact"]
OUTCOMES: tuple[Outcome, ...] = ("pass", "warn", "reject")
STAGES: tuple[StageName, ...] = ("pre-check", "tool call", "boundary", "fact")


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=OUTCOMES.index, default="pass")


class Note(NamedTuple):
    """One thing that a check has to say."""

    outcome: Outcome
    detail: str
    recommendation: str = ""


class Stage(NamedTuple):
    name: StageName
    outcome: Outcome | Literal["skipped"]
    detail: str


class Judgement(NamedTuple):
    outcome: Outcome
    reason: str
    recommendations: tuple[str, ...]
    stages: tuple[Stage, ...]


@dataclass(frozen=True)
class Report:
    """A judgement as the log holds it."""

    iri: str
    created_at: datetime
    member_id: str
    assertion_type: str
    content: str
    outcome: Outcome
    reason: str
    recommendations: tuple[str, ...]
    stages: tuple[Stage, ...]

    @property
    def passed(self) -> bool:
        return self.outcome != "reject"

    def to_dict(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            **vars(self),
            "created_at": self.created_at.isoformat(),
            "recommendations": list(self.recommendations),
            "stages": [stage._asdict() for stage in self.stages],
        }
