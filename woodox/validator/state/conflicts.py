"""SAS: an answer against its session's state."""

from typing import NamedTuple

from woodox.validator.claims import Judged
from woodox.validator.state.tspr import State


class StateCheck(NamedTuple):
    relevant: int
    conflicts: list[Judged]
    confirmed: list[Judged]

    @property
    def score(self) -> float:
        return min(len(self.conflicts) / max(self.relevant, 1), 1.0)


def check_state(text: str, state: State) -> StateCheck:
    return StateCheck(0, [], [])
