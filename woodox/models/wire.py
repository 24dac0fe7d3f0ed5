"""Putting a Chat Completions reply together, streamed or not, trusting no field to be there."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from woodox.models.protocol import Call, Reply
from woodox.models.repair import read_arguments
from woodox.text import one_line

_MAX_REPLY_BYTES = 64 * 1024 * 1024


class BrokenReply(Exception):
    """What came is not a whole reply. Another try may do better."""


@dataclass
class _PartialCall:
    id: str = ""
    name: str = ""
    arguments: Any = ""
    extras: dict[str, Any] = field(default_factory=dict)


class _Assembly:
    def __init__(self) -> None:
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[_PartialCall] = []
        self.by_index: dict[Any, _PartialCall] = {}
        self.usage: tuple[int, int] | None = None
        self.finish: str | None = None

    def add(self, chunk: dict[str, Any]) -> None:
        if error := chunk.get("error"):
            raise BrokenReply(f"it sent an error: {error_message(error)}")
        usage = chunk.get("usage") or {}
        if isinstance(tokens_in := usage.get("prompt_tokens"), int) and tokens_in > 0:
            self.usage = tokens_in, int(usage.get("completion_tokens") or 0)
        for choice in (chunk.get("choices") or [])[:1]:
            self.finish = choice.get("finish_reason") or self.finish
            part = choice.get("delta") or choice.get("message") or {}
            self.text.append(_text(part.get("content") or part.get("refusal")))
            self.reasoning.append(_text(part.get("reasoning_content") or part.get("reasoning")))
            legacy = [{"function": part["function_call"]}] if part.get("function_call") else []
            for fragment in part.get("tool_calls") or legacy:
                self._add_call(fragment, whole=not choice.get("delta"))

    def _add_call(self, fragment: dict[str, Any], *, whole: bool) -> None:
        function = fragment.get("function") or {}
        name, call_id = function.get("name") or "", str(fragment.get("id") or "")
        call = self.by_index.get(fragment.get("index"))
        # Some servers give every call the same index, or none.
        if call is None or whole or (name and call.name and _is_another(call, name, call_id)):
            call = self.by_index[fragment.get("index")] = _PartialCall()
            self.calls.append(call)
        call.id, call.name = call.id or call_id, call.name or str(name)
        if "extra_content" in fragment:
            call.extras["extra_content"] = fragment["extra_content"]
        if isinstance(arguments := function.get("arguments"), str):
            call.arguments += arguments
        elif arguments is not None:
            call.arguments = json.dumps(arguments)

    def reply(self) -> Reply:
        calls = [Call(c.name, read_arguments(c.arguments), c.id, c.extras) for c in self.calls]
        text, reasoning = "".join(self.text), "".join(self.reasoning)
        return Reply(text, calls, reasoning, self.usage, cut_short=self.finish == "length")


def _is_another(call: _PartialCall, name: str, call_id: str) -> bool:
    if name != call.name or (call_id and call_id != call.id):
        return True
    return call.arguments.rstrip().endswith("}") and isinstance(
        read_arguments(call.arguments), dict
    )


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def error_message(error: Any) -> str:
    while isinstance(error, dict) and (inner := error.get("message") or error.get("error")):
        error = inner
    return one_line(str(error), 300)


def read_reply(body: Iterable[bytes]) -> Reply:
    """Read server-sent events or one JSON document, whichever the body turns out to be."""
    assembly, document, streamed, done = _Assembly(), [], False, False
    try:
        for line in _lines(body):
            if not line.startswith("data:"):
                document.append(line)
                continue
            streamed, data = True, line.removeprefix("data:").strip()
            if done := data == "[DONE]":
                break
            if data:
                assembly.add(json.loads(data, strict=False))
        if not streamed:
            assembly.add(json.loads("\n".join(document), strict=False))
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
        raise BrokenReply("its reply is not Chat Completions JSON") from error
    if streamed and not done and not assembly.finish:
        raise BrokenReply("the stream broke off")
    return assembly.reply()


def _lines(body: Iterable[bytes]) -> Iterator[str]:
    # Split as bytes: `str.splitlines` would also split at U+2028 inside a JSON string.
    pending, total = bytearray(), 0
    for chunk in body:
        if (total := total + len(chunk)) > _MAX_REPLY_BYTES:
            raise BrokenReply("its reply is over 64 MB")
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield (pending + end).decode("utf-8-sig", "replace")
            pending.clear()
        pending += rest
    yield pending.decode("utf-8-sig", "replace")
