"""Views that read all of a run. Other processes make them, so that the server stays quick."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import msgspec
from fastapi import APIRouter, FastAPI, Request, Response

from woodox.memory.blackboard import resolve_task
from woodox.serve.console.report import make_report
from woodox.serve.http.access import Reader, Served
from woodox.service.helper import Helper
from woodox.service.views.comparison import read_comparison


@asynccontextmanager
async def _helped(app: FastAPI) -> AsyncIterator[None]:
    store = app.state.service.host.store
    # Two, so that a page never waits behind a download.
    with closing(Helper(store)) as app.state.reporter, closing(Helper(store)) as app.state.comparer:
        yield


router = APIRouter(prefix="/views", include_in_schema=False, lifespan=_helped)


@router.get("/tasks/{id}/report")
def view_report(_: Reader, service: Served, request: Request, id: str) -> Response:
    task = resolve_task(service.host.log, id)
    report = request.app.state.reporter.do(make_report, service.host.store, task)
    return Response(report.page, headers=report.headers, media_type="text/html")


@router.get("/compare")
def view_comparison(_: Reader, service: Served, request: Request, a: str, b: str) -> Response:
    tasks = [resolve_task(service.host.log, name) for name in (a, b)]
    comparison = request.app.state.comparer.do(read_comparison, *tasks)
    return Response(msgspec.json.encode(comparison), media_type="application/json")
