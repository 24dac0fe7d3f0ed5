"""What a view finds at one step."""

from typing import NamedTuple

from woodox.traces.diagnosis.run import Turn


class Sign(NamedTuple):
    turn: Turn
    kind: str
    reason: str
    strength: float = 1.0
    """How much of its kind's weight it carries."""


class Failure(NamedTuple):
    """Where a run shows that it has failed."""

    turn: Turn
    text: str
