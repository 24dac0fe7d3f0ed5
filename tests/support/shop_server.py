"""A real MCP server, on the official SDK. Run as a program, it speaks stdio."""

import contextlib
import os
import socket
import threading

import anyio
import uvicorn
from mcp import types
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError


def shop():
    server = MCPServer("shop", log_level="CRITICAL")
    server.began, server.ended = threading.Event(), threading.Event()

    @server.tool()
    def lookup(order_id: int) -> str:
        """Return an order's state."""
        if order_id != 7:
            raise ToolError(f"There is no order {order_id}.")
        return "Order 7 was shipped to Oslo."

    @server.tool()
    def variable(name: str) -> str:
        """Return a variable of the server's."""
        return f"It is {os.environ.get(name)}"

    @server.tool()
    def label() -> types.CallToolResult:
        """Return a parcel's label."""
        note = types.TextResourceContents(uri="shop://note", text="Fragile")
        scan = types.BlobResourceContents(uri="shop://scan", blob="AAAA", mime_type="image/tiff")
        content = [
            types.ImageContent(data="AAAAAAAA", mime_type="image/png"),
            types.EmbeddedResource(resource=note),
            types.EmbeddedResource(resource=scan),
            types.ResourceLink(name="map", uri="shop://map"),
        ]
        return types.CallToolResult(content=content, structured_content={"grams": 250})

    @server.tool()
    async def wait() -> str:
        """Never return."""
        server.began.set()
        try:
            await anyio.sleep_forever()
        finally:
            server.ended.set()

    return server


@contextlib.contextmanager
def over_http(server, port=0):
    """Yields its URL. `server.headers` collects those of each request."""
    app, server.headers = server.streamable_http_app(), []

    async def recording(scope, receive, send):
        server.headers.append(dict(scope.get("headers", ())))
        await app(scope, receive, send)

    config = uvicorn.Config(recording, log_config=None, timeout_graceful_shutdown=1)
    web = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=web.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            web.should_exit = True
            thread.join()


if __name__ == "__main__":
    shop().run()
