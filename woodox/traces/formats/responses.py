"""The items of OpenAI's Responses API, in which one reply is a run of several items."""

from datetime import datetime

from woodox.traces.formats.conversation import Conversation, action_of, text_of
from woodox.traces.formats.fields import (
    Json,
    decoded,
    inner,
    joined,
    keep,
    merge,
    peek_text,
    rest,
    take_int,
    take_text,
)
from woodox.traces.trace import Action, Step


def is_written_by_model(item: Json) -> bool:
    kind = peek_text(item, "type")
    if kind == "message":
        return item.get("role") == "assistant"
    return kind == "reasoning" or kind.endswith("_call")


def is_output(item: Json) -> bool:
    return peek_text(item, "type").endswith(("_call_output", "tool_search_output"))


def add_item(talk: Conversation, step: Step, item: Json, at: datetime | None = None) -> None:
    kind = peek_text(item, "type")
    if kind.endswith("_call"):
        if "action" in item and "arguments" not in item:
            item["arguments"] = item.pop("action")
        action = action_of(item)
        action.at = at
        if "output" in action.extra:  # The provider ran the tool itself.
            action.result = text_of(action.extra.pop("output"), action.extra)
        talk.call(step, action)
        return
    if kind == "reasoning":
        thoughts = [text_of(item.pop(name, None), step.extra) for name in ("summary", "content")]
        step.reasoning = joined([step.reasoning, *thoughts])
    elif kind == "message":
        item.pop("role", None)
        talk.fill(step, item.pop("content", None), at)
    if len(left := rest(item)) > 1:
        keep(step.extra, "items", left)


def add_output(
    talk: Conversation, item: Json, index: int, at: datetime | None = None
) -> Action | None:
    del item["type"]
    output, exit_code = item.pop("output", None), None
    # Codex wraps a command's output in JSON, with its exit code.
    wrapped = decoded(output) if type(output) is str and output.startswith('{"output"') else output
    if type(wrapped) is dict and ("metadata" in wrapped or "success" in wrapped):
        exit_code = take_int(inner(wrapped, "metadata"), "exit_code")
        item["is_error"] = True if wrapped.get("success") is False else None
        output = take_text(wrapped, "output", "content")
        merge(item, wrapped)
    action = talk.answer(take_text(item, "call_id"), output, item, index, at)
    if action and exit_code is not None:
        action.exit_code = exit_code
    return action
