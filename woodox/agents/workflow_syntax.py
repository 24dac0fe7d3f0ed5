"""YAML, JSON or a dict as one tree, in which each value is text and knows its place.

No YAML type is resolved, so `no`, `1.10` and a date stay as they were written.
"""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

import yaml

from woodox.encoding import MEGABYTE

MAX_VALUES = 20_000
MAX_DEPTH = 10
QUOTE_IT = "Put quotes around text that holds `: `, a comma or a bracket, or begins with a sign."
# The parser in C also takes a tab wherever YAML allows one.
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NOTHING = ("", "~", "null", "Null", "NULL")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


@dataclass(frozen=True)
class Value:
    content: "str | list[Value] | tuple[tuple[Value, Value], ...] | None"
    """Text, a list, a mapping's pairs, or nothing."""
    place: str = ""


class Fault(Exception):
    def __init__(self, place: str, cause: str) -> None:
        super().__init__(cause)
        self.place = place


def tree_of_text(text: str, *, is_json: bool) -> Value:
    source, builder = text, _Builder()
    if _holds_json(text, must=is_json):
        # YAML reads JSON's strings and tabs in its own way, so it is shown only where they stand.
        source = _JSON_STRING.sub(lambda s: f'"{"x" * (len(s[0]) - 2)}"', text).replace("\t", " ")
        builder.json = text
    try:
        events = (e for e in yaml.parse(source, _PARSER) if not _is_framing(e))
        tree = builder.parsed(first, events) if (first := next(events, None)) else Value(None)
        for extra in events:
            if (value := builder.parsed(extra, events)).content is not None:
                raise Fault(value.place, "A second document begins here. Keep one in a file.")
    except yaml.MarkedYAMLError as error:
        begun = f" ({error.context} at {_place(error.context_mark)})" if error.context_mark else ""
        cause = f"This is not valid YAML: {error.problem}{begun}. Indent with spaces. {QUOTE_IT}"
        raise Fault(_place(error.problem_mark), cause) from None
    except (yaml.YAMLError, UnicodeError):
        stray = yaml.reader.Reader.NON_PRINTABLE.search(source)
        lines = source[: stray.end() if stray else 1].split("\n")
        place = f"line {len(lines)}, column {len(lines[-1])}"
        raise Fault(place, "This character is not text. Remove it, and save as UTF-8.") from None
    return tree


def tree_of_data(data: object) -> Value:
    return _Builder().given(data)


def _holds_json(text: str, *, must: bool) -> bool:
    with suppress(RecursionError):  # The builder refuses it, with the place.
        try:
            json.loads(text, parse_int=str)
        except json.JSONDecodeError as error:
            if must and text.strip():
                cause = f"This is not valid JSON: {error.msg.removesuffix(' at')}. Correct it."
                raise Fault(f"line {error.lineno}, column {error.colno}", cause) from None
        else:
            return True
    return False


def _is_framing(event: yaml.Event) -> bool:
    return not isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent)


def _place(mark: Any) -> str:
    return f"line {mark.line + 1}, column {mark.column + 1}"


class _Builder:
    """Counts an alias as all that it stands for, so a small file cannot become a large one."""

    def __init__(self) -> None:
        self.json = ""
        self._values = self._characters = 0
        self._anchors: dict[str, tuple[Value, int, int]] = {}

    def parsed(self, event: Any, events: Iterator[yaml.Event], depth: int = 0) -> Value:
        place, before = _place(event.start_mark), (self._values, self._characters)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Fault(place, f"No earlier value is marked &{event.anchor}. {QUOTE_IT}")
            value, values, characters = self._anchors[event.anchor]
            self._count(place, depth, values, characters)
            return value
        # Were it dropped, the check `! grep TODO x` would become its opposite.
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise Fault(place, "YAML takes this `!` for a tag. Put quotes around the whole text.")
        self._count(place, depth, 1, len(getattr(event, "value", "")))
        if isinstance(event, yaml.ScalarEvent):
            value = Value(self._scalar(event), place)
        else:
            items = []
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                items.append(self.parsed(inner, events, depth + 1))
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = Value(items if is_list else _pairs(items), place)
        if event.anchor:
            size = self._values - before[0], self._characters - before[1]
            self._anchors[event.anchor] = value, *size
        return value

    def given(self, data: object, depth: int = 0) -> Value:
        self._count("", depth, 1, len(data) if isinstance(data, str) else 0)
        if isinstance(data, Mapping):
            return Value(_pairs([self.given(x, depth + 1) for pair in data.items() for x in pair]))
        if isinstance(data, list | tuple):
            return Value([self.given(item, depth + 1) for item in data])
        if isinstance(data, bool):
            return Value(str(data).lower())
        if isinstance(data, str | int | float | date | os.PathLike | None):
            return Value(None if data is None else str(data))
        raise Fault("", f"It holds a {type(data).__name__}. Use only text, lists and dicts.")

    def _scalar(self, event: Any) -> str | None:
        if self.json and event.style:
            return str(json.loads(self.json[event.start_mark.index : event.end_mark.index]))
        return None if event.value in _NOTHING and not (event.style or event.tag) else event.value

    def _count(self, place: str, depth: int, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if depth > MAX_DEPTH:
            raise Fault(place, f"It is nested over the limit of {MAX_DEPTH} deep. Flatten it.")
        if self._values > MAX_VALUES or self._characters > MEGABYTE:
            limits = f"{MAX_VALUES:,} values or 1 MB of text"
            raise Fault(place, f"It is over the limit of {limits}, aliases included. Split it.")


def _pairs(items: list[Value]) -> tuple[tuple[Value, Value], ...]:
    return tuple(zip(items[::2], items[1::2], strict=True))
