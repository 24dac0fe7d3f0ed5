"""What a span's attributes say of a model call or a tool call."""

from typing import Any

from woodox.traces.formats.conversation import text_of
from woodox.traces.formats.exit_codes import exit_code_in
from woodox.traces.formats.fields import (
    Json,
    decoded,
    merge,
    peek,
    peek_text,
    take_cost,
    take_int,
    take_text,
)
from woodox.traces.formats.spans import Span
from woodox.traces.trace import Action, Step

_KINDS = {
    **dict.fromkeys(("llm", "chat", "generate_content", "call_llm", "text_completion"), "model"),
    **dict.fromkeys(("completion", "openai.chat", "anthropic.chat"), "model"),
    **dict.fromkeys(("tool", "execute_tool", "ai.toolcall"), "tool"),
    **dict.fromkeys(("agent", "invoke_agent"), "agent"),
}
_KIND_NAMES = (
    *("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind"),
    "llm.request.type",
)
_MODELS = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model")
_INPUT = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_OUTPUT = (
    *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    "llm.token_count.completion",
)
_COSTS = (
    "gen_ai.usage.cost",
    "llm.cost.total",
    "operation.cost",
    "gen_ai.cost.total_cost",
    "woodox.cost",
)
_TOOLS = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_CALL_IDS = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args"),
    *("tool_arguments", "ai.toolCall.args", "input.value", "traceloop.entity.input"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "gen_ai.output", "gcp.vertex.agent.tool_response"),
    *("tool_response", "ai.toolCall.result", "output.value", "traceloop.entity.output"),
)


def kind_of(span: Span) -> str:
    """`model`, `tool`, `agent`, or nothing."""
    given = [peek_text(span.attributes, name) for name in _KIND_NAMES]
    for name in (*given, peek_text(span.left, "span_kind")):
        if kind := _KINDS.get(name.lower()):
            return kind
    if span.name.endswith((".doGenerate", ".doStream")):
        return "model"
    first = span.name.partition(" ")[0].lower()
    is_telling = "_" in first or "." in first or (first == "chat" and _MODELS[2] in span.attributes)
    return _KINDS.get(first, "") if is_telling else ""


def reply_of(layers: list[Span]) -> Step:
    """Every layer around a call may count its tokens. The first that does is believed."""
    step = Step("model", at=layers[-1].at, ended_at=layers[-1].ended_at)
    for attributes in (layer.attributes for layer in layers):
        step.model = step.model or take_text(attributes, *_MODELS) or None
        read, written = take_int(attributes, *_INPUT), take_int(attributes, *_OUTPUT)
        step.input_tokens = step.input_tokens or read or step.input_tokens
        step.output_tokens = step.output_tokens or written or step.output_tokens
        step.cost = step.cost or _take_cost(attributes)
    return step


def _take_cost(attributes: Json) -> float | None:
    if (total := take_cost(attributes, *_COSTS)) is not None:
        return total
    parts = [take_cost(attributes, f"gen_ai.usage.{side}_cost") for side in ("input", "output")]
    return sum(filter(None, parts)) or None


def tool_call_of(span: Span) -> Action:
    attributes = span.attributes
    tool = take_text(attributes, *_TOOLS) or span.name.removeprefix("execute_tool ") or "unknown"
    arguments = decoded(_take(span, _ARGUMENTS, "gen_ai.tool.message", "content"))
    if peek(arguments, "args") == [] and type(peek(arguments, "kwargs")) is dict:
        arguments = arguments["kwargs"]
    action = Action(tool, arguments or {}, at=span.at, ended_at=span.ended_at)
    action.call_id = take_text(attributes, *_CALL_IDS) or None
    result = _take(span, _RESULTS, "gen_ai.choice", "message")
    if result is None and span.failed:
        status = span.left.get("status")
        result = peek_text(status, "message") or peek_text(status, "description") or None
    if result is not None:
        action.result = text_of(result, action.extra)
    code = take_int(attributes, "process.exit.code", "process.exit_code")
    code = exit_code_in(action.result or "") if code is None else code
    action.exit_code = (
        (code or 1) if span.failed else 0 if code is None and span.failed is False else code
    )
    merge(action.extra, span.rest())
    return action


def _take(span: Span, names: tuple[str, ...], event_name: str, field: str) -> Any:
    for name in names:
        if name in span.attributes:
            return span.attributes.pop(name)
    events = (event["attributes"] for event in span.events if event["name"] == event_name)
    attributes: dict[str, Any] = next(events, {})
    return attributes.pop(field, None)
