"""An outside agent's replies as model calls, with each token and dollar counted once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Self

from woodox.agents.desk import Desk
from woodox.memory.lineage import steers
from woodox.ontology.nodes import ModelCall, now
from woodox.text import clip, one_line

_TEXT_IN_GRAPH = 20_000
_TEXT_KEPT = 200_000


class Steered(Exception):
    """The turn ends, and another begins with the user's new words."""


class Spent(NamedTuple):
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None
    estimated: bool = False

    @classmethod
    def by(cls, calls: Sequence[ModelCall]) -> Self:
        return cls(
            sum(call.input_tokens for call in calls),
            sum(call.output_tokens for call in calls),
            sum(call.cost or 0 for call in calls),
        )


@dataclass
class _Draft:
    model: str
    began: datetime
    spent: Spent = field(default_factory=Spent)
    text: str = ""
    thought: str = ""


class Steps:
    def __init__(self, desk: Desk, agent: str, prompt: str, earlier: list[ModelCall]) -> None:
        """`earlier` are the calls of the session that this turn continues."""
        self._desk, self._agent, self._prompt = desk, agent, prompt
        self._steers = len(steers(desk.graph.log, desk.graph.task.iri))
        self._draft: _Draft | None = None
        self._since = now()
        self.earlier = Spent.by(earlier)
        self.logged: list[ModelCall] = []
        self.session: str | None = None

    @property
    def is_under_way(self) -> bool:
        return self._draft is not None

    @property
    def so_far(self) -> Spent:
        """In this turn, less the step under way."""
        return Spent.by(self.logged)

    def begin(self, model: str | None = None, spent: Spent | None = None) -> None:
        """The agent's model replies again."""
        self.demand_leave()
        self._draft = _Draft(model or self._agent, self._since, spent or Spent())

    def demand_leave(self) -> None:
        """Raises if the agent may not take another step."""
        desk = self._desk
        if self.log():
            desk.monitor.admit_model_call("do")
            desk.monitor.supervise()
            if len(steers(desk.graph.log, desk.graph.task.iri)) > self._steers:
                raise Steered("The user added to the task.")

    def hear(self, text: str = "", thought: str = "") -> None:
        if self._draft is None:
            self.begin()
        assert self._draft
        self._draft.text = (self._draft.text + text)[-_TEXT_KEPT:]
        self._draft.thought = (self._draft.thought + thought)[-_TEXT_KEPT:]

    def spend(self, spent: Spent, model: str | None = None) -> None:
        """What the step under way has cost."""
        # Not `begin`: what is spent must be logged, even if it is the last of a budget.
        self._draft = draft = self._draft or _Draft(self._agent, self._since)
        draft.spent, draft.model = spent, model or draft.model

    def settle(self, total: Spent, *, of_session: bool) -> None:
        """Give the last step whatever part of the agent's own total no other step has."""
        counted = [self.so_far, *[self.earlier] * of_session]
        tokens_in = total.tokens_in - sum(each.tokens_in for each in counted)
        tokens_out = total.tokens_out - sum(each.tokens_out for each in counted)
        cost = total.cost and max(total.cost - sum(each.cost or 0 for each in counted), 0)
        self.spend(Spent(max(tokens_in, 0), max(tokens_out, 0), cost))

    def log(self) -> str | None:
        """Close the step under way. Returns the latest step."""
        if draft := self._draft:
            self._draft, self._since = None, now()
            self.logged.append(self._desk.graph.add(self._as_node(draft)))
        return self.logged[-1].iri if self.logged else None

    def last_words(self) -> str:
        return self._draft.text if self._draft else ""

    def _as_node(self, draft: _Draft) -> ModelCall:
        desk, mask = self._desk, self._desk.secrets.mask
        tokens_in, tokens_out, cost, estimated = draft.spent
        if cost is None or desk.settings.price.keys() & {"*", draft.model.lower()}:
            cost = desk.prices.cost(draft.model, tokens_in, tokens_out)
        # After its first step, only the agent knows what it sends.
        messages = [] if self.logged else [{"role": "user", "content": self._prompt}]
        return ModelCall(
            role="do",
            model=one_line(mask(draft.model)),
            input_tokens=tokens_in,
            output_tokens=tokens_out,
            estimated=estimated,
            cost=cost,
            prompt=desk.graph.blob(json.dumps(messages, ensure_ascii=False)),
            extends=self.logged[-1].iri if self.logged else None,
            text=clip(mask(draft.text), _TEXT_IN_GRAPH),
            reasoning=clip(mask(draft.thought), _TEXT_IN_GRAPH) or None,
            steers=self._steers or None,
            session=self.session and one_line(self.session, 200),
            created_at=draft.began,
            ended_at_time=now(),
        )
