"""How likely each level and kind is, by a linear model of the goal's wording."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TypeVar, get_args

from woodox.agents.triage.features import features_of
from woodox.agents.triage.words import Words
from woodox.ontology.nodes import GoalKind, Level

LEVELS: tuple[Level, ...] = get_args(Level)
KINDS: tuple[GoalKind, ...] = get_args(GoalKind)
COLUMNS: tuple[str, ...] = (*LEVELS, *KINDS)
UNIT = 0.05
Label = TypeVar("Label", bound=str)


@cache
def weights() -> Mapping[str, str]:
    """Each feature's row of whole units, as benchmarks/supervisor_fit.py wrote it."""
    table = files(__package__).joinpath("weights.tsv").read_text("utf-8")
    return dict(line.split("\t") for line in table.splitlines())


class Wording:
    def __init__(self, words: Words) -> None:
        rows = weights()
        self._votes = [
            (reason, dict(zip(COLUMNS, (value * UNIT * int(n) for n in row.split()), strict=True)))
            for name, (value, reason) in features_of(words).items()
            if (row := rows.get(name))
        ]
        self.levels, self.kinds = self._chances(LEVELS), self._chances(KINDS)

    def reason(self, level: Level) -> str:
        """The signs that spoke most for a level."""
        ranked = sorted(self._votes, key=lambda vote: -vote[1][level])
        reasons = dict.fromkeys(reason for reason, vote in ranked if reason and vote[level] > 0.1)
        return ", ".join(list(reasons)[:3]) or "no sign of another level"

    def _chances(self, labels: Sequence[Label]) -> dict[Label, float]:
        odds = {label: math.exp(sum(vote[label] for _, vote in self._votes)) for label in labels}
        return {label: each / sum(odds.values()) for label, each in odds.items()}
