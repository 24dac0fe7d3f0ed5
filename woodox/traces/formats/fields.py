"""Taking values out of a record. One of the wrong type stays there, and so ends up in `extra`."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from woodox.traces.reading.json_stream import parse
from woodox.traces.trace import Extra, Step

Json = dict[str, Any]
_LARGEST = 2**53


def peek(record: Any, *path: str) -> Any:
    for name in path:
        if type(record) is not dict:
            return None
        record = record.get(name)
    return record


def peek_text(record: Any, *path: str) -> str:
    for name in path:
        if type(record) is not dict:
            return ""
        record = record.get(name)
    return record if type(record) is str else ""


def inner(record: Json, name: str) -> Json:
    """The object under `name`, left in place, so that what is not taken from it is kept."""
    value = record.get(name)
    return value if type(value) is dict else {}


def objects(value: Any) -> list[Json]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def take_text(record: Json, *names: str) -> str:
    for name in names:
        if type(value := record.get(name)) is str and value:
            del record[name]
            return value
    return ""


def take_list(record: Json, name: str) -> list[Any]:
    return record.pop(name) if type(record.get(name)) is list else []


def take_objects(record: Json, name: str) -> list[Json]:
    if not (items := take_list(record, name)):
        return items
    found = objects(items)
    if len(found) < len(items):
        record[name] = [item for item in items if type(item) is not dict]
    return found


def take_int(record: Json, *names: str) -> int | None:
    for name in names:
        if (value := record.get(name)) is None:
            continue
        if type(value) is str and len(value) < 16 and value.removeprefix("-").isdecimal():
            value = int(value)
        if (type(value) is int or type(value) is float) and abs(value) < _LARGEST:
            del record[name]
            return int(value)
    return None


def peek_int(record: Json, name: str) -> int | None:
    return take_int({name: record.get(name)}, name)


def take_cost(record: Json, *names: str) -> float | None:
    for name in names:
        if type(value := record.get(name)) in (int, float) and 0 <= record[name] < _LARGEST:
            del record[name]
            return float(value)  # type: ignore[arg-type]
    return None


def take_time(record: Json, *names: str) -> datetime | None:
    for name in names:
        if name in record and (time := time_of(record[name])):
            del record[name]
            return time
    return None


def time_of(value: Any) -> datetime | None:
    """From ISO 8601, or seconds to nanoseconds since 1970. A time with no zone is read as UTC."""
    try:
        if type(value) is str and not value.isdecimal():
            time = datetime.fromisoformat(value)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        seconds = float(value)
        while 1e11 < seconds < math.inf:
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC) if seconds > 1 else None
    except (ValueError, TypeError, OverflowError, OSError):
        return None


def take_usage(step: Step, usage: Json) -> None:
    """OpenAI counts cached tokens in with the input. Anthropic counts them beside it."""
    step.input_tokens = take_int(usage, "prompt_tokens")
    if step.input_tokens is None and (fresh := take_int(usage, "input_tokens")) is not None:
        cached = (peek_int(usage, f"cache_{use}_input_tokens") for use in ("read", "creation"))
        step.input_tokens = fresh + sum(n for n in cached if n and n > 0)
    step.output_tokens = take_int(usage, "completion_tokens", "output_tokens")
    if step.cost is None:
        step.cost = take_cost(usage, "cost")


def decoded(value: Any) -> Any:
    """The object or list that a string spells, or else the value as it is."""
    if type(value) is str and value[:64].lstrip().startswith(("{", "[")):
        try:
            return parse(value)
        except ValueError:
            pass
    return value


def rest(record: Json) -> Extra:
    """What is left of a record, less what says nothing: null, "", [] and {}."""
    return {name: value for name, value in record.items() if value or value == 0}


def keep(extra: Extra, name: str, value: Any) -> None:
    """Add to the list under `name`, beside anything that the source had under that name."""
    if type(kept := extra.setdefault(name, [])) is not list:
        kept = extra[name] = [kept]
    kept.append(value)


def merge(extra: Extra, more: Json) -> None:
    """Add `more`. Where the two differ, the later value goes under `also`."""
    differing = {}
    for name, value in more.items():
        if name not in extra:
            if value or value == 0:
                extra[name] = value
        elif (value or value == 0) and extra[name] != value:
            differing[name] = value
    if differing:
        keep(extra, "also", differing)


def joined(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))
