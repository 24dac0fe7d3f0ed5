"""Message lists: OpenAI's chat messages and Responses items, and Anthropic's messages."""

from collections.abc import Iterable
from typing import Any, Literal

from woodox.traces.formats import responses
from woodox.traces.formats.conversation import Conversation, action_of, is_result
from woodox.traces.formats.fields import (
    Json,
    inner,
    keep,
    merge,
    peek_text,
    rest,
    take_cost,
    take_objects,
    take_text,
    take_time,
    take_usage,
)
from woodox.traces.formats.origin import Origin
from woodox.traces.reading.json_stream import Record
from woodox.traces.trace import Action, Step, Trace

ROLES: dict[str, Literal["model", "user", "system", "tool"]] = {
    **dict.fromkeys(("assistant", "ai", "model", "gpt", "agent"), "model"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("system", "developer", "exit"), "system"),
    **dict.fromkeys(("tool", "function", "ipython", "observation"), "tool"),
}
_PLAIN_ROLES = ("user", "assistant", "system")
_BODIES = ("content", "text", "value", "parts")


def role_of(message: Any) -> str:
    return peek_text(message, "role") or peek_text(message, "from") or peek_text(message, "type")


def is_message(record: Json) -> bool:
    if responses.is_output(record) or record.get("type") == "function_call":
        return "call_id" in record
    if "role" in record and "content" in record:
        return type(record["role"]) is str
    has_body = "tool_calls" in record or any(name in record for name in _BODIES)
    return has_body and role_of(record).lower() in ROLES


def read_messages(records: Iterable[Record], origin: Origin) -> Trace:
    talk = Conversation()
    trace = Trace("messages", "", talk.steps)
    reply: Step | None = None
    for index, (line, message) in enumerate(records):
        if type(message) is not dict:
            origin.unknown(line, None)
            keep(trace.extra, "records", message)
            continue
        role, content = message.get("role"), message.get("content")
        if len(message) == 2 and role in _PLAIN_ROLES and type(content) is str:
            talk.add(Step(ROLES[role], content, index))  # Most messages are just this.
            reply = None
            continue
        if "type" in message and responses.is_written_by_model(message) and "model" not in message:
            reply = reply or talk.add(Step("model", index=index))
            responses.add_item(talk, reply, message)
            continue
        reply = None
        if "type" in message and responses.is_output(message):
            responses.add_output(talk, message, index)
        elif message.get("object") == "response":
            _add_response(talk, message, index)
        elif role_of(message).lower() in ROLES:
            add_message(talk, message, index)
        else:
            origin.unknown(line, role_of(message))
            keep(trace.extra, "records", message)
    return trace


def add_message(talk: Conversation, message: Json, index: int) -> Step | Action | None:
    """Returns what the message became: a step, or the result of a call."""
    spelled = take_text(message, "role", "from", "type")
    role = ROLES.get(spelled.lower(), "user")
    if (content := message.pop("content", None)) is None:
        content = next((message.pop(name) for name in _BODIES if name in message), None)
    at = take_time(message, "timestamp", "created_at")
    is_wrapped = type(content) is list and any(map(is_result, content))
    if role == "tool" and not is_wrapped:
        return talk.answer(take_text(message, "tool_call_id"), content, message, index, at)
    step = Step(role, index=index, agent=take_text(message, "name", "agent") or None, at=at)
    if role == "model":
        talk.add(step)
    answered = talk.fill(step, content, at)
    calls = take_objects(message, "tool_calls") if "tool_calls" in message else []
    if inner(message, "function_call"):
        calls.append(message.pop("function_call"))
    for call in calls:
        talk.call(step, action_of(call))
    if role == "model" and message:
        _take_reply(step, message)
    if spelled in ("developer", "exit"):
        message["role"] = spelled
    if answered and role != "model" and not (step.text or step.extra or step.actions):
        merge(answered[0].extra, message)
        return answered[0]
    merge(step.extra, message)
    return step if role == "model" else talk.add(step)


def _take_reply(step: Step, message: Json) -> None:
    step.model = take_text(message, "model") or None
    step.reasoning = take_text(message, "reasoning_content", "reasoning") or step.reasoning
    step.cost = take_cost(message, "cost")
    take_usage(step, inner(message, "usage") or inner(message, "usage_metadata"))


def _add_response(talk: Conversation, response: Json, index: int) -> None:
    step = talk.add(Step("model", index=index, at=take_time(response, "created_at")))
    _take_reply(step, response)
    for item in take_objects(response, "output"):
        responses.add_item(talk, step, item)
    merge(step.extra, rest(response))
