"""Liveness, metrics, and what the server says of itself."""

from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from woodox.serve.http.access import Reader, Served
from woodox.service.access.caller import Scope
from woodox.service.limits import Limits

public = APIRouter(tags=["operations"])
router = APIRouter(tags=["operations"])


class Health(BaseModel):
    status: Literal["ok"]


class Identity(BaseModel):
    name: str
    scope: Scope
    roots: list[str]
    version: str
    limits: Limits


@public.head("/health", include_in_schema=False)
@public.get("/health")
async def health() -> Health:
    return Health(status="ok")


@router.get("/whoami")
async def whoami(caller: Reader, service: Served, request: Request) -> Identity:
    """The token's name and scope, and what the server allows."""
    return Identity(
        name=caller.name,
        scope=caller.scope,
        roots=[*map(str, service.host.roots)],
        version=request.app.version,
        limits=service.host.limits,
    )


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(_: Reader, service: Served, request: Request) -> PlainTextResponse:
    """For Prometheus."""
    text = generate_latest(request.app.state.traffic.registry)
    return PlainTextResponse(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/openapi.json")
def openapi(_: Reader, request: Request) -> dict[str, Any]:
    """This document."""
    document: dict[str, Any] = request.app.state.document()
    return document
