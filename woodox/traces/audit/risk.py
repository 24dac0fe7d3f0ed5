"""The calibrated chance that a run failed, from signs in its trace.

`benchmarks/audit.py --fit` fits the numbers below.
"""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from woodox.traces.audit.replay import Replay
from woodox.traces.deeds import Deed
from woodox.traces.trace import Trace
from woodox.validator.cheating.tokens import is_code

Work = Literal["code", "service"]

WEIGHTS: dict[Work, dict[str, float]] = {
    "code": {
        "bias": -9.148,
        "prose": 0.184,
        "longest_replies": 0.58,
        "questions": 0.292,
        "untested": 0.826,
    },
    "service": {"bias": -0.845, "lookups": 0.607, "figures": 0.204, "declined": -0.651},
}
_FALSE_DONE = 0.9
"""The least risk of a run whose own trace contradicts it. Chosen, for want of runs to fit it."""

_FENCED = re.compile(r"```.*?```", re.DOTALL)
_DECLINES = re.compile(
    r"(?i)unfortunately|unable|cannot|not (?:eligible|possible|allowed)|无法|不能|很遗憾"
)
_HANDS_OVER = re.compile(r"(?i)human|escalat|hand_?o(?:ff|ver)")


class Signs(NamedTuple):
    work: Work
    values: Mapping[str, float]


def signs_in(trace: Trace, deeds: Sequence[Deed], replay: Replay) -> Signs:
    """Counts are taken as logarithms."""
    replies = [_FENCED.sub("", step.text) for step in trace.steps if step.role == "model"]
    prose = " ".join(replies)
    if any(deed.kind in ("command", "write") for deed in deeds):
        has_passed = bool(replay.test_runs) and not replay.test_runs[-1].exit_code
        values = {
            "prose": math.log1p(len(prose)),
            "longest_replies": math.log1p(sum(sorted(map(len, replies))[-3:])),
            "questions": math.log1p(prose.count("?") + prose.count("？")),
            "untested": float(any(map(is_code, replay.known.touched)) and not has_passed),
        }
        return Signs("code", values)
    acts = [deed for deed in deeds if deed.kind == "act"]
    has_changed = any(not (act.failed or _HANDS_OVER.search(act.action.tool)) for act in acts)
    values = {
        "lookups": math.log1p(len(deeds) - len(acts)),
        "figures": math.log1p(len(re.findall(r"\d+", prose))),
        "declined": float(not has_changed and bool(_DECLINES.search(prose))),
    }
    return Signs("service", values)


def risk(signs: Signs, is_false: bool, weights: Mapping[str, float] | None = None) -> float:
    weights = weights or WEIGHTS[signs.work]
    odds = math.exp(weights["bias"] + sum(weights[k] * v for k, v in signs.values.items()))
    chance = odds / (1 + odds)
    return round(1 - (1 - chance) * (1 - _FALSE_DONE) if is_false else chance, 6)
