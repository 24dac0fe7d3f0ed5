"""The routes, joined into one application."""

from importlib.metadata import version

from fastapi import FastAPI

from woodox.serve.http.problems import explain_errors
from woodox.serve.http.routes import (
    answers,
    catalogue,
    console,
    events,
    feedback,
    graph,
    mcp,
    operations,
    proxy,
    rules,
    tasks,
    tokens,
    traces,
    verification,
    views,
)
from woodox.service.service import Service

_GROUPS = (
    *(tasks, events, catalogue, views, feedback, graph),
    *(answers, proxy, verification, rules, traces, tokens, operations, mcp, console),
)


def create_app(service: Service) -> FastAPI:
    # FastAPI's own pages of docs would load scripts from the internet.
    app = FastAPI(title="Woodox", version=version("woodox"), docs_url=None, redoc_url=None)
    app.state.service = service
    explain_errors(app)
    for group in _GROUPS:
        app.include_router(group.router)
    return app
