"""Uvicorn on a socket of our own, with our limits where it would have none."""

import asyncio
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from woodox.serve.http.app import create_app
from woodox.serve.http.origins import Origins
from woodox.serve.http.problems import problem
from woodox.service.service import Service

_HEADER_BYTES = 64 * 1024
_GRACE_SECONDS = 2
# Longer than clients and proxies keep theirs, so that it is they who close an idle connection.
_KEEP_ALIVE_SECONDS = 125


class _Connection(H11Protocol):
    """What goes wrong before there is a request to give to the gate."""

    def __init__(self, seconds: float, **uvicorns: Any) -> None:
        super().__init__(**uvicorns)
        self._seconds = seconds
        self._deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head(True)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._await_head(self.conn.their_state is h11.IDLE and bool(self.conn.trailing_data[0]))

    def connection_lost(self, exc: Exception | None) -> None:
        self._await_head(False)
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        head, _ = self.conn.trailing_data
        if self.conn.our_state is not h11.IDLE or len(head) < _HEADER_BYTES:
            self._refuse(400, "The request is not valid HTTP.")
        elif b"\n" in head:
            self._refuse(431, "The headers are over the limit.")
        else:
            self._refuse(414, "The URL is over the limit. Use POST.")

    def _await_head(self, is_due: bool) -> None:
        if is_due and not self._deadline:
            self._deadline = self.loop.call_later(self._seconds, self._give_up)
        elif self._deadline and not is_due:
            self._deadline.cancel()
            self._deadline = None

    def _give_up(self) -> None:
        if self.conn.trailing_data[0]:
            self._refuse(408, f"The headers took over {self._seconds:g} seconds to arrive.")
        self.transport.close()

    def _refuse(self, status: int, detail: str) -> None:
        if self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            reply = problem(status, detail, {"Connection": "close"})
            start = h11.Response(status_code=status, headers=reply.raw_headers)
            for event in (start, h11.Data(bytes(reply.body)), h11.EndOfMessage()):
                self.transport.write(self.conn.send(event) or b"")
        if self.cycle:
            self.cycle.disconnected = True
        self.transport.close()


class HttpServer(uvicorn.Server):
    def __init__(
        self, service: Service, origins: Origins | None = None, tls: ssl.SSLContext | None = None
    ) -> None:
        self.app, limits = create_app(service, origins), service.host.limits
        config = uvicorn.Config(
            self.app,
            http=partial(_Connection, limits.request_timeout),  # type: ignore[arg-type]
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            # Without a proxy, they would let a caller choose the address that its failures go to.
            proxy_headers=bool(origins and origins.public),
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            h11_max_incomplete_event_size=limits.max_url_kb * 1024 + _HEADER_BYTES,
            ssl_context_factory=(lambda *_: tls) if tls else None,
        )
        super().__init__(config)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Whoever runs this sets `should_exit`, and has more to stop afterwards."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.app.state.traffic.end_streams()
        await super().shutdown(sockets)
