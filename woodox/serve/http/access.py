"""What a route asks for in its signature: the service, and a caller with enough scope."""

from typing import Annotated, cast

from fastapi import Depends, Request, Security
from fastapi.security import HTTPBearer, SecurityScopes

from woodox.service.access.caller import Caller, Scope
from woodox.service.service import Service

_bearer = HTTPBearer(auto_error=False)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


async def _caller(
    request: Request, needs: SecurityScopes, _: Annotated[object, Depends(_bearer)]
) -> Caller:
    """The gate has found the caller, and read this same scope from the signature."""
    caller: Caller = request.state.caller
    return caller.demand(cast(Scope, needs.scopes[0]))


Reader = Annotated[Caller, Security(_caller, scopes=["read"])]
Runner = Annotated[Caller, Security(_caller, scopes=["run"])]
Admin = Annotated[Caller, Security(_caller, scopes=["admin"])]
