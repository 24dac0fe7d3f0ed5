"""Do, when it is the caller's own code, which runs while the task's thread waits."""

import queue
from contextlib import suppress
from typing import NamedTuple, Self

from woodox.agents.desk import Desk
from woodox.errors import ModelError
from woodox.models.protocol import Reply, Request
from woodox.ontology.nodes import Node, Note, ToolCall, ToolResult, now

_TICK = 0.1


class Turn(NamedTuple):
    task: str
    feedback: str


class Guest:
    """It also stands where the task's model would, so that none is loaded or asked."""

    name = "guest"
    context_tokens = 32_000
    is_small = True

    def __init__(self) -> None:
        self.turns: queue.SimpleQueue[Turn | None] = queue.SimpleQueue()
        self.answers: queue.SimpleQueue[str | Exception] = queue.SimpleQueue()
        self._notes: list[str] = []

    def complete(self, request: Request) -> Reply:
        raise ModelError(f"No model is set for {request.role}.")

    def at(self, desk: Desk) -> Self:
        self._desk = desk
        desk.graph.listeners.append(self._hear)
        return self

    def work(self) -> str:
        desk, turn = self._desk, ToolCall(role="do", tool="graph.turn", arguments="{}")
        desk.versions.before(turn.tool, {})
        self.turns.put(Turn(desk.graph.task.iri, "\n\n".join(self._notes)))
        self._notes = []
        try:
            answer = self._wait()
        finally:
            self._credit_changes_to(turn)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _wait(self) -> str | Exception:
        while True:
            self._desk.monitor.poll()
            with suppress(queue.Empty):
                return self.answers.get(timeout=_TICK)

    def _credit_changes_to(self, turn: ToolCall) -> None:
        """Any of its code may write, and at any time, so no single call can be credited."""
        graph, versions = self._desk.graph, self._desk.versions
        before = versions.latest
        with graph.together():
            versions.after(turn.tool, {}, turn.iri)
            if versions.latest != before:
                graph.add(turn.changed(exit_code=0, ended_at_time=now()))
                graph.add(ToolResult(text="", was_generated_by=turn.iri))

    def _hear(self, node: Node) -> None:
        if isinstance(node, Note):
            self._notes.append(node.text)
