"""A run from the spans of one trace, by the OpenTelemetry GenAI and OpenInference conventions."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from woodox.text import counted
from woodox.traces.formats import rows
from woodox.traces.formats.conversation import Conversation
from woodox.traces.formats.fields import Json, joined, keep, merge, peek_text, take_text
from woodox.traces.formats.messages import ROLES, add_message, role_of
from woodox.traces.formats.span_calls import kind_of, reply_of, tool_call_of
from woodox.traces.formats.span_messages import take_prompt, take_reply
from woodox.traces.formats.span_pool import SpanPool
from woodox.traces.formats.spans import Span, span_of
from woodox.traces.reading.keys import digest
from woodox.traces.trace import Action, Step, Trace

_NEVER = datetime.min.replace(tzinfo=UTC)
_MAX_ANCESTORS = 200
_MAX_OPEN_CALLS = 200


def read_pool(pool: SpanPool, on_problem: Callable[[str], None]) -> Iterator[Trace]:
    idle: list[str] = []
    for trace_id, pooled in pool.drain():
        source, around = pooled[0][1]
        trace = _Run(trace_id, [span_of(record) for record, _ in pooled]).trace
        trace.source = source
        for row in reversed(around):
            rows.apply_row(trace, row)
        if trace.steps:
            yield trace
        else:
            idle.append(source)
    if idle:
        on_problem(
            f"{idle[0]}: passed over {counted(len(idle), 'trace')} with no model or tool span."
        )


def _ancestors(span: Span) -> Iterator[Span]:
    for _ in range(_MAX_ANCESTORS):  # Ids may form a loop.
        if span.parent is None:
            return
        yield (span := span.parent)


def _arranged(spans: list[Span]) -> list[Span]:
    """In order of time, each once, with the spans of one model call inside the outermost."""
    by_id = {span.id or str(number): span for number, span in enumerate(spans)}
    ordered = sorted(by_id.values(), key=lambda span: span.at or _NEVER)
    for span in ordered:
        span.kind, span.parent = kind_of(span), by_id.get(span.parent_id)
    outermost: list[Span] = []
    for span in ordered:
        outer = span
        for above in _ancestors(span) if span.kind == "model" else ():
            if above.kind in ("tool", "agent") or above is span:
                outer = span if above is span else outer
                break
            outer = above if above.kind == "model" else outer
        (outermost if outer is span else outer.wrapped).append(span)
    return outermost


def _agent_of(span: Span) -> str | None:
    for each in (*span.wrapped, span, *_ancestors(span)):
        names = (peek_text(each.attributes, name) for name in ("gen_ai.agent.name", "agent.name"))
        if name := next(filter(None, names), each.name if each.kind == "agent" else ""):
            return name
    return None


class _Run:
    def __init__(self, trace_id: str, spans: list[Span]) -> None:
        self.trace = trace = Trace("otel", trace_id, [])
        self._told: set[tuple[str, str, int]] = set()
        self._texts = {""}
        self._calls: dict[str, Action] = {}
        self._asked: list[tuple[Step, Action]] = []
        self._latest: dict[str | None, Step] = {}
        for span in spans:
            for name in ("resource", "process"):
                if (
                    name in span.left
                    and trace.extra.setdefault(name, span.left[name]) == span.left[name]
                ):
                    del span.left[name]
        for span in _arranged(spans):
            if span.kind == "model":
                self._add_reply(span)
            elif span.kind == "tool":
                self._add_call(span)
            else:
                times = {"start_time": span.at, "end_time": span.ended_at}
                shown = {name: time.isoformat() for name, time in times.items() if time}
                keep(trace.extra, "spans", span.rest() | shown)
        for step, call in self._asked:
            left = {"name": call.tool, "id": call.call_id, "arguments": call.arguments}
            keep(step.extra, "calls_without_span", left)
        for index, step in enumerate(trace.steps):
            step.index = index
        trace.agent = next((step.agent for step in trace.steps if step.agent), None)

    def _add_reply(self, span: Span) -> None:
        layers = [*reversed(span.wrapped), span]
        prompts, replies = list(map(take_prompt, layers)), list(map(take_reply, layers))
        step = reply_of(layers)
        # The innermost span ends first, so it is there even while the file is still growing.
        step.key, step.agent = f"{self.trace.key}/{layers[0].id or span.at}", _agent_of(span)
        self._add_prompt(next(filter(None, prompts), []), step)
        for message in next(filter(None, replies), []):
            said = _steps_of({**message, "role": "assistant"})[0]
            step.text = joined([step.text, said.text])
            step.reasoning = joined([step.reasoning, said.reasoning])
            self._asked += [(step, call) for call in said.actions]
            merge(step.extra, said.extra)
        self._texts.add(step.text)
        for layer in layers:
            keep(step.extra, "spans", layer.rest())
        self.trace.steps.append(step)
        self._latest[step.agent] = step

    def _add_prompt(self, messages: list[Json], reply: Step) -> None:
        """Each call repeats the conversation so far. Only what is new in it becomes a step."""
        times: Counter[tuple[str, str]] = Counter()
        for step in (step for message in messages for step in _steps_of(message)):
            if call := self._calls.get(peek_text(step.extra, "call_id")):
                call.result = step.text if call.result is None else call.result
                continue
            times[step.role, step.text] += 1
            mark = step.role, step.text, times[step.role, step.text]
            is_told = step.role in ("user", "system") and bool(step.text)
            if mark in self._told or (not is_told and step.text in self._texts):
                continue
            self._told.add(mark)
            if step.role == "model":
                keep(reply.extra, "earlier_replies", step.text)
            else:
                step.at, step.key = reply.at, f"{self.trace.key}/{digest(*mark)}"
                self.trace.steps.append(step)

    def _add_call(self, span: Span) -> None:
        agent, action = _agent_of(span), tool_call_of(span)
        self._texts.add(action.result or "")
        step = self._asker_of(action) or self._latest.get(agent) or self._latest.get(None)
        if step is None:
            step = Step(
                "tool", agent=agent, at=span.at, key=f"{self.trace.key}/{span.id or span.at}"
            )
            self.trace.steps.append(step)
        step.actions.append(action)
        if action.call_id:
            self._calls[action.call_id] = action

    def _asker_of(self, action: Action) -> Step | None:
        """The reply that asked for a call: by id, or else the latest that named the tool."""
        fitting = [
            (step, call)
            for step, call in self._asked[-_MAX_OPEN_CALLS:]
            if call.call_id == action.call_id is not None
            or (call.tool == action.tool and not (call.call_id and action.call_id))
        ]
        if not fitting:
            return None
        step = fitting[-1][0]
        call = next(call for asker, call in fitting if asker is step)
        self._asked = [pair for pair in self._asked if pair[1] is not call]
        action.call_id = action.call_id or call.call_id
        action.arguments = action.arguments or call.arguments
        return step


def _steps_of(message: Json) -> list[Step]:
    talk = Conversation()
    if "contents" in message:
        message["content"] = message.pop("contents")
    if role_of(message).lower() not in ROLES:
        message["role"] = "tool" if "tool" in take_text(message, "role") else "user"
    if message.get("role") == "tool" and "id" in message:
        message.setdefault("tool_call_id", message.pop("id"))
    add_message(talk, message, 0)
    return talk.steps
