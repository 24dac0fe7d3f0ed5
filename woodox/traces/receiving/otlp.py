"""The spans in an OTLP request, each on its own and with no secret."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK

from woodox.errors import UsageError
from woodox.text import one_line
from woodox.traces.formats.fields import Json, objects
from woodox.traces.formats.spans import RESOURCES, SCOPES, flattened
from woodox.traces.importing.masking import Masker
from woodox.traces.reading.json_stream import parse

_IDS = ("traceId", "spanId", "parentSpanId", "trace_id", "span_id", "parent_span_id")


class Arrival(NamedTuple):
    trace: str
    span: str
    is_root: bool
    """It has no parent in its own process, so it ends after the spans below it."""
    record: Json


def spans_in(body: bytes, is_json: bool, masker: Masker) -> Iterator[Arrival | None]:
    """None stands for a span whose ids are not valid."""
    for resource in _request(body, is_json, masker).resource_spans:
        about = flattened(_plain(resource.resource, masker))
        for scope in resource.scope_spans:
            around = {"resource": about, "scope": _plain(scope.scope, masker)}
            for span in scope.spans:
                trace, own, parent = span.trace_id, span.span_id, span.parent_span_id
                if (len(trace), len(own)) != (16, 8) or not (any(trace) and any(own)):
                    yield None
                    continue
                ids = {"traceId": trace.hex(), "spanId": own.hex(), "parentSpanId": parent.hex()}
                is_root = not any(parent) or bool(span.flags & SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK)
                yield Arrival(trace.hex(), own.hex(), is_root, around | _plain(span, masker) | ids)


def _request(body: bytes, is_json: bool, masker: Masker) -> ExportTraceServiceRequest:
    request = ExportTraceServiceRequest()
    try:
        if not is_json:
            request.ParseFromString(body)
        elif isinstance(document := parse(body), dict):
            ParseDict(_with_ids_in_base64(document), request, ignore_unknown_fields=True)
        else:
            raise ValueError("it is no object")
    except (DecodeError, ParseError, ValueError, TypeError, OverflowError, RecursionError) as error:
        why = one_line(masker.mask(str(error)), 300).rstrip(".")
        raise UsageError(f"The body is not an OTLP ExportTraceServiceRequest: {why}.") from error
    return request


def _with_ids_in_base64(request: Json) -> Json:
    """OTLP's JSON has ids in hexadecimal, where protobuf's own has base64. Both are taken."""
    for resource in objects(_renamed(request, "resourceSpans", RESOURCES)):
        for scope in objects(_renamed(resource, "scopeSpans", SCOPES)):
            for span in objects(scope.get("spans")):
                for holder in (span, *objects(span.get("links"))):
                    holder |= {name: _base64(holder[name]) for name in _IDS if name in holder}
    return request


def _renamed(holder: Json, name: str, others: Iterable[str]) -> Any:
    """Older writers, and Tempo, have other names for a list. It must not pass for unknown."""
    for other in others:
        if other in holder and name not in holder:
            holder[name] = holder.pop(other)
    return holder.get(name)


def _base64(given: Any) -> str:
    with suppress(ValueError, TypeError):
        return base64.b64encode(bytes.fromhex(given)).decode()
    with suppress(ValueError, TypeError):
        return base64.b64encode(base64.b64decode(given, validate=True)).decode()
    return ""


def _plain(message: Message, masker: Masker) -> Json:
    record: Json = _masked(MessageToDict(message, use_integers_for_enums=True), masker)
    return record


def _masked(value: Any, masker: Masker, name: str | None = None) -> Any:
    """`name` is the attribute's, which may be all that gives a secret away."""
    if isinstance(value, list):
        return [_masked(item, masker, name) for item in value]
    if isinstance(value, dict):
        name = value.get("key", name)
        return {
            key: _masked(item, masker, name if key not in ("key", "intValue") else None)
            for key, item in value.items()
        }
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            clean = masker.value(held := json.loads(value), name)
            return value if clean == held else json.dumps(clean, ensure_ascii=False)
    return masker.value(value, name)
