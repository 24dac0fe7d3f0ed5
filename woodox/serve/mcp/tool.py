"""What every tool is: its arguments, its docstring for the model, and the scope that it needs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from anyio import to_thread
from mcp import types
from pydantic import BaseModel, ValidationError
from pydantic.alias_generators import to_snake
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, NoDefault
from pydantic_core.core_schema import NullableSchema

from woodox.errors import UsageError
from woodox.serve.mcp.backing import Backing
from woodox.service.access.caller import Caller, Scope
from woodox.text import listed, one_line

Result = dict[str, Any]


@dataclass(frozen=True)
class Call:
    backing: Backing
    caller: Caller
    progress: Callable[[float, float | None, str | None], Awaitable[None]]


class Tool(BaseModel, extra="forbid", use_attribute_docstrings=True):
    """A subclass gives `work`, which may block, or else `run`."""

    scope: ClassVar[Scope]
    edits_files: ClassVar[bool] = False

    async def run(self, call: Call) -> Result:
        return await to_thread.run_sync(self.work, call, abandon_on_cancel=True)

    def work(self, call: Call) -> Result:
        raise NotImplementedError

    @classmethod
    def listing(cls) -> types.Tool:
        schema = cls.model_json_schema(schema_generator=_PlainSchema)
        return types.Tool(
            name=to_snake(cls.__name__),
            description=" ".join(schema.pop("description").split()),
            input_schema={key: value for key, value in schema.items() if key != "title"},
            annotations=types.ToolAnnotations(
                read_only_hint=cls.scope == "read",
                destructive_hint=cls.edits_files,
                open_world_hint=False,
            ),
        )

    @classmethod
    def read(cls, arguments: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            faults = [
                f"`{one_line('.'.join(map(str, fault['loc'])), 60)}`: {fault['msg']}"
                for fault in error.errors()
            ]
            raise UsageError(
                f"The arguments are wrong. {listed(faults)}. "
                f"This tool takes: {', '.join(cls.model_fields)}."
            ) from None


class _PlainSchema(GenerateJsonSchema):
    """Titles cost a model's tokens, and some providers refuse a union with null."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def get_default_value(self, schema: Any) -> Any:
        return NoDefault if schema.get("default") is None else schema["default"]
