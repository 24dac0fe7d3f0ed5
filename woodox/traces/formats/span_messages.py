"""The messages of a model call's span, in each convention, made into a message list."""

from typing import Any

from woodox.traces.formats.fields import Json, decoded, inner, objects, peek, peek_text
from woodox.traces.formats.spans import Span

_PROMPT_EVENTS = {
    f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")
}
_WRAPPERS = {"message", "message_content", "tool_call"}


def take_prompt(span: Span) -> list[Json]:
    attributes = _with_events(span)
    system = attributes.pop("gen_ai.system_instructions", None)
    messages = (
        _take_listed(attributes, "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages")
        or _take_flattened(attributes, "llm.input_messages")
        or _take_flattened(attributes, "gen_ai.prompt")
        or _take_events(span, _PROMPT_EVENTS)
    )
    if not messages and (request := decoded(attributes.get("gcp.vertex.agent.llm_request"))):
        messages = [_from_gemini(content) for content in objects(peek(request, "contents"))]
    return [{"role": "system", "content": decoded(system)}, *messages] if system else messages


def take_reply(span: Span) -> list[Json]:
    attributes = _with_events(span)
    messages = (
        _take_listed(attributes, "gen_ai.output.messages", "gen_ai.completion")
        or _take_flattened(attributes, "llm.output_messages")
        or _take_flattened(attributes, "gen_ai.completion")
        or _take_events(span, {"gen_ai.choice": "assistant"})
    )
    if messages:
        return messages
    if content := peek(decoded(attributes.get("gcp.vertex.agent.llm_response")), "content"):
        return [_from_gemini(content)]
    for name in ("gen_ai.output", "gen_ai.completion", "ai.response.text", "output.value"):
        if name in attributes:
            calls = [c for c in objects(decoded(attributes[name])) if "tool.name" in c]
            if not calls:
                return [{"content": attributes.pop(name)}]
    return []


def _with_events(span: Span) -> Json:
    """Some libraries put a call's messages on an event, under the names of the attributes."""
    for event in span.events:
        if event["name"].startswith(("gen_ai.client.inference", "gen_ai.content.")):
            span.attributes = event.pop("attributes", {}) | span.attributes
    return span.attributes


def _take_listed(attributes: Json, *names: str) -> list[Json]:
    for name in names:
        messages = objects(decoded(attributes.get(name)))
        if messages and all("role" in message for message in messages):
            del attributes[name]
            return messages
    return []


def _take_flattened(attributes: Json, prefix: str) -> list[Json]:
    """From names such as `llm.input_messages.0.message.tool_calls.0.tool_call.id`."""
    tree: Json = {}
    for name in [name for name in attributes if name.startswith(prefix)]:
        if name == prefix and objects(attributes[name]):  # Phoenix keeps the list whole.
            return [_unwrapped(message) for message in objects(attributes.pop(name))]
        if name[len(prefix) :].startswith(".") and name[len(prefix) + 1 :][:1].isdecimal():
            _place(tree, name[len(prefix) + 1 :], attributes.pop(name))
    return objects(_listed(tree))


def _place(tree: Json, name: str, value: Any) -> None:
    *path, last = [part for part in name.split(".", 12) if part not in _WRAPPERS] or [name]
    for part in path:
        if type(tree.get(part)) is not dict:
            tree[part] = {}
        tree = tree[part]
    tree[last] = value


def _unwrapped(value: Any) -> Any:
    if type(value) is list:
        return [_unwrapped(item) for item in value]
    if type(value) is not dict:
        return value
    tree: Json = {}
    for name, held in value.items():
        if name in _WRAPPERS and type(held) is dict:
            tree |= _unwrapped(held)
        else:
            _place(tree, name, _unwrapped(held))
    return tree


def _listed(tree: Any) -> Any:
    if type(tree) is not dict:
        return tree
    if all(name.isdecimal() for name in tree):
        return [_listed(tree[name]) for name in sorted(tree, key=lambda name: (len(name), name))]
    return {name: _listed(value) for name, value in tree.items()}


def _take_events(span: Span, roles: dict[str, str]) -> list[Json]:
    messages = []
    for event in [event for event in span.events if event["name"] in roles]:
        span.events.remove(event)
        body = event.get("attributes", {})
        said = decoded(body.pop("message", None) or body.pop("content", None))
        said = said or body.pop("message.content", None)
        message = said if type(said) is dict else {"content": said}
        messages.append({"role": roles[event["name"]], **body, **message})
    return messages


def _from_gemini(content: Any) -> Json:
    parts = [
        {"type": "tool_call", **inner(part, "function_call")} if "function_call" in part else part
        for part in objects(peek(content, "parts"))
    ]
    return {"role": peek_text(content, "role"), "content": parts}
