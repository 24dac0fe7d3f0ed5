"""A run by any agent, in the one form that readers give, and that audit and diagnosis take."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Extra = dict[str, Any]
"""What the source holds and no field here names."""


@dataclass(slots=True)
class Action:
    """One tool call, with its result."""

    tool: str
    arguments: Any
    """A dict, unless the source has something else."""
    result: str | None = None
    """None if no result was recorded."""
    exit_code: int | None = None
    """A command's status; 1 for another tool's error; None if the source does not say."""
    call_id: str | None = None
    at: datetime | None = None
    ended_at: datetime | None = None
    extra: Extra = field(default_factory=dict)
    iri: str | None = None
    """Its node, if the trace was read from a store."""


@dataclass(slots=True)
class Step:
    """A model's reply with the calls that it made, or something that the agent was told."""

    role: Literal["model", "user", "system", "tool"]
    """`tool` is for calls that no recorded reply made. Only a `model` step is a model call."""
    text: str = ""
    index: int = 0
    """As its source counts, from 0: a message list's results have numbers of their own."""
    agent: str | None = None
    actions: list[Action] = field(default_factory=list)
    model: str | None = None
    reasoning: str = ""
    input_tokens: int | None = None
    """With those read from a cache or written to it."""
    output_tokens: int | None = None
    cost: float | None = None
    at: datetime | None = None
    ended_at: datetime | None = None
    key: str | None = None
    """The source's own id, if that is unique beyond the file. A copy of the step has the same."""
    extra: Extra = field(default_factory=dict)
    iri: str | None = None


@dataclass(slots=True)
class Trace:
    format: str
    key: str
    """The same for the same run, wherever its file lies and however that has grown."""
    steps: list[Step]
    goal: str = ""
    agent: str | None = None
    workspace: str = ""
    parent: str | None = None
    """The key of the run that opened this one, or that it was forked from."""
    succeeded: bool | None = None
    """A data set's label. Audit and diagnosis never read it, nor `extra`."""
    source: str = ""
    """The file, and the line if that holds many runs."""
    extra: Extra = field(default_factory=dict)
    iri: str | None = None
