"""The three ways in which the SPARQL 1.1 Protocol carries a query."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from woodox.errors import UsageError

_FORM = "application/x-www-form-urlencoded"
_QUERY = "application/sparql-query"
_UPDATE = "application/sparql-update"
_MOST_PARAMETERS = 1000
_REPEATABLE = ("default-graph-uri", "named-graph-uri")
# rdflib's `Dataset.query` sends this, and means the endpoint's own default graph.
_RDFLIBS_DEFAULT = ("default-graph-uri", "urn:x-rdflib:default")
_READ_ONLY = "That is an update, and the blackboard is read-only. Send a `query`."


class Asked(BaseModel):
    query: str | None = Field(
        None, description="SPARQL, or a saved query's name.", examples=["ASK { ?s ?p ?o }"]
    )
    default_graphs: list[str] = Field([], alias="default-graph-uri", description="Tasks' IRIs.")
    named_graphs: list[str] = Field([], alias="named-graph-uri", description="Tasks' IRIs.")
    task: str | None = Field(None, description="Only this task, with its parts.")
    at: int | None = Field(None, description="As of this step of `task`, or of the last task.")
    spreadsheet: bool = Field(False, description="In CSV, keep text from running as a formula.")


_SCHEMA = Asked.model_json_schema()
AS_GET: dict[str, Any] = {
    "parameters": [
        {"name": name, "in": "query", "schema": schema}
        for name, schema in _SCHEMA["properties"].items()
    ]
}
AS_POST: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            _FORM: {"schema": _SCHEMA | {"required": ["query"]}},
            _QUERY: {"schema": {"type": "string"}},
        },
    }
}


async def asked_in(request: Request) -> tuple[Asked, dict[str, str]]:
    """The parameters, and the values that `$NAME=TEXT` binds. Others are ignored."""
    try:
        pairs = _pairs(request.scope["query_string"])
        if request.method == "POST":
            pairs += _posted(request.headers.get("content-type", ""), await request.body())
    except UnicodeError:
        raise UsageError("The request is not valid UTF-8. Send the query in UTF-8.") from None
    names = [name for name, _ in pairs]
    if "update" in names:
        raise UsageError(_READ_ONLY)
    if names.count("query") > 1 or (request.method == "POST" and "query" not in names):
        raise UsageError(f"Give one query: as the parameter `query`, or as a body of {_QUERY}.")
    values = {name[1:]: text for name, text in pairs if name.startswith("$")}
    return _validated(pairs), values


def _pairs(encoded: bytes) -> list[tuple[str, str]]:
    if encoded.count(b"&") >= _MOST_PARAMETERS:
        raise UsageError(f"The parameters are over the limit of {_MOST_PARAMETERS}. Send fewer.")
    return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict")


def _posted(content_type: str, body: bytes) -> list[tuple[str, str]]:
    kind = content_type.partition(";")[0].strip().lower()
    if kind == _QUERY:
        return [("query", body.decode())]
    if kind == _UPDATE:
        raise UsageError(_READ_ONLY)
    if kind != _FORM and body:
        raise HTTPException(415, f"This route takes {_QUERY} or {_FORM}.")
    return _pairs(body)


def _validated(pairs: Iterable[tuple[str, str]]) -> Asked:
    # A web form sends the fields that were left empty, too.
    given = [(name, text) for name, text in pairs if text or name == "query"]
    given = [pair for pair in given if pair != _RDFLIBS_DEFAULT]
    lists = {key: [text for name, text in given if name == key] for key in _REPEATABLE}
    try:
        return Asked.model_validate({**dict(given), **lists})
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
