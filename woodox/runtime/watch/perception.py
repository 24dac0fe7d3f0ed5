"""The runtime watching itself: events, and the supervisor's response to each, all by rule."""

import re
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Literal

from woodox.errors import PlanIsWrong, Stopped
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Event, Note, Response
from woodox.runtime.watch.repetition import Repetition
from woodox.text import listed, one_line
from woodox.tools.gate import Outcome

Kind = Literal[
    "task-start",
    "task-end",
    "plan-done",
    "check-done",
    "no-progress",
    "loop",
    "cycle-timeout",
    "agent-blocked",
    "resource-conflict",
    "falling-quality",
    "budget-warning",
    "user-feedback",
]

QUIET_SECONDS = 60
_IDLE_FOR_A_HINT = 5
_IDLE_FOR_A_PLAN = 15
_REPEATS_IN_A_LOOP = 40
_RECENT_CALLS = 10
_REFUSALS_IN_A_ROW = 3
_IN_USE = re.compile(
    r"address already in use|EADDRINUSE|database is locked|\.lock': File exists"
    r"|could not get lock|resource busy",
    re.IGNORECASE,
)


class Perception:
    def __init__(self, graph: TaskGraph, clock: Callable[[], float] = time.monotonic) -> None:
        self._graph = graph
        self._clock = clock
        self._raised: dict[tuple[Kind, str | None, Response | None], float] = {}
        self._repetition = Repetition()
        self._failed: deque[bool] = deque(maxlen=_RECENT_CALLS)
        self._refusals = 0
        self._warned: set[str] = set()
        self._cycle_began = clock()
        self._order: PlanIsWrong | None = None
        self.can_replan = False

    def raise_event(
        self,
        kind: Kind,
        text: str,
        response: Response | None = None,
        *,
        cause: str | None = None,
        subject: str | None = None,
    ) -> None:
        """Log it and respond, unless the same was raised within the last minute."""
        if response == "plan" and not self.can_replan:
            response = "hint"
        now, key = self._clock(), (kind, subject or cause, response)
        self._raised = {k: at for k, at in self._raised.items() if now - at < QUIET_SECONDS}
        if key in self._raised:
            return
        self._raised[key] = now
        causes = (cause,) if cause else ()
        event = Event(kind=kind, text=text, response=response, was_derived_from=causes)
        with self._graph.together():
            self._graph.add(event)
            if response:
                self._graph.add(Note(text=text, was_derived_from=(event.iri,)))
        if response == "stop":
            raise Stopped(text)
        if response == "plan":
            self._order = PlanIsWrong(text)

    def begin_cycle(self) -> None:
        self._cycle_began = self._clock()

    def remember(self, tool: str, arguments: object, outcome: Outcome) -> None:
        self._repetition.add(f"{tool} {arguments}", outcome.text)

    def saw_call(self, tool: str, arguments: object, outcome: Outcome) -> None:
        self.remember(tool, arguments, outcome)
        self._watch_progress(tool)
        self._refusals = self._refusals + 1 if outcome.refused else 0
        if self._refusals >= _REFUSALS_IN_A_ROW:
            hint = "Your last calls were all refused. Keep within the rules, or call give_up."
            self.raise_event("agent-blocked", hint, "hint")
        self._failed.append(outcome.exit_code != 0)
        if sum(self._failed) * 2 > _RECENT_CALLS:
            self._failed.clear()
            hint = "Most of your recent calls failed. Read the errors, and find their cause first."
            self.raise_event("falling-quality", hint, "hint")
        if outcome.exit_code and (found := _IN_USE.search(outcome.text[-4000:])):
            hint = f'Something else holds what that call needs ("{found[0]}"). Wait, or avoid it.'
            self.raise_event("resource-conflict", hint, "hint", subject=found[0].lower())

    def saw_edits(self, paths: Sequence[str], when: str) -> None:
        """Somebody else has changed the workspace."""
        if paths:
            names = one_line(listed(paths, 20), 800)
            hint = (
                f"The workspace changed {when}, and not by you: {names}. "
                "What you read or ran before may be stale. Keep those edits, and read again."
            )
            self.raise_event("resource-conflict", hint, "hint", subject=hint)

    def supervise(self, cycle_timeout: float, nearly_spent: Sequence[str]) -> None:
        """Between Do's steps: the events that time brings, then any order that is waiting."""
        for budget in sorted(set(nearly_spent) - self._warned):
            self._warned.add(budget)
            hint = f"80% of the budget of {budget} is spent. Finish what matters most."
            self.raise_event("budget-warning", hint, "hint", subject=budget)
        if self._clock() - self._cycle_began > cycle_timeout:
            self.begin_cycle()
            hint = (
                f"Over {cycle_timeout:g} s have gone by with nothing handed to Check. Take stock."
            )
            self.raise_event("cycle-timeout", hint, "plan")
        order, self._order = self._order, None
        if order:
            raise order

    def _watch_progress(self, tool: str) -> None:
        idle = self._repetition.idle_calls
        if (repeats := self._repetition.repeats) >= _REPEATS_IN_A_LOOP:
            loop = f"A loop: the same {one_line(tool)} call gave the same result {repeats} times."
            self.raise_event("loop", loop, "stop")
        elif idle in (_IDLE_FOR_A_HINT, _IDLE_FOR_A_PLAN):
            hint = (
                f"No progress: the last {idle} calls gave results that were seen before. "
                "Try another way. To wait for something, do so within one command."
            )
            self.raise_event("no-progress", hint, "hint" if idle == _IDLE_FOR_A_HINT else "plan")
