"""Cutting a step that is too large for the room that is left."""

import json
from dataclasses import replace
from typing import Any

from woodox.memory.digest.chat import Message, as_messages, cost
from woodox.memory.digest.steps import Action, Note, Step
from woodox.memory.excerpt import excerpt
from woodox.text import BYTES_PER_TOKEN, clip

_SHORTEST = 40


def shrunk(step: Step, tokens: int) -> list[Message]:
    """The step within `tokens`, its longest parts cut first. Nothing, if no cut is enough."""
    limit = tokens * BYTES_PER_TOKEN
    while limit >= _SHORTEST:
        if cost(messages := as_messages(_cut(step, limit))) <= tokens:
            return messages
        limit = limit * 3 // 4
    return []


def _cut(step: Step, limit: int) -> Step:
    if isinstance(step, Note):
        return replace(step, text=excerpt(step.text, limit, step.iri))
    actions = [_cut_action(action, limit) for action in step.actions]
    return replace(step, text=clip(step.text, limit), actions=actions)


def _cut_action(action: Action, limit: int) -> Action:
    arguments = {name: _cut_value(value, limit) for name, value in action.arguments.items()}
    result = action.result
    if len(result) > limit:
        # It may be an excerpt already, so its line numbers would mislead.
        result = min(result, f"{clip(result, limit)}\n[Cut; recall {action.iri}]", key=len)
    return replace(action, arguments=arguments, result=result)


def _cut_value(value: Any, limit: int) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return value if len(text) <= limit else clip(text, limit)
