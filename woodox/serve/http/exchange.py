"""One request and its reply, as they pass the gate."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from woodox.service.access.caller import Caller

_LOGGER = logging.getLogger("woodox.http")
_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_LINGER_SECONDS = 5
# The console asks for these as 200, and reads the status in the body: a browser would log each as
# an error of the page. A wrong token and a flood keep theirs, for a proxy to see.
_QUIET = (400, 403, 404, 409, 413, 422, 502)
# Unless the route sets its own.
_SAFE_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


class Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope, self._receive, self._send = scope, receive, send
        self.headers = MutableHeaders(scope=scope)
        given = self.headers.get("x-request-id", "")
        self.id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
        self.address: str = (scope.get("client") or [""])[0]
        self.route = "unknown"
        self.caller: Caller | None = None
        self.status: int | None = None
        self.seconds = 0.0
        """Until the reply began, so that a long stream is not a slow one."""
        self.is_stream = self.is_finished = False
        self.on_reply: Callable[[], object] = lambda: None
        self.body: bytes | None = None
        """Once taken, the route is given it."""
        self._began = time.perf_counter()
        self._is_unread = "transfer-encoding" in self.headers or (
            self.headers.get("content-length", "0") != "0"
        )

    async def receive(self) -> Message:
        if self.body is not None:
            body, self.body = self.body, None
            return {"type": "http.request", "body": body}
        message = await self._receive()
        self._is_unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status, self.seconds = message["status"], time.perf_counter() - self._began
            message.setdefault("headers", [])
            headers = MutableHeaders(scope=message)
            for name, value in (*_SAFE_HEADERS.items(), ("x-request-id", self.id)):
                headers.setdefault(name, value)
            self.is_stream = headers.get("content-type", "").startswith("text/event-stream")
            if self.status in _QUIET and self.headers.get("prefer") == "quiet-problems":
                message["status"] = 200
            self.on_reply()
        else:
            self.is_finished = not message.get("more_body")
        await self._send(message)

    async def refuse(self, reply: Response) -> None:
        """A reply that has begun can only be ended."""
        if self.status is None:
            if self._is_unread:
                reply.headers["connection"] = "close"
            start = {"status": reply.status_code, "headers": reply.raw_headers}
            await self.send({"type": "http.response.start", **start})
            await self.send({"type": "http.response.body", "body": reply.body, "more_body": True})
            # Closing on a client that is still sending would lose it the reply.
            with suppress(TimeoutError):
                async with asyncio.timeout(_LINGER_SECONDS):
                    while self._is_unread:
                        await self.receive()
        if not self.is_finished:
            await self.send({"type": "http.response.body"})

    def log(self) -> None:
        """Never a header, a query string or a body."""
        fields = {
            "request": self.id,
            "caller": self.caller and self.caller.name,
            "address": self.address,
            "method": self.scope["method"][:20],
            "path": self.scope["path"][:200],
            "status": self.status,
            "ms": round(self.seconds * 1000, 1),
        }
        is_routine = self.route in ("/health", "/metrics") and self.status == 200
        _LOGGER.log(logging.DEBUG if is_routine else logging.INFO, "request", extra=fields)
