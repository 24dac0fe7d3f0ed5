"""One test on what the checks found."""

import json
import math
import operator
import re
import unicodedata
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from woodox.validator.rules.patterns import compile_pattern, search
from woodox.validator.signals import Signals

_STATE = "state."
_KINDS = {name: field.annotation for name, field in Signals.model_fields.items()} | {"hri": float}
_FIELDS = [name for name in _KINDS if name != "state"]
_ORDERINGS = {"gt": operator.gt, "lt": operator.lt, "ge": operator.ge, "le": operator.le}
_WORDS = {"number": "a number", "flag": "true or false", "text": "text in quotes"}


def rounded(number: float) -> float:
    """Without float error, so that a score that is on a threshold counts as on it."""
    return round(number, 9)


class Condition(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    field: str
    op: Literal["eq", "gt", "lt", "ge", "le", "contains", "matches"]
    value: Any

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        """A condition that could never hold is a mistake, and would switch its rule off unseen."""
        given = _kind_of(self.value)
        if self.field in _FIELDS:
            kind = _kind(_KINDS[self.field]) or "text"
        elif self.field.startswith(_STATE) and self.field != _STATE:
            kind = given or "text"
        else:
            fields = ", ".join(_FIELDS)
            raise ValueError(f"there is no field '{self.field}'; use {fields} or state.NAME")
        if given != kind:
            raise ValueError(f"compare {self.field} with {_WORDS[kind]}")
        needed = kind if self.op == "eq" else "number" if self.op in _ORDERINGS else "text"
        if kind != needed:
            raise ValueError(f"{self.op} needs {_WORDS[needed]}, which {self.field} is not here")
        if self.op == "matches":
            compile_pattern(self.value)
        return self

    def holds(self, signals: Signals, hri: float) -> bool:
        """Raises TimeoutError if a pattern takes too long."""
        if self.field.startswith(_STATE):
            found = _variable(signals.state, self.field.removeprefix(_STATE))
        else:
            found = hri if self.field == "hri" else getattr(signals, self.field)
        if found is None:
            return False
        if self.op == "contains":
            return _folded(self.value) in _folded(_as_text(found))
        if self.op == "matches":
            return search(compile_pattern(self.value), _as_text(found)) is not None
        if (kind := _kind_of(found)) != _kind_of(self.value):
            return False
        compare = _ORDERINGS.get(self.op, operator.eq)
        if kind == "number":
            return bool(compare(rounded(found), rounded(self.value)))
        return bool(found == self.value)

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return '{} {} "{}"'.format(self.field, self.op, self.value.replace('"', '""'))
        return f"{self.field} {self.op} {json.dumps(self.value)}"


def _kind(python_type: Any) -> str | None:
    return {bool: "flag", int: "number", float: "number", str: "text"}.get(python_type)


def _kind_of(value: Any) -> str | None:
    return None if isinstance(value, float) and not math.isfinite(value) else _kind(type(value))


def _variable(state: Any, name: str) -> Any:
    """A dot is part of the variable's name, or else a step into a table."""
    if name in state:
        return state[name]
    for step in name.split("."):
        state = state.get(step) if isinstance(state, Mapping) else None
    return state


def _folded(text: str) -> str:
    """A line break, a no-break space or a full-width letter hides no phrase."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text).casefold())


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
