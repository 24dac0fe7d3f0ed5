"""What a run tells its watcher as it goes."""

from dataclasses import dataclass
from typing import Literal

from woodox.runtime.result import TaskResult

EventKind = Literal["notice", "phase", "model", "tool", "refusal", "verdict", "gate", "end"]


@dataclass(frozen=True)
class Event:
    """One thing that happened, with the run's totals so far. The last is `end`, with the result."""

    kind: EventKind
    text: str
    task: str | None = None
    node: str | None = None
    phase: str | None = None
    step: int = 0
    tokens: int = 0
    seconds: float = 0.0
    result: TaskResult | None = None
    part: str | None = None
    """The step that it happened in, if that is run as a task of its own."""
