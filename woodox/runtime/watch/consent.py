"""Holding a call to the user's policy, and asking a person where the policy says so."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from woodox.errors import Paused, Refused
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Intervention, Question, Role
from woodox.runtime.steering import answer_to
from woodox.runtime.watch.monitor import TaskMonitor
from woodox.text import clip, one_line
from woodox.tools.permissions import Permissions
from woodox.tools.secrets import Secrets

Approver = Callable[[str], bool]
_LONGEST_SHOWN = 2000
_NO_SANDBOX = "There is no sandbox."


@runtime_checkable
class Terminal(Protocol):
    """An approver that can be called off, when the answer comes from another terminal."""

    def ask(self, call: str, reason: str, poll: Callable[[], None]) -> bool: ...


class _Answered(Exception):
    pass


@dataclass(frozen=True)
class Consent:
    graph: TaskGraph
    monitor: TaskMonitor
    permissions: Permissions
    secrets: Secrets
    sandboxed: bool
    approves_all: bool
    approve: Approver | Terminal | None

    def __call__(self, role: Role, tool: str, arguments: Mapping[str, Any]) -> None:
        # The criteria are the user's own commands, and Do may always give up.
        is_exempt = tool == "give_up" or (role, tool) == ("check", "run")
        ruling = None if is_exempt else self.permissions.ruling(tool, arguments)
        if ruling and ruling.effect == "deny":
            raise Refused("policy", f"The user's policy denies this ({ruling.rule}).")
        if self.approves_all:
            return
        if ruling and ruling.effect == "ask":
            self._ask(tool, arguments, f"The policy asks about {ruling.rule}.")
        elif not ruling and tool == "run" and not self.sandboxed:
            self._ask(tool, arguments, _NO_SANDBOX)

    def _ask(self, tool: str, arguments: Mapping[str, Any], reason: str) -> None:
        graph = self.graph
        call = f"{tool} {json.dumps(arguments, ensure_ascii=False, default=str)}"
        call = self.secrets.mask(arguments["command"] if tool == "run" else call)
        asked = Question(text=call, reason=reason)
        # An answer is good for the one call that was asked about, and for that call once.
        question = graph.get(graph.task.awaits, Question) if graph.task.awaits else None
        if question is None or question.text != asked.text:
            with graph.together():
                question = graph.add(asked)
                graph.amend_task(awaits=question.iri)
                self.monitor.perception.raise_event(
                    "agent-blocked", f"It waits for approval: {one_line(call)}", cause=question.iri
                )
        answer = answer_to(graph.log, graph.task.iri, question.iri) or self._wait_for(question)
        graph.amend_task(awaits=None)
        if answer.kind == "deny":
            refusal = f"The user declined this. {answer.text}".strip()
            self.monitor.perception.raise_event("user-feedback", refusal, cause=answer.iri)
            raise Refused("approval", refusal)

    def _wait_for(self, question: Question) -> Intervention:
        log, task = self.graph.log, self.graph.task.iri

        def poll() -> None:
            self.monitor.look_for_word()
            if answer_to(log, task, question.iri):
                raise _Answered

        if self.approve is None:
            shown = question.text
            if len(shown) > _LONGEST_SHOWN:
                shown = f"{clip(shown, _LONGEST_SHOWN)}\nFor all of it: woodox show {question.iri}"
            raise Paused(
                f"{question.reason} This waits for `woodox approve` or `woodox deny`:\n{shown}"
            )
        with suppress(_Answered), self.monitor.budgets.clock_stopped():
            if isinstance(self.approve, Terminal):
                is_approved = self.approve.ask(question.text, question.reason, poll)
            else:
                is_approved = self.approve(question.text)
            given = Intervention(
                kind="approve" if is_approved else "deny", was_derived_from=(question.iri,)
            )
            self.graph.add(given)
        answer = answer_to(log, task, question.iri)
        assert answer is not None
        return answer
