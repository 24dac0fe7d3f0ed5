"""Where a task stands between two phases. It is logged at each, and resuming starts from it."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Checkpoint, Phase


class Standing(BaseModel):
    model_config = ConfigDict(frozen=True)

    phase: Phase
    """The next."""
    cycle: int = 1
    refused_plans: int = 0
    has_advised: bool = False
    rewordings: int = 0
    is_rewording: bool = False
    answer: str = ""
    spent: str | None = None
    """Why Do had to stop before it gave an answer."""
    trouble: str | None = None
    """Why the supervisor wants a new plan."""
    verdict: str | None = None
    judged: str | None = None
    """The hash of the workspace that it is about."""
    report: str | None = None
    """What the gate before "completed" said of that verdict."""
    is_sent_back: bool = False
    """Do has yet to hear of them."""
    failure: str | None = None
    """The result that the verdict sends back."""

    @classmethod
    def last(cls, graph: TaskGraph) -> Self | None:
        checkpoint = graph.latest(Checkpoint)
        return cls.model_validate_json(checkpoint.text) if checkpoint else None

    def then(self, phase: Phase, **changes: Any) -> Self:
        return self.model_copy(update={"phase": phase, **changes})

    def as_node(self) -> Checkpoint:
        return Checkpoint(phase=self.phase, text=self.model_dump_json(exclude_defaults=True))
