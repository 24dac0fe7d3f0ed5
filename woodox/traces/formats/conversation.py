"""Building steps from messages and their content blocks, and joining each result to its call."""

from datetime import datetime
from typing import Any

from pydantic_core import to_json

from woodox.traces.formats.exit_codes import exit_code_in
from woodox.traces.formats.fields import (
    Json,
    decoded,
    inner,
    joined,
    keep,
    merge,
    peek_text,
    rest,
    take_text,
)
from woodox.traces.trace import Action, Extra, Step

_TEXTS = {"text", "input_text", "output_text", "summary_text", "reasoning_text", ""}
_THOUGHTS = {"thinking", "reasoning"}
_CALLS = {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "tool-call"}
_RESULTS = ("tool_result", "tool-result", "tool_call_response")


def as_text(value: Any) -> str:
    return value if type(value) is str else "" if value is None else to_json(value).decode()


def text_of(content: Any, extra: Extra) -> str:
    """The text of a string or of content blocks. Other blocks, such as images, go to `extra`."""
    if type(content) is not list or not all(
        type(block) is dict and (peek_text(block, "type") or "text" in block) for block in content
    ):
        return as_text(content)
    if content and not any(map(_is_content, content)):
        return as_text(content)  # A tool's own data, which happens to have a `type`.
    return joined([_take_words(block, extra) for block in content])


def _is_content(block: Json) -> bool:
    kind = peek_text(block, "type")
    return kind in _TEXTS or "image" in kind or kind in ("document", "tool_reference")


def _take_words(block: Json, extra: Extra) -> str:
    is_text = peek_text(block, "type") in _TEXTS
    words = take_text(block, "text", "content") if is_text else ""
    is_spent = is_text and len(block) == ("type" in block)
    if not is_spent and (not is_text or rest(block).keys() - {"type"}):
        keep(extra, "content", rest(block))
    return words


def is_result(block: Any) -> bool:
    return peek_text(block, "type").endswith(_RESULTS)


def action_of(call: Json) -> Action:
    """From a tool call as OpenAI, Anthropic, LangChain or ATIF spells it."""
    named = inner(call, "function") or inner(call, "custom") or call
    tool = take_text(named, "name", "function_name", "toolName") or take_text(call, "function")
    given = "arguments" if "arguments" in named else "input" if "input" in named else "args"
    arguments = decoded(named.pop(given, None))
    call_id = take_text(call, "call_id", "tool_call_id", "toolCallId", "id")
    if call.get("type") in ("function", "tool_use", "function_call", "tool_call"):
        del call["type"]
    tool = tool or take_text(call, "type").removesuffix("_call") or "unknown"
    arguments = {} if arguments in (None, "") else arguments
    return Action(tool, arguments, call_id=call_id or None, extra=rest(call))


class Conversation:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._waiting: dict[str | None, tuple[Step, list[Action]]] = {}

    def add(self, step: Step) -> Step:
        self.steps.append(step)
        return step

    def call(self, step: Step, action: Action) -> Action:
        """An id that is used again belongs to the latest step that used it."""
        step.actions.append(action)
        action.at = action.at or step.at
        owner, calls = self._waiting.get(action.call_id, (None, []))
        self._waiting[action.call_id] = step, [*calls, action] if owner is step else [action]
        return action

    def waiting(self, call_id: str | None) -> Action | None:
        """The call that a result answers. With no id, that is the last step's first open one."""
        if call_id and call_id in self._waiting:
            calls = self._waiting[call_id][1]
        elif call_id:
            calls = self._waiting.get(None, (None, []))[1]
        else:
            calls = self.steps[-1].actions if self.steps else []
        return next((call for call in calls if call.result is None), None)

    def answer(
        self, call_id: str, content: Any, left: Json, index: int, at: datetime | None = None
    ) -> Action | None:
        """Give a call its result. One that no call asked for becomes a step with no action."""
        if (action := self.waiting(call_id)) is None:
            step = self.add(Step("tool", index=index, at=at, extra=rest(left)))
            step.text = text_of(content, step.extra)
            merge(step.extra, {"call_id": call_id})
            return None
        action.result, action.ended_at = text_of(content, action.extra), at
        action.exit_code = exit_code_in(action.result)
        if type(left.get("is_error")) is bool:
            action.exit_code = (action.exit_code or 1) if left.pop("is_error") else 0
        elif left.get("status") == "error":
            action.exit_code = action.exit_code or 1
        if left.get("name") == action.tool:
            del left["name"]
        merge(action.extra, left)
        return action

    def fill(self, step: Step, content: Any, at: datetime | None = None) -> list[Action]:
        """Add a message's content to its step. Returns the calls that the content answered."""
        if content is None or (type(content) is str and not step.text):
            step.text = content or step.text
            return []
        texts, answered = [step.text], []
        for block in content if type(content) is list else [content]:
            if type(block) is not dict:
                texts.append(as_text(block))
            elif (kind := peek_text(block, "type")) in _CALLS:
                action = action_of(block)
                action.at = at
                self.call(step, action)
            elif kind.endswith(_RESULTS):
                del block["type"]
                call_id = take_text(block, "tool_use_id", "toolCallId", "id")
                given = next((n for n in ("content", "response", "result") if n in block), "output")
                if done := self.answer(call_id, block.pop(given, None), block, step.index, at):
                    answered.append(done)
            elif kind in _THOUGHTS:
                thought = take_text(block, "thinking", "text", "content", "reasoning")
                step.reasoning = joined([step.reasoning, thought])
                if len(left := rest(block)) > 1:
                    keep(step.extra, "content", left)
            else:
                texts.append(_take_words(block, step.extra))
        step.text = joined(texts)
        return answered
