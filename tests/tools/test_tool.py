"""`@tool`: from a signature to a schema, and from JSON to a call."""

import asyncio
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from woodox import UsageError, tool
from woodox.errors import Refused

if TYPE_CHECKING:
    from decimal import Decimal


class Address(BaseModel):
    city: str


def call(function, **arguments):
    return function.invoke(function.validate(arguments)).text


def test_the_schema_comes_from_the_signature():
    @tool
    def lookup(
        order_id: Annotated[str, Field(description="As printed")],
        state: Literal["open", "sent"] = "open",
        *,
        limit: int = Field(5, ge=1),
    ) -> "Decimal":
        """Return an order's state."""
        return f"{order_id} {state} {limit}"

    assert lookup.schema == {
        "name": "lookup",
        "description": "Return an order's state.",
        "parameters": {
            "type": "object",
            "additionalProperties": False,
            "required": ["order_id"],
            "properties": {
                "order_id": {"type": "string", "description": "As printed"},
                "state": {"type": "string", "enum": ["open", "sent"], "default": "open"},
                "limit": {"type": "integer", "minimum": 1, "default": 5},
            },
        },
    }
    assert call(lookup, order_id=17) == "17 open 5"
    with pytest.raises(Refused, match="limit: Input should be greater"):
        call(lookup, order_id="a", limit=0)


def test_arguments_arrive_as_their_types():
    @tool
    def send(to: "Address", on: date, schema, json=None, _note: str = ""):
        return {"city": to.city, "year": on.year, "rest": [schema, json, _note]}

    text = call(send, to={"city": "成都"}, on="2030-01-02", schema=1, _note="x")
    assert text == '{"city":"成都","year":2030,"rest":[1,null,"x"]}'


def test_a_tool_is_still_the_function():
    @tool
    def double(number: int):
        """Twice as much."""
        return number * 2

    assert (double(2), double.__name__, double.__doc__) == (4, "double", "Twice as much.")
    assert call(tool(double), number="3") == "6"


def test_a_bound_method_is_a_tool():
    class Shop:
        def price(self, to: "Address"):
            return to.city.encode() + b"\xff"

    assert call(tool(Shop().price), to={"city": "Wu"}) == "Wu\ufffd"
    with pytest.raises(UsageError, match="needs its object"):
        tool(Shop.price)


def test_an_async_tool_runs_even_inside_an_event_loop():
    @tool
    async def later():
        await asyncio.sleep(0)
        return "done"

    async def main():
        return call(later)

    assert call(later) == asyncio.run(main()) == "done"


def starred(*names): ...
def opaque(lock: asyncio.Lock): ...
def unknown(amount: "Decimal"): ...


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda: None, "cannot name a tool"),
        (starred, "named parameters only"),
        (opaque, "no JSON schema"),
        (unknown, "no JSON schema"),
    ],
)
def test_a_function_that_cannot_be_a_tool_says_why(function, reason):
    with pytest.raises(UsageError, match=reason):
        tool(function)
