"""What a task may spend, and has spent, over all of its executions."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from woodox.errors import BudgetSpent, OutOfTime
from woodox.memory.log import Log
from woodox.models.prices import Prices
from woodox.ontology.nodes import ModelCall
from woodox.ontology.terms import type_of
from woodox.runtime.executions import seconds_worked
from woodox.settings.schema import Settings
from woodox.text import counted

_NEARLY = 0.8


class _Budget(NamedTuple):
    used: float
    limit: float
    words: str
    flag: str

    @property
    def spent(self) -> str:
        return f"The budget of {self.words} is spent. Resume with a higher {self.flag}."


class Budgets:
    def __init__(self, settings: Settings, log: Log, task: str) -> None:
        self._settings = settings
        self._prices = Prices(settings)
        self.steps = self.tokens = 0
        self._cost = 0.0
        self._earlier_seconds = seconds_worked(log, task)
        self._began = time.monotonic()
        for record in log.history(task):
            if type_of(record.document) == "wx:ModelCall":
                self.count(ModelCall.model_validate(record.document))

    def count(self, call: ModelCall) -> None:
        self.steps += 1
        self.tokens += call.input_tokens + call.output_tokens
        cost = call.cost
        if cost is None and self._settings.max_cost:
            cost = self._prices.cost(call.model, call.input_tokens, call.output_tokens)
        self._cost += cost or 0

    @property
    def own_seconds(self) -> float:
        """Those of this execution."""
        return time.monotonic() - self._began

    @property
    def seconds(self) -> float:
        return self._earlier_seconds + self.own_seconds

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        stopped = time.monotonic()
        try:
            yield
        finally:
            self._began += time.monotonic() - stopped

    def seconds_left(self) -> float | None:
        limit = self._settings.max_seconds
        return None if limit is None else limit - self.seconds

    def demand_time(self) -> None:
        if (budget := self._time()) and budget.used >= budget.limit:
            raise OutOfTime(budget.spent)

    def demand_all(self) -> None:
        self.demand_time()
        for budget in self._counted():
            if budget.used >= budget.limit:
                raise BudgetSpent(budget.spent)

    def nearly_spent(self) -> list[str]:
        budgets = filter(None, [*self._counted(), self._time()])
        return [budget.words for budget in budgets if budget.used >= _NEARLY * budget.limit]

    def _time(self) -> _Budget | None:
        limit = self._settings.max_seconds
        return _Budget(self.seconds, limit, f"{limit:g} s", "--max-seconds") if limit else None

    def _counted(self) -> Iterator[_Budget]:
        steps = self._settings.max_steps
        yield _Budget(self.steps, steps, counted(steps, "step"), "--max-steps")
        if tokens := self._settings.max_tokens:
            yield _Budget(self.tokens, tokens, counted(tokens, "token"), "--max-tokens")
        if dollars := self._settings.max_cost:
            yield _Budget(self._cost, dollars, f"${dollars:g}", "--max-cost")
