"""The two ways in."""

from typing import Any

from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from woodox.encoding import MEGABYTE
from woodox.serve.mcp.backing import Backing, of_server
from woodox.serve.mcp.server import Context, create_server
from woodox.service.access.caller import OWNER, Caller
from woodox.service.service import Service


async def over_stdio(backing: Backing) -> None:
    """Until the input ends. Whoever can start the process can open the store, so needs no token."""
    server = create_server(backing, lambda _: OWNER)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


class OverHttp:
    """Stateless: each request stands on its own token, and a restart ends no session."""

    def __init__(self, service: Service) -> None:
        self._server: Server[Any] = create_server(of_server(service), _admitted)
        self._largest = service.host.limits.max_body_mb * MEGABYTE

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        manager = StreamableHTTPSessionManager(
            self._server, stateless=True, max_request_body_size=self._largest
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)


def _admitted(ctx: Context) -> Caller:
    assert ctx.request
    caller: Caller = ctx.request.state.caller
    return caller
