"""A tool: a function, with a schema taken from its signature."""

import asyncio
import inspect
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar, get_type_hints

from pydantic import ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json

from woodox.errors import Refused, UsageError

P = ParamSpec("P")
R = TypeVar("R")


class Output(NamedTuple):
    text: str
    exit_code: int = 0


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Tool(Generic[P, R]):
    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self.name = getattr(function, "__name__", "")
        if not re.fullmatch(r"[A-Za-z0-9_]{1,64}", self.name):
            raise UsageError(
                f"'{self.name}' cannot name a tool. Use a function with an ASCII name."
            )
        try:
            self._arguments = create_model(
                self.name, __config__=ConfigDict(extra="forbid"), **_fields(function)
            )
            parameters = self._arguments.model_json_schema(schema_generator=_Untitled)
        except (PydanticUserError, NameError) as error:
            raise UsageError(
                f"The parameters of {self.name} have no JSON schema. Use JSON types or pydantic "
                f"models. ({str(error).splitlines()[0]})"
            ) from error
        del parameters["title"]
        self.schema = {
            "name": self.name,
            "description": inspect.getdoc(function) or "",
            "parameters": parameters,
        }

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._function(*args, **kwargs)

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        try:
            valid = self._arguments.model_validate(arguments)
        except ValidationError as error:
            problems = "; ".join(
                f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
                for problem in error.errors()[:5]
            )
            raise Refused("schema", f"Bad arguments for {self.name}. {problems}.") from None
        fields = self._arguments.model_fields
        return {str(fields[name].alias): value for name, value in valid}

    def invoke(self, arguments: dict[str, Any]) -> Output:
        function: Callable[..., Any] = self._function
        value = function(**arguments)
        if inspect.iscoroutine(value):
            # A thread of its own, as the caller's may already run an event loop.
            with ThreadPoolExecutor(1) as thread:
                value = thread.submit(asyncio.run, value).result()
        if isinstance(value, Output):
            return value
        if isinstance(value, bytes):
            return Output(value.decode(errors="replace"))
        return Output(value if isinstance(value, str) else to_json(value, fallback=str).decode())


def _fields(function: Callable[..., Any]) -> dict[str, Any]:
    hints = get_type_hints(function, include_extras=True)
    fields = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise UsageError(f"A tool takes named parameters only. Change `{parameter}`.")
        default = ... if parameter.default is parameter.empty else parameter.default
        # Aliased, so that a parameter may be called `schema` or `json`.
        fields[f"argument_{name}"] = (hints.get(name, Any), Field(default, alias=name))
    return fields


def tool(function: Callable[P, R]) -> Tool[P, R]:
    """Offer a function to the agent. Its signature is the schema, its docstring the description.

    It runs in your process, outside the sandbox, and may be `async`.
    """
    return Tool(function)
