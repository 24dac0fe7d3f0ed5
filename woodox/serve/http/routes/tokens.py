"""Tokens."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from woodox.serve.http.access import Admin, Served
from woodox.service.access.caller import Scope
from woodox.service.access.register import NAME, NewToken, Token

router = APIRouter(tags=["tokens"])


class TokenOrder(BaseModel, extra="forbid"):
    name: Annotated[str, Field(pattern=f"^{NAME}$")]
    scope: Scope


@router.post("/tokens", status_code=201)
def create_token(_: Admin, service: Served, order: TokenOrder) -> NewToken:
    """Make a token. The reply is the only place where it is ever shown."""
    return service.tokens.register.create(order.name, order.scope)


@router.get("/tokens")
def list_tokens(
    _: Admin,
    service: Served,
    request: Request,
    response: Response,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    cursor: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[Token]:
    """Oldest first."""
    tokens = service.tokens.register.all()[cursor:]
    if len(tokens) > limit:
        following = f"{request.url.path}?limit={limit}&cursor={cursor + limit}"
        response.headers["Link"] = f'<{following}>; rel="next"'
    return tokens[:limit]


@router.delete("/tokens/{name}")
def revoke_token(_: Admin, service: Served, name: str) -> Token:
    """Refuse the token from now on, and end its streams."""
    return service.tokens.register.revoke(name)
