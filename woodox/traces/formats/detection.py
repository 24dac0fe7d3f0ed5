"""Telling a format by its content, and handing the records to its reader."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from woodox.traces.formats import group_chat, messages, mini_swe_agent, rows
from woodox.traces.formats.conversation import Conversation
from woodox.traces.formats.fields import Json, decoded
from woodox.traces.formats.origin import Origin
from woodox.traces.json_stream import Record
from woodox.traces.trace import Trace

FORMATS = (
    "ATIF, Claude Code, Codex CLI, SWE-agent, mini-swe-agent, OpenHands, OpenTelemetry GenAI and "
    "OpenInference spans, OpenAI and Anthropic message lists, multi-agent histories, and rows of a "
    "data set that hold one of these"
)
_LOOK_AHEAD = 200
_MAX_WRAPPERS = 3

Claims = Callable[[Json], bool]
LogReader = Callable[[Iterable[Record], Origin], Iterable[Trace]]
DocumentReader = Callable[[Json, int, Origin], Iterable[Trace]]


def _read_list(records: Iterable[Record], origin: Origin) -> Iterator[Trace]:
    held = list(records)
    values = [value for _, value in held]
    if mini_swe_agent.wrote(values):
        yield mini_swe_agent.read(held, origin)
    elif group_chat.wrote(values):
        yield group_chat.read(held, origin)
    else:
        yield messages.read_messages(held, origin, Conversation())


_DOCUMENTS: list[tuple[Claims, DocumentReader]] = [
    (mini_swe_agent.is_document, lambda *given: [mini_swe_agent.read_document(*given)]),
]
"""Formats in which one object is a whole run."""
_LOGS: list[tuple[Claims, LogReader]] = [
    (messages.is_message, _read_list),
]
"""Formats in which a run is a series of records."""


def _log_reader(value: Any) -> LogReader | None:
    if type(value) is not dict:
        return None
    return next((read for claims, read in _LOGS if claims(value)), None)


def _document_reader(value: Json) -> DocumentReader | None:
    return next((read for claims, read in _DOCUMENTS if claims(value)), None)


def _run_column(row: Json, depth: int) -> str | None:
    usual = [name for name in rows.RUN_COLUMNS if name in row]
    for name in usual:
        if holds_runs(value := decoded(row[name]), depth + 1):
            row[name] = value
            return name
    others = (name for name in islice(row, _LOOK_AHEAD) if name not in usual)
    return next((name for name in others if holds_runs(row[name], depth + 1)), None)


def holds_runs(value: Any, depth: int = 0) -> bool:
    if depth > _MAX_WRAPPERS:
        return False
    if type(value) is list:
        return any(_log_reader(item) or holds_runs(item, depth + 1) for item in value[:10])
    return type(value) is dict and bool(_document_reader(value) or _run_column(value, depth))


def recognise(records: Iterator[Record]) -> tuple[LogReader, Iterator[Record]] | None:
    """The reader for these records, with the records again from their start."""
    seen: list[Record] = []
    for record in islice(records, _LOOK_AHEAD):
        seen.append(record)
        if read := _log_reader(record[1]) or (_read_each if holds_runs(record[1]) else None):
            return read, chain(seen, records)
    return None


def _read_each(records: Iterable[Record], origin: Origin) -> Iterator[Trace]:
    for line, value in records:
        found = False
        for trace in _read_value(value, line, origin):
            found, trace.source = True, origin.place(line)
            yield trace
        if not found:
            origin.report(line, "this record is skipped, as it holds no run")


def _read_value(value: Any, line: int, origin: Origin) -> Iterator[Trace]:
    if type(value) is list:
        if found := recognise((line, item) for item in value):
            yield from found[0](found[1], origin)
    elif type(value) is not dict:
        return
    elif read := _document_reader(value):
        for trace in read(value, line, origin):
            trace.succeeded = rows.outcome_of(trace.extra)
            yield trace
    elif column := _run_column(value, 0):
        for trace in _read_value(value.pop(column), line, origin):
            rows.apply_row(trace, value)
            yield trace
