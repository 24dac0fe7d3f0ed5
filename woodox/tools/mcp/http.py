"""A server over streamable HTTP: the SDK's transport, with a limit on what a reply may hold."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from woodox.tools.mcp.address import Address
from woodox.tools.mcp.health import MAX_MESSAGE, TOO_LARGE, Health


@asynccontextmanager
async def over_http(address: Address, health: Health) -> AsyncIterator[tuple[Any, Any]]:
    async def inspect(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            health.last_words = f"HTTP {response.status_code}" if response.is_error else ""
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Limited(response.stream, health)

    # Uncompressed, so that the limit counts what would be held. The caller keeps the time.
    headers = [("Accept-Encoding", "identity"), *address.headers]
    hooks = {"response": [inspect]}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=None, event_hooks=hooks) as client,
        streamable_http_client(address.url, http_client=client, max_sse_event_size=None) as streams,
    ):
        yield streams


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, health: Health) -> None:
        self._stream, self._health = stream, health

    async def __aiter__(self) -> AsyncIterator[bytes]:
        room = MAX_MESSAGE
        async for chunk in self._stream:
            if (room := room - len(chunk)) < 0:
                self._health.fail(TOO_LARGE)
                return
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
