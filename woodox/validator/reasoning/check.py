"""RCS: an answer against itself and its premises."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from woodox.validator.claims import Judged
from woodox.validator.reasoning.arithmetic import recompute
from woodox.validator.reasoning.counts import miscounts
from woodox.validator.reasoning.order import broken_orders
from woodox.validator.reasoning.restatements import restatements
from woodox.validator.reasoning.steps import steps_of
from woodox.validator.reasoning.swaps import tracked
from woodox.validator.reasoning.trends import false_trends

# How far one finding is trusted. A sum is recomputed; the rest depend on reading words rightly.
_SUM_RISK = 0.97
_WORDING_RISK = 0.85


class Reasoning(NamedTuple):
    """`confirmed` holds the sentences that were worked out in full, and are right."""

    steps: int
    contradictions: list[Judged]
    confirmed: list[Judged]
    risk: float

    @property
    def score(self) -> float:
        return min(len(self.contradictions) / max(self.steps, 1), 1.0)


def check_reasoning(text: str, premises: Sequence[str]) -> Reasoning:
    """`premises` are the question and the evidence. Each sentence of `text` is a step."""
    steps = steps_of(text)
    given = [steps_of(premise) for premise in premises] if steps else []
    sums = [recompute(step) for step in steps]
    wrong = [judged for each in sums for judged in each.wrong]
    holdings = list(tracked(steps, given))
    worded = [
        *(judged for step in steps for judged in false_trends(step)),
        *miscounts(text, steps),
        *restatements(steps, given),
        *broken_orders(steps, given),
        *(judged for judged in holdings if judged.verdict == "contradicted"),
    ]
    confirmed = [*(judged for each in sums for judged in each.confirmed), *holdings]
    found = {judged.span: judged for judged in (*worded, *wrong)}
    return Reasoning(
        steps=len(steps),
        contradictions=[found[span] for span in sorted(found)],
        confirmed=[judged for judged in confirmed if judged.span not in found],
        risk=1 - math.pow(1 - _SUM_RISK, len(wrong)) * math.pow(1 - _WORDING_RISK, len(worded)),
    )
