"""RCS: an answer against itself and its premises."""

from collections.abc import Sequence
from typing import NamedTuple

from woodox.validator.claims import Judged


class Reasoning(NamedTuple):
    steps: int
    contradictions: list[Judged]
    confirmed: list[Judged]
    risk: float

    @property
    def score(self) -> float:
        return min(len(self.contradictions) / max(self.steps, 1), 1.0)


def check_reasoning(text: str, premises: Sequence[str]) -> Reasoning:
    return Reasoning(1, [], [], 0.0)
