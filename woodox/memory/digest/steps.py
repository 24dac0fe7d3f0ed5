"""What a digest is given: the model's turns and the runtime's notes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Action:
    """One tool call, with its result as a prompt shows it."""

    tool: str
    arguments: Mapping[str, Any]
    result: str
    exit_code: int | None
    """None if the outcome is unknown."""
    iri: str
    """Of the result."""
    call_id: str
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Fields that the endpoint wants back with the call."""


@dataclass(frozen=True)
class Turn:
    """One reply of the model, with what came of its calls."""

    text: str
    iri: str
    actions: Sequence[Action] = ()


@dataclass(frozen=True)
class Note:
    """Words from the runtime."""

    text: str
    iri: str
    failure: str | None = None


Step = Turn | Note
