"""MCP over streamable HTTP."""

from fastapi import APIRouter, Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from woodox.serve.http.access import Reader, Served
from woodox.serve.http.doors import JSON

router = APIRouter(tags=["mcp"])


class _Handover(Response):
    """A reply that another application writes."""

    def __init__(self, app: ASGIApp) -> None:
        super().__init__()
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


# MCP describes itself, and its errors are JSON-RPC's. Naming JSON has the gate check the body.
@router.post(
    "/mcp", include_in_schema=False, openapi_extra={"requestBody": {"content": {JSON: {}}}}
)
def speak_mcp(_: Reader, service: Served, request: Request) -> Response:
    """Each tool demands its own scope."""
    if not hasattr(state := request.app.state, "mcp"):
        # The SDK takes a second to import, which a server with no MCP client is spared.
        from woodox.serve.mcp.transports import OverHttp

        state.mcp = OverHttp(service)
    return _Handover(state.mcp)
