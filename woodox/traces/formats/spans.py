"""One form for a span, from OTLP, Tempo, Jaeger, Zipkin, Phoenix or an SDK's own JSON."""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from woodox.traces.formats.fields import (
    Json,
    decoded,
    inner,
    objects,
    peek,
    peek_text,
    rest,
    take_int,
    take_objects,
    take_text,
    take_time,
)
from woodox.traces.formats.origin import Origin
from woodox.traces.reading.json_stream import Record
from woodox.traces.reading.keys import digest
from woodox.traces.trace import Trace

RESOURCES = ("resourceSpans", "resource_spans", "batches")
SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_TRACE_IDS = ("traceId", "trace_id", "traceID", "context.trace_id")
_SPAN_IDS = ("spanId", "span_id", "spanID", "context.span_id")
_PARENT_IDS = ("parentSpanId", "parent_span_id", "parent_id", "parentId", "parentSpanID")
_BASE64_ID = re.compile(r"[\w+/]{11}=|[\w+/]{22}==", re.ASCII)


@dataclass(slots=True, eq=False)
class Span:
    id: str
    parent_id: str
    name: str
    attributes: Json
    at: datetime | None
    ended_at: datetime | None
    failed: bool | None
    events: list[Json]
    """Each has a `name` and `attributes`."""
    left: Json
    kind: str = ""
    parent: "Span | None" = None
    wrapped: list["Span"] = field(default_factory=list)

    def rest(self) -> Json:
        ids = {"name": self.name, "span_id": self.id, "parent_span_id": self.parent_id}
        return rest({**self.left, **ids, "attributes": self.attributes, "events": self.events})


def is_span(record: Json) -> bool:
    if "name" not in record and "operationName" not in record:
        return False
    is_zipkins = "traceId" in record and "id" in record
    return (
        is_zipkins or "span_id" in inner(record, "context") or any(n in record for n in _SPAN_IDS)
    )


def is_otlp(record: Json) -> bool:
    resources = (each for name in RESOURCES for each in objects(record.get(name)))
    return any(name in resource for resource in resources for name in SCOPES)


def pool_otlp(document: Json, line: int, origin: Origin) -> Iterator[Trace]:
    for resource in [each for name in RESOURCES for each in take_objects(document, name)]:
        scopes = [each for name in SCOPES for each in take_objects(resource, name)]
        flattened(inner(resource, "resource"))
        for scope in scopes:
            for span in take_objects(scope, "spans"):
                _pool({**resource, **scope, **span}, line, origin, [*origin.rows, document])
    return iter(())


def flattened(resource: Json) -> Json:
    resource["attributes"] = _attributes(resource.get("attributes"))
    return resource


def pool_spans(records: Iterable[Record], origin: Origin) -> Iterator[Trace]:
    for line, record in records:
        if type(record) is dict and is_span(record):
            _pool(record, line, origin, origin.rows)
        elif type(record) is dict and is_otlp(record):
            pool_otlp(record, line, origin)
        else:
            origin.report(line, "this record is skipped, as it is not a span")
    return iter(())


def _pool(record: Json, line: int, origin: Origin, rows: list[Json]) -> None:
    given = _take_id(record, _TRACE_IDS, 32) or _take_id(inner(record, "context"), _TRACE_IDS, 32)
    trace_id = given or digest(origin.path.name)
    children = take_objects(record, "child_spans")
    opening = None if trace_id in origin.spans else (origin.place(line), rows)
    origin.spans.add(trace_id, (record, opening))
    for child in children:
        _pool({"trace_id": trace_id, **child}, line, origin, rows)


def _take_id(record: Json, names: Iterable[str], digits: int = 16) -> str:
    for name in names:
        if type(value := record.get(name)) is int and 0 < value < 2**128:
            return f"{record.pop(name):0{digits}x}"
        if type(value) is str and value:
            del record[name]
            if _BASE64_ID.fullmatch(value):
                return base64.urlsafe_b64decode(value).hex()
            return value.removeprefix("0x")
    return ""


def span_of(record: Json) -> Span:
    name = take_text(record, "name", "operationName")
    own = _take_id(record, _SPAN_IDS) or _take_id(inner(record, "context"), _SPAN_IDS)
    above = inner(record, "parent") or [*objects(record.get("references")), {}][0]
    parent = _take_id(record, _PARENT_IDS) or _take_id(above, _SPAN_IDS)
    attributes: Json = {}
    for holder in ("attributes", "span_attributes", "tags"):
        if found := _attributes(decoded(record.get(holder))):
            attributes |= found
            del record[holder]
    for column in [column for column in record if column.startswith("attributes.")]:
        if (value := record.pop(column)) is not None:
            attributes[column.removeprefix("attributes.")] = value
    at = take_time(record, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
    at = at or take_time(record, "timestamp")
    end = take_time(record, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
    if at and not end and at.year < 9000 and (micro := take_int(record, "duration")) is not None:
        end = at + timedelta(microseconds=max(micro, 0))
    events = [
        e for holder in ("events", "span_events", "logs") for e in take_objects(record, holder)
    ]
    for event in events:
        event["attributes"] = _attributes(
            event.pop("attributes", None) or event.pop("fields", None)
        )
        named = take_text(event, "name", "event_name") or take_text(event["attributes"], "event")
        event["name"] = named
    own = own or _take_id(record, ("id",))
    return Span(own, parent, name, attributes, at, end, _failed(record, attributes), events, record)


def _failed(record: Json, attributes: Json) -> bool | None:
    status = inner(record, "status")
    given = status.get("code") or status.get("status_code") or record.get("status_code")
    code = str(given or attributes.get("otel.status_code")).upper()
    is_tagged = attributes.get("error") in (True, "true") or "error.type" in attributes
    if is_tagged or code == "2" or code.endswith("ERROR"):
        return True
    return False if code == "1" or code.endswith("OK") else None


def _attributes(given: Any, prefix: str = "") -> Json:
    """Flat, with dotted names, from a list of keys and values or from nested objects."""
    if type(given) is list:
        return {peek_text(pair, "key"): _plain(pair.get("value")) for pair in objects(given)}
    flat: Json = {}
    for name, value in given.items() if type(given) is dict else ():
        if type(value) is dict and not name.endswith(("arguments", "result", "value", "args")):
            flat |= _attributes(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def _plain(value: Any) -> Any:
    if type(value) is not dict or len(value) != 1:
        return value
    [(kind, held)] = value.items()
    if kind in ("arrayValue", "array_value"):
        return [_plain(item) for item in objects(peek(held, "values"))]
    return _attributes(peek(held, "values")) if kind.startswith("kvlist") else held
