"""The OpenHands SDK: events that each have a `kind`."""

from collections.abc import Iterable, Iterator

from woodox.traces.formats.conversation import Conversation, action_of, text_of
from woodox.traces.formats.fields import (
    Json,
    inner,
    joined,
    keep,
    merge,
    objects,
    peek,
    peek_text,
    rest,
    take_cost,
    take_int,
    take_text,
    take_time,
    take_usage,
)
from woodox.traces.formats.origin import Origin
from woodox.traces.formats.totals import charge_totals
from woodox.traces.reading.json_stream import Record
from woodox.traces.reading.keys import unique
from woodox.traces.trace import Action, Step, Trace

STATE = "ConversationStateUpdateEvent"
_RESULTS = {"ObservationEvent", "AgentErrorEvent", "UserRejectObservation"}
_NOTES = {
    *(STATE, "Condensation", "CondensationRequest", "CondensationSummaryEvent", "PauseEvent"),
    *("ConversationErrorEvent", "TokenEvent", "LLMCompletionLogEvent", "HookExecutionEvent"),
    *("InterruptEvent", "ACPToolCallEvent"),
}
_KINDS = {"SystemPromptEvent", "MessageEvent", "ActionEvent", *_RESULTS, *_NOTES}


def is_event(record: Json) -> bool:
    return peek_text(record, "kind") in _KINDS and "source" in record


def read(records: Iterable[Record], origin: Origin) -> Iterator[Trace]:
    talk, replies, stats = Conversation(), dict[str, Step](), Json()
    trace = Trace("openhands", "", talk.steps, agent="openhands")
    for index, (line, event) in enumerate(records):
        kind = peek_text(event, "kind")
        if index == 0 and len(first := peek_text(event, "id")) >= 20:
            trace.key = first
        if kind in _RESULTS:
            _add_result(talk, event, index, trace)
        elif kind in _KINDS - _NOTES:
            _add_said(talk, event, index, replies)
        else:
            if kind not in _NOTES:
                origin.unknown(line, kind)
            value = peek(event, "value")
            found = peek(value, "usage_to_metrics") or peek(value, "stats", "usage_to_metrics")
            stats = found if type(found) is dict else stats
            keep(trace.extra, "records", event)
    _charge(trace, replies, objects(list(stats.values())))
    yield trace


def _add_said(talk: Conversation, event: Json, index: int, replies: dict[str, Step]) -> None:
    kind, at = event.pop("kind"), take_time(event, "timestamp")
    is_agents = event.pop("source", None) == "agent"
    response = take_text(event, "llm_response_id")
    if (step := replies.get(response)) is None:
        step = talk.add(Step("model" if is_agents else "user", index=index, at=at))
        step.key = unique(peek_text(event, "id"), at)
        if response:
            replies[response], step.extra["llm_response_id"] = step, response
    if kind == "SystemPromptEvent":
        step.role = "system"
    message = inner(event, "llm_message")
    message.pop("role", None)
    for content in (event.pop("system_prompt", None), event.pop("thought", None)):
        talk.fill(step, content)
    talk.fill(step, message.pop("content", None))
    step.reasoning = take_text(message or event, "reasoning_content") or step.reasoning
    for block in objects((message or event).get("thinking_blocks")):
        if peek_text(block, "thinking") in step.reasoning:
            block.pop("thinking", None)
    if kind != "ActionEvent":
        merge(step.extra, event)
        return
    action = _action(event)
    action.at = at
    talk.call(step, action)
    if action.tool == "finish":
        step.text = joined([step.text, peek_text(action.arguments, "message")])


def _action(event: Json) -> Action:
    action = action_of(inner(event, "tool_call"))
    event.pop("tool_call", None)
    action.tool = take_text(event, "tool_name") or action.tool
    action.call_id = take_text(event, "tool_call_id") or action.call_id
    parsed = inner(event, "action")
    if not action.arguments:
        action.arguments = {name: value for name, value in parsed.items() if name != "kind"}
    if parsed:
        event["action"] = {n: v for n, v in parsed.items() if peek(action.arguments, n) != v}
    merge(action.extra, event)
    return action


def _add_result(talk: Conversation, event: Json, index: int, trace: Trace) -> None:
    seen = inner(event, "observation")
    body = next((name for name in ("content", "output", "message") if name in seen), "")
    content = seen.pop(body, None) or take_text(event, "error", "rejection_reason")
    code = take_int(seen, "exit_code")
    failed = event["kind"] != "ObservationEvent" or seen.get("error")
    event["is_error"] = True if failed else seen.pop("is_error", None)
    trace.workspace = trace.workspace or peek_text(seen, "metadata", "working_dir")
    call_id, at = take_text(event, "tool_call_id"), take_time(event, "timestamp")
    is_error = event.pop("is_error")
    left = {"is_error": is_error, "name": take_text(event, "tool_name"), "result": rest(event)}
    action = talk.answer(call_id, text_of(content, left), left, index, at)
    if action and code is not None:
        action.exit_code = None if code == -1 else code  # -1: it is still running.


def _charge(trace: Trace, replies: dict[str, Step], meters: list[Json]) -> None:
    """Usage is kept apart from the events, by response or only as a total."""
    for meter in meters:
        costs = objects(meter.get("costs"))
        usages = objects(meter.get("token_usages"))
        for number, usage in enumerate(usages):
            if step := replies.get(peek_text(usage, "response_id")):
                step.model = peek_text(usage, "model") or None
                step.cost = take_cost(costs[number], "cost") if len(costs) == len(usages) else None
                take_usage(step, usage)
    for meter in meters[:1]:
        for step in replies.values():
            step.model = step.model or peek_text(meter, "model_name") or None
        total = inner(meter, "accumulated_token_usage")
        tokens = total.get("prompt_tokens"), total.get("completion_tokens")
        charge_totals(trace, *tokens, meter.get("accumulated_cost"))
