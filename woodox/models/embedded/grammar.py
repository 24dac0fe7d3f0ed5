"""What the decoder may say in answer to a request, as an llguidance grammar."""

import json

from llguidance import LLMatcher

from woodox.models.protocol import Request, Schema

# Free white space lets a small model pad for ever.
_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
# A keyword that llguidance lacks (a `Path` or a `set` has one) is left to whoever validates.
_OPTIONS = {**_COMPACT, "lenient": True, "coerce_one_of": True}


def grammar_for(request: Request) -> str | None:
    if request.schema:
        return LLMatcher.grammar_from_json_schema({**request.schema, "x-guidance": _OPTIONS})
    if request.pattern:
        return LLMatcher.grammar_from_regex(request.pattern)
    if not request.tools:
        return None
    rules = [
        "start: call" if request.must_call else "start: call | ANSWER",
        r"ANSWER: /[^<\s](.|\n)*/",
        f'call: "<tool_call>" ({" | ".join(f"tool{n}" for n in range(len(request.tools)))}) '
        '"}</tool_call>"',
        *(f"tool{n}: {_call_rule(tool)}" for n, tool in enumerate(request.tools)),
    ]
    return LLMatcher.grammar_from_lark("\n".join(rules))


def _call_rule(tool: Schema) -> str:
    opening = json.dumps(f'{{"name": "{tool["name"]}", "arguments": ')
    return f"{opening} %json {json.dumps({**tool['parameters'], 'x-guidance': _OPTIONS})}"
