"""What a server sends, as the definitions and the text that an agent gets."""

import json
from collections.abc import Mapping
from typing import Any

from jsonschema import SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from mcp import types
from referencing import Registry

from woodox.errors import Refused
from woodox.text import clip, inert, one_line
from woodox.tools.signed import Definition
from woodox.tools.tool import Output

_LONGEST_DESCRIPTION = 8000
_LARGEST_SCHEMA = 32_000


def definition_of(tool: types.Tool) -> Definition:
    return {
        "description": inert(clip(tool.description or "", _LONGEST_DESCRIPTION)),
        # Some endpoints refuse a schema that lacks either.
        "parameters": {"type": "object", "properties": {}, **tool.input_schema},
    }


def is_usable(definition: Definition) -> bool:
    """An endpoint refuses the whole request for one bad schema."""
    schema = definition["parameters"]
    try:
        validator_for(schema).check_schema(schema)
    except (SchemaError, RecursionError, TypeError, AttributeError):
        return False
    return schema["type"] == "object" and len(json.dumps(schema)) <= _LARGEST_SCHEMA


def demand_valid(name: str, arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> None:
    # With a registry of its own, a `$ref` to a URL is never fetched.
    errors = validator_for(schema)(schema, registry=Registry()).iter_errors(arguments)
    if problem := best_match(errors):
        place = "".join(f"{step}: " for step in problem.absolute_path)
        raise Refused("schema", f"Bad arguments for {name}. {place}{clip(problem.message, 600)}.")


def output_of(result: types.CallToolResult) -> Output:
    parts = [_in_words(block) for block in result.content]
    has_text = any(isinstance(block, types.TextContent) for block in result.content)
    if (data := result.structured_content) is not None and not (has_text and _holds(parts, data)):
        parts.append(json.dumps(data, ensure_ascii=False))
    text = "\n".join(parts) or "[no content]"
    return Output(f"Error: {text}", 1) if result.is_error else Output(text)


def _holds(parts: list[str], data: Any) -> bool:
    """Whether the text already says each value of the structured result, as it mostly does."""
    text, values = "\n".join(parts), [data]
    if len(text) > _LARGEST_SCHEMA * 8:
        return True
    while values:
        if isinstance(value := values.pop(), dict | list):
            values += value.values() if isinstance(value, dict) else value
        elif str(value) not in text and json.dumps(value).strip('"') not in text:
            return False
    return True


def _in_words(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"[resource {resource.uri}]\n{resource.text}"
        case types.EmbeddedResource(resource=types.BlobResourceContents() as binary):
            return _not_shown(f"resource {binary.uri}", binary.mime_type, binary.blob)
        case types.ImageContent() | types.AudioContent():
            return _not_shown(block.type, block.mime_type, block.data)
        case types.ResourceLink():
            return f"[link to {block.name}: {block.uri}] {block.description or ''}".strip()
    return f"[{block.type}, not shown]"


def _not_shown(what: str, kind: str | None, encoded: str) -> str:
    size = len(encoded.rstrip("=")) * 3 // 4
    return f"[{what}: {one_line(kind or 'binary')}, {size:,} bytes, not shown]"
