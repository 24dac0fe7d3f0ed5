"""Reading a graph's state, which may be a dict, a dataclass or a pydantic model."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolMessage,
    convert_to_messages,
)
from langgraph.types import Command
from pydantic_core import to_json

MESSAGES = "messages"
_GOAL_KEYS = ("goal", "task", "question", "input", "query")


def value_of(state: Any, key: str) -> Any:
    return state.get(key) if isinstance(state, Mapping) else getattr(state, key, None)


def messages_in(value: Any) -> list[BaseMessage]:
    if value is not None:
        with suppress(ValueError, TypeError, KeyError, NotImplementedError):
            return convert_to_messages(value if isinstance(value, list) else [value])
    return []


def goal_in(inputs: Any) -> str:
    asked = (m.text for m in messages_in(value_of(inputs, MESSAGES)) if isinstance(m, HumanMessage))
    named = (value_of(inputs, key) for key in _GOAL_KEYS)
    texts = [*named, *reversed(list(asked)), as_text(inputs)]
    return next((text.strip() for text in texts if isinstance(text, str) and text.strip()), "")


def answer_in(state: Any, key: str) -> str:
    """The value under `key` or, if that holds messages, the model's last."""
    value = value_of(state, key)
    if key == MESSAGES or (
        isinstance(value, list) and value and isinstance(value[-1], BaseMessage)
    ):
        replies = [message for message in messages_in(value) if isinstance(message, AIMessage)]
        return str(replies[-1].text) if replies else ""
    return as_text(value)


def result_in(output: Any) -> Any:
    """A tool that steers the graph returns its own message within a command."""
    said = messages_in(value_of(output.update, MESSAGES)) if isinstance(output, Command) else []
    return next((each for each in reversed(said) if isinstance(each, ToolMessage)), output)


def as_text(value: Any) -> str:
    if isinstance(value, BaseMessage):
        return str(value.text)
    if isinstance(value, str | None):
        return value or ""
    try:
        return to_json(value, fallback=str).decode()
    except ValueError:  # Stray bytes, or a cycle.
        return repr(value)
