"""One session with a server, on a thread of its own, for any number of threads to ask."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from importlib.metadata import version
from typing import Any, TypeVar

import anyio
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types import PARSE_ERROR, Implementation

from woodox.tools.mcp.address import Address
from woodox.tools.mcp.health import Health
from woodox.tools.mcp.http import over_http
from woodox.tools.mcp.stdio import over_stdio
from woodox.tools.signed import Patience

T = TypeVar("T")
_TICK = 0.05
_CLOSING_SECONDS = 8

# The SDK would print a traceback for each fault that is reported here in a sentence.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class Broken(Exception):
    """The session is of no more use. The words follow the server's name."""


class TimedOut(Broken):
    pass


class Connection:
    def __init__(self, address: Address) -> None:
        self.health = Health()
        self.has_served = False
        self._address, self._began = address, time.monotonic()
        self._ready: Future[tuple[Client, asyncio.AbstractEventLoop]] = Future()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="woodox-mcp", daemon=True)
        self._thread.start()

    def wait_until_ready(self, poll: Callable[[], None]) -> None:
        seconds = self._address.start_seconds
        left = self._began + seconds - time.monotonic()
        self._wait(self._ready, Patience(left, poll), f"did not start within {seconds:g} s")

    def ask(self, request: Callable[[Client], Coroutine[Any, Any, T]], patience: Patience) -> T:
        """Raises `MCPError` if the server declines. One that is given up on is cancelled there."""
        client, loop = self._ready.result(0)
        try:
            reply = asyncio.run_coroutine_threadsafe(work := request(client), loop)
        except RuntimeError:  # The loop has ended.
            work.close()
            raise Broken(self.health.fault) from None
        try:
            return self._wait(reply, patience, f"gave no reply within {patience.seconds:g} s")
        except MCPError as error:
            if isinstance(error, ConnectionClosedError) or error.code == PARSE_ERROR:
                raise Broken(self.health.fault or f"failed: {_cause(error)}") from None
            raise
        except ValueError:
            raise Broken("sent a reply that is not MCP") from None
        finally:
            if not loop.is_closed():
                reply.cancel()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSING_SECONDS)

    def _wait(self, future: Future[T], patience: Patience, too_late: str) -> T:
        deadline = time.monotonic() + patience.seconds
        while not wait([future], _TICK).done or future.cancelled():
            if self.health.fault or future.cancelled():
                raise Broken(self.health.fault or "was closed")
            patience.poll()
            if time.monotonic() > deadline:
                raise TimedOut(too_late)
        return future.result()

    def _run(self) -> None:
        try:
            asyncio.run(self._serve())
        except BaseException as error:  # A thread has nobody else to tell.
            self.health.fail(f"failed: {_cause(error)}")
        self.health.fail("was closed")

    async def _serve(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._hold_session)
            while not (self._closing.is_set() or self.health.fault):
                await asyncio.sleep(_TICK)
            tasks.cancel_scope.cancel()

    async def _hold_session(self) -> None:
        transport = (over_http if self._address.url else over_stdio)(self._address, self.health)
        us = Implementation(name="woodox", version=version("woodox"))
        # No cache, as a changed tool must be seen. A result is passed on whatever its shape.
        async with Client(transport, client_info=us, cache=None, validate_tool_results=False) as c:
            self._ready.set_result((c, asyncio.get_running_loop()))
            await anyio.sleep_forever()


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, MCPError) and error.code == PARSE_ERROR:
        return "its reply is not MCP"
    return str(error) or type(error).__name__
