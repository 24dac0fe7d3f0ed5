"""What a member is about to assert."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from woodox.errors import UsageError
from woodox.ontology.nodes import Text

AssertionType = Literal["fact", "action", "communication"]
Mask = Callable[[str], str]


def _from_json(value: Any) -> Any:
    if not (isinstance(value, str) and value.lstrip().startswith(("{", "["))):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from None


def _from_json_or_text(value: Any) -> Any:
    try:
        return _from_json(value)
    except ValueError:
        return value


def _from_name_or_json(value: Any) -> Any:
    call = _from_json(value)
    if isinstance(call, str):
        return {"name": call.strip()}
    # Chat Completions wraps a call in `function`.
    is_wrapped = isinstance(call, dict) and isinstance(call.get("function"), dict)
    return call | call["function"] if is_wrapped else call


class ToolCall(BaseModel, frozen=True):
    name: Text = Field(
        min_length=1, max_length=200, validation_alias=AliasChoices("name", "tool", "tool_name")
    )
    arguments: Annotated[Any, BeforeValidator(_from_json_or_text)] = Field(
        default=None, validation_alias=AliasChoices("arguments", "args", "params", "input")
    )
    result: Any = Field(default=None, validation_alias=AliasChoices("result", "output"))
    error: Any = None
    success: bool = True
    exit_code: int | None = None

    @property
    def failed(self) -> bool:
        return bool(self.error or self.exit_code or not self.success)

    def lines(self) -> Iterator[str]:
        """The call in words, so that checks can read it as they do the content."""
        yield re.sub(r"[_.]", " ", self.name)
        pending = [("", self.arguments)]
        while pending:
            key, value = pending.pop()
            if isinstance(value, dict):
                pending += value.items()
            elif isinstance(value, list) and all(isinstance(word, str) for word in value):
                yield f"{key}: {(', ' if key.startswith('source') else ' ').join(value)}"
            elif isinstance(value, list):
                pending += [(key, item) for item in value]
            elif value is not None:
                yield f"{key}: {value}" if key else str(value)


class Request(BaseModel, frozen=True, extra="forbid"):
    member_id: Text
    assertion_type: AssertionType
    content: Text
    tool_call: Annotated[ToolCall | None, BeforeValidator(_from_name_or_json)] = None

    def masked(self, mask: Mask) -> Self:
        if call := self.tool_call:
            # Of a call, only what a check reads can reach the log.
            _, *arguments = call.lines()
            call = call.model_copy(update={"arguments": mask("\n".join(arguments)) or None})
        return self.model_copy(update={"content": mask(self.content), "tool_call": call})


def read_request(fields: Mapping[str, Any]) -> Request:
    try:
        return Request.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ")
        remedy = (
            'Give the name of a tool, or JSON such as {"name": "search", "arguments": {}}.'
            if place.startswith("tool_call")
            else "Give a member, a type (fact, action or communication) and the content."
        )
        raise UsageError(f"The assertion is wrong at `{place}`: {cause}. {remedy}") from None
