"""A run as spans in OTLP's JSON encoding, by OpenTelemetry's conventions for generative AI."""

import hashlib
import json
import re
from datetime import UTC, datetime, timedelta
from typing import Any

from woodox.ontology.terms import Document
from woodox.traces.export.calls import CallIds, known
from woodox.traces.trace import Action, Step, Trace

_INTERNAL, _CLIENT = 1, 3
_ERROR = 2
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PROVIDERS = {"claude": "anthropic", r"gpt|\bo\d": "openai", "gemini": "gcp.gemini"}


def as_otlp(trace: Trace, began: datetime) -> Document:
    """One `invoke_agent` span, over a `chat` for each reply and an `execute_tool` for each call."""
    agent = trace.agent or trace.format
    spans = _Spans(trace.iri or trace.key, began)
    for step in trace.steps:
        spans.step(step)
    replies = [step for step in trace.steps if step.role == "model"]
    answer = next((step.text for step in reversed(replies) if step.text), None)
    attributes = {
        "gen_ai.provider.name": _provider(replies[0].model if replies else None),
        "gen_ai.agent.name": agent,
        "gen_ai.input.messages": [_message("user", trace.goal)],
        "gen_ai.output.messages": answer and [_message("assistant", answer, finish_reason="stop")],
        "woodox.unanswered_messages": spans.unread,
    }
    root = spans.root(agent, attributes, has_failed=trace.extra.get("status") == "failed")
    resource = {"attributes": key_values({"service.name": agent})}
    scope = {"scope": {"name": "woodox"}, "spans": [root, *spans.inner]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [scope]}]}


class _Spans:
    def __init__(self, run: str, began: datetime) -> None:
        self.inner: list[Document] = []
        self.unread: list[Document] = []
        """What the model has been told since its last reply."""
        self._run = run
        self._ids = CallIds()
        self._began = self._now = self._ended = _nanoseconds(began)

    def step(self, step: Step) -> None:
        calls = [(self._ids.next(action), action) for action in step.actions]
        if step.role == "model":
            self._chat(step, calls)
        elif step.text:
            self.unread.append(_message("user" if step.role == "user" else "system", step.text))
        for name, action in calls:
            self._tool(step, name, action)
            if step.role == "model" and action.result is not None:
                part = {"type": "tool_call_response", "id": name, "response": action.result}
                self.unread.append({"role": "tool", "parts": [part]})

    def root(self, agent: str, attributes: Document, *, has_failed: bool) -> Document:
        error = "failed" if has_failed else None
        return self._span(0, "invoke_agent", agent, self._began, self._ended, attributes, error)

    def _chat(self, step: Step, calls: list[tuple[str, Action]]) -> None:
        reason = "tool_call" if calls else "stop"
        reply = _message("assistant", step.text, finish_reason=reason)
        reply["parts"][:0] = [{"type": "reasoning", "content": step.reasoning}] * bool(
            step.reasoning
        )
        reply["parts"] += (
            {"type": "tool_call", "id": name, "name": action.tool, "arguments": action.arguments}
            for name, action in calls
        )
        attributes = {
            "gen_ai.provider.name": _provider(step.model),
            "gen_ai.request.model": step.model,
            "gen_ai.agent.name": step.agent,
            "gen_ai.usage.input_tokens": step.input_tokens,
            "gen_ai.usage.output_tokens": step.output_tokens,
            "gen_ai.input.messages": self.unread,
            "gen_ai.output.messages": [reply],
            "woodox.cost": step.cost,
        }
        self._add("chat", step.model or "", step, attributes)
        self.unread = []

    def _tool(self, step: Step, name: str, action: Action) -> None:
        attributes = {
            "gen_ai.tool.name": action.tool,
            "gen_ai.tool.type": "function",
            "gen_ai.tool.call.id": name,
            "gen_ai.tool.call.arguments": json.dumps(action.arguments, ensure_ascii=False),
            "gen_ai.tool.call.result": action.result,
            "gen_ai.agent.name": step.agent,
            "process.exit.code": action.exit_code,
        }
        self._add(
            "execute_tool", action.tool, action, attributes, action.exit_code and "tool_error"
        )

    def _add(
        self, operation: str, name: str, timed: Step | Action, values: Document, error: Any = None
    ) -> None:
        # Spans have no order but their times, so each starts a little after the one before.
        self._now = max(_nanoseconds(timed.at) if timed.at else 0, self._now + 1000)
        end = max(_nanoseconds(timed.ended_at) if timed.ended_at else 0, self._now)
        self._ended = max(self._ended, end)
        span = self._span(len(self.inner) + 1, operation, name, self._now, end, values, error)
        self.inner.append(span | {"parentSpanId": _id(16, self._run, 0)})

    def _span(
        self,
        number: int,
        operation: str,
        name: str,
        start: int,
        end: int,
        values: Document,
        error: Any,
    ) -> Document:
        common = {"gen_ai.operation.name": operation, "gen_ai.conversation.id": self._run}
        return {
            "traceId": _id(32, self._run),
            "spanId": _id(16, self._run, number),
            "name": f"{operation} {name}".strip(),
            "kind": _CLIENT if operation == "chat" else _INTERNAL,
            "startTimeUnixNano": str(start),
            "endTimeUnixNano": str(end),
            "attributes": key_values(common | values | {"error.type": error or None}),
            **({"status": {"code": _ERROR}} if error else {}),
        }


def key_values(attributes: Document) -> list[Document]:
    return [{"key": key, "value": _any_value(value)} for key, value in known(**attributes).items()]


def _any_value(value: Any) -> Document:
    if isinstance(value, int):
        return {"intValue": str(value)}
    if isinstance(value, float):
        return {"doubleValue": value}
    return {
        "stringValue": value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    }


def _message(role: str, text: str, **more: str) -> Document:
    return {"role": role, "parts": [{"type": "text", "content": text}] if text else [], **more}


def _provider(model: str | None) -> str:
    names = (name for sign, name in _PROVIDERS.items() if re.search(sign, (model or "").lower()))
    return next(names, "unknown")


def _id(digits: int, *parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:digits]


def _nanoseconds(moment: datetime) -> int:
    return max((moment - _EPOCH) // timedelta(microseconds=1), 0) * 1000
