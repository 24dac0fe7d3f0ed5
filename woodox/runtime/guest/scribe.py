"""A graph's model calls and tool calls, written as the nodes that our own Do would leave."""

import json
import os
import threading
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from woodox.agents.transcript import reply_as_json
from woodox.memory.task_graph import TaskGraph
from woodox.models.prices import Prices
from woodox.models.protocol import Call, Reply
from woodox.ontology.nodes import Event, ModelCall, ToolCall, ToolResult, now
from woodox.runtime.guest.state import as_text
from woodox.text import clip, estimate_tokens, inert, one_line
from woodox.tools.secrets import Secrets

_INLINE = 2000
_REPLY_IN_GRAPH = 20_000


class _Asked(NamedTuple):
    model: str
    messages: list[dict[str, str]]
    began: datetime


class Scribe:
    """Parallel branches call it from their own threads."""

    def __init__(self, graph: TaskGraph, prices: Prices) -> None:
        self._graph = graph
        self._prices = prices
        self.secrets = Secrets(os.environ)
        self._lock = threading.RLock()
        self._asked: dict[UUID, _Asked] = {}
        self._last: tuple[str | None, list[dict[str, str]]] = None, []
        self._open: dict[UUID, ToolCall] = {}
        self._causes: dict[str | None, str] = {}
        self._seen: set[str | int] = set()
        """The id of each logged tool call, and the hash of each result."""

    def model_began(self, run: UUID, model: str, messages: Sequence[BaseMessage]) -> None:
        shown = [{"role": m.type, "content": self.secrets.mask(as_text(m))} for m in messages]
        self._asked[run] = _Asked(model, shown, now())

    def model_ended(self, run: UUID, outcome: AIMessage | BaseException) -> None:
        asked, mask = self._asked.pop(run), self.secrets.mask
        message = outcome if isinstance(outcome, AIMessage) else AIMessage("")
        calls = [Call(call["name"], call["args"], call["id"] or "") for call in message.tool_calls]
        whole = reply_as_json(Reply(as_text(message), calls), self.secrets.mask_all)
        text, usage = mask(as_text(message)), message.usage_metadata
        tokens = (usage["input_tokens"], usage["output_tokens"]) if usage else (0, 0)
        if is_estimated := usage is None and message is outcome:
            prompt = "".join(each["content"] for each in asked.messages)
            tokens = estimate_tokens(prompt), estimate_tokens(whole if calls else text)
        model = mask(str(message.response_metadata.get("model_name") or asked.model))
        with self._lock, self._graph.together():
            earlier, known = self._last
            extends = bool(known) and asked.messages[: len(known)] == known
            new = asked.messages[len(known) :] if extends else asked.messages
            call = ModelCall(
                role="do",
                model=model,
                input_tokens=tokens[0],
                output_tokens=tokens[1],
                estimated=is_estimated,
                cost=self._prices.cost(model, *tokens),
                prompt=self._graph.blob(json.dumps(new, ensure_ascii=False)),
                extends=earlier if extends else None,
                text=clip(text, _REPLY_IN_GRAPH),
                reply=self._graph.blob(whole) if calls or len(text) > _REPLY_IN_GRAPH else None,
                created_at=asked.began,
                ended_at_time=now(),
            )
            self._last = self._graph.add(call).iri, asked.messages
            self._causes |= {each.id: call.iri for each in calls}
            if isinstance(outcome, BaseException):
                self.error(outcome, call.iri)

    def tool_began(self, run: UUID, name: str, arguments: Any, call_id: str | None = None) -> None:
        arguments = arguments if isinstance(arguments, dict) else {"input": arguments}
        # Check reads these three as Woodox's own, whose arguments and exit codes it knows.
        is_writer = name in ("write_file", "edit_file")
        if name == "run" or (is_writer and not isinstance(arguments.get("path"), str)):
            name = f"graph.{name}"
        masked = {str(key): self.secrets.mask_all(value) for key, value in arguments.items()}
        text = self.secrets.mask(json.dumps(masked, ensure_ascii=False, default=str))
        with self._lock:
            call = ToolCall(
                role="do",
                tool=one_line(self.secrets.mask(name)),
                arguments=clip(text, _INLINE),
                content=self._graph.blob(text) if len(text) > _INLINE else None,
                was_informed_by=self._causes.get(call_id),
            )
            self._open[run] = self._graph.add(call)

    def tool_ended(self, run: UUID, output: Any) -> None:
        is_raised = isinstance(output, BaseException)
        text = f"Error: {describe(output)}" if is_raised else as_text(output)
        has_failed = is_raised or (isinstance(output, ToolMessage) and output.status == "error")
        self._seen |= {hash(text), getattr(output, "tool_call_id", 0)}
        self._close(run, text, exit_code=int(has_failed))

    def tool_was_cut_off(self, run: UUID) -> None:
        self._close(run, "Interrupted, outcome unknown.", interrupted=True)

    def catch_up(self, messages: Sequence[BaseMessage]) -> None:
        """Log the tool messages that no callback told of, so that they too are evidence."""
        asked = {c["id"]: c for m in messages if isinstance(m, AIMessage) for c in m.tool_calls}
        for message in (each for each in messages if isinstance(each, ToolMessage)):
            if not self._seen & {message.tool_call_id, hash(as_text(message))}:
                call = asked.get(message.tool_call_id)
                name, arguments = (call["name"], call["args"]) if call else (message.name, {})
                self.tool_began(run := uuid4(), name or "tool", arguments, message.tool_call_id)
                self.tool_ended(run, message)

    def error(self, error: BaseException, *causes: str) -> None:
        text = clip(self.secrets.mask(describe(error)), _INLINE)
        with self._lock:
            self._graph.add(Event(kind="error", text=text, was_derived_from=causes))

    def close(self) -> None:
        for run in list(self._open):
            self.tool_was_cut_off(run)

    def _close(self, run: UUID, output: str, **ending: Any) -> None:
        text = self.secrets.mask(inert(output))
        with self._lock, self._graph.together():
            if call := self._open.pop(run, None):
                self._graph.amend(call, ended_at_time=now(), **ending)
                content = self._graph.blob(text) if len(text) > _INLINE else None
                shown = clip(text, _INLINE)
                self._graph.add(ToolResult(text=shown, content=content, was_generated_by=call.iri))


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
