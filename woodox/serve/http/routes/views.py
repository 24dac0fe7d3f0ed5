"""One task, in the pieces that the console shows. They change with it, so they are not public."""

from collections.abc import Iterator
from contextlib import closing
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response
from isal import igzip

from woodox.memory.blackboard import resolve_task
from woodox.memory.log import END, Log
from woodox.ontology.terms import Document
from woodox.serve.http.access import Reader, Served
from woodox.serve.http.routes.console import takes_gzip
from woodox.service.views.changes import read_changes
from woodox.service.views.evidence import read_evidence
from woodox.service.views.overview import read_overview
from woodox.service.views.prompts import read_prompt
from woodox.service.views.steps import read_step
from woodox.service.views.timeline import read_timeline
from woodox.text import inert

router = APIRouter(prefix="/views", include_in_schema=False)


def _own_log(service: Served) -> Iterator[Log]:
    """A long read on the shared connection would hold up every other request."""
    with closing(service.host.store.open_log()) as log:
        yield log


OwnLog = Annotated[Log, Depends(_own_log)]


@router.get("/tasks/{id}")
def view_overview(_: Reader, service: Served, log: OwnLog, id: str) -> Response:
    return _json(read_overview(service.host.store, log, resolve_task(log, id)))


@router.get("/tasks/{id}/timeline")
def view_timeline(
    _: Reader,
    log: OwnLog,
    request: Request,
    id: str,
    after: Annotated[int, Query(ge=0, le=END)] = 0,
    limit: Annotated[int | None, Query(ge=1, le=END)] = None,
) -> Response:
    response = _json(read_timeline(log, resolve_task(log, id), after, limit))
    if not takes_gzip(request):
        return response
    # 5,000 steps come to 2 MB.
    packed, headers = igzip.compress(response.body, 1), {"Content-Encoding": "gzip"}
    return Response(packed, headers=headers, media_type=response.media_type)


@router.get("/tasks/{id}/changes")
def view_changes(_: Reader, service: Served, log: OwnLog, id: str) -> Response:
    return _json(read_changes(service.host.store, log, resolve_task(log, id)))


@router.get("/steps/{iri}")
def view_step(_: Reader, service: Served, log: OwnLog, iri: str) -> Response:
    return _json(read_step(service.host.store, log, iri))


@router.get("/prompts/{iri}")
def view_prompt(_: Reader, log: OwnLog, iri: str) -> Response:
    return _json(read_prompt(log, iri))


@router.get("/evidence")
def view_evidence(_: Reader, log: OwnLog, cited: str = "") -> Response:
    return _json(read_evidence(log, inert(cited).split()))


def _json(document: Document) -> Response:
    return Response(msgspec.json.encode(document), media_type="application/json")
