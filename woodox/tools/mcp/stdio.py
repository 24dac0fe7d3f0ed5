"""A server as a child process.

The SDK's own transport buffers a line without limit, and leaves the server running if we are
killed. This one speaks the same messages, and does neither.
"""

import asyncio
import os
import signal
import subprocess
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from woodox.tools.mcp.address import Address
from woodox.tools.mcp.health import MAX_MESSAGE, TOO_LARGE, Health

_MOST_BANNER_LINES = 100
_MOST_UNASKED = 10_000
_KEPT_OF_ERRORS = 8000
_GRACE = 1.0
_TICK = 0.02


@asynccontextmanager
async def over_stdio(address: Address, health: Health) -> AsyncIterator[tuple[Any, Any]]:
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
    with to_client, incoming, outgoing, from_client, _process_group() as group:
        process = await asyncio.create_subprocess_exec(
            *address.argv,
            cwd=address.folder,
            env=get_default_environment() | dict(address.env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            limit=MAX_MESSAGE,
            process_group=group,
        )
        pipes = _Pipes(process, health)
        jobs = pipes.read(to_client), pipes.write(from_client), pipes.overhear(), pipes.watch()
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            yield incoming, outgoing
        finally:
            for task in tasks:
                task.cancel()
            with anyio.CancelScope(shield=True):
                await pipes.stop(group)


@contextmanager
def _process_group() -> Iterator[int]:
    """Its leader waits on a pipe that only we hold, and ends the group however we die."""
    leader = ["/bin/sh", "-c", "trap '' TERM HUP INT; read _; kill -s KILL 0"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        leader, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env={}, process_group=0
    ) as process:
        try:
            yield process.pid
        finally:
            _signal(process.pid, signal.SIGKILL)


def _signal(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


class _Pipes:
    def __init__(self, process: Process, health: Health) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._input, self._output, self._errors = process.stdin, process.stdout, process.stderr
        self._process, self._health = process, health
        self._unasked = 0

    async def read(self, client: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        banner_left = _MOST_BANNER_LINES
        while self._unasked <= _MOST_UNASKED:
            try:
                line = await self._output.readline()
            except ValueError:
                return self._health.fail(TOO_LARGE)
            if not line:
                await asyncio.sleep(_GRACE)  # If it has died, `watch` can say more.
                return self._health.fail("closed its output")
            self._unasked += 1
            if not (text := line.decode("utf-8-sig", errors="replace").strip()):
                continue
            try:
                message = jsonrpc_message_adapter.validate_json(text, by_name=False)
            except ValueError:
                if (banner_left := banner_left - 1) < 0:
                    self._hear(f"\n{text[:_KEPT_OF_ERRORS]}")
                    return self._health.fail("printed something that is not MCP")
            else:
                banner_left = 0
                with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                    await client.send(SessionMessage(message))
        return self._health.fail("flooded its output")

    async def write(self, client: MemoryObjectReceiveStream[SessionMessage]) -> None:
        with suppress(OSError, anyio.ClosedResourceError):
            async for each in client:
                if hasattr(each.message, "method"):  # A reply to its own request asks nothing.
                    self._unasked = 0
                line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
                self._input.write(f"{line}\n".encode())
                await self._input.drain()

    async def overhear(self) -> None:
        while chunk := await self._errors.read(1 << 16):
            self._hear(chunk.decode(errors="replace"))

    async def watch(self) -> None:
        """A child of the server may hold its pipes open, so their end is not waited for."""
        while self._process.returncode is None:
            await asyncio.sleep(5 * _TICK)
        await asyncio.sleep(5 * _TICK)  # For its last reply, or its last words.
        self._health.fail(f"ended with status {self._process.returncode}")

    async def stop(self, group: int) -> None:
        self._input.close()
        for number in (signal.SIGTERM, signal.SIGKILL):
            await self._end_within(0 if self._health.fault else _GRACE)
            _signal(group, number)
        with suppress(ProcessLookupError):
            self._process.kill()  # It may have left the group.
        await self._end_within(_GRACE)
        # Nothing public closes pipes that still hold unread output.
        self._process._transport.close()  # type: ignore[attr-defined]

    async def _end_within(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            while self._process.returncode is None:
                await asyncio.sleep(_TICK)

    def _hear(self, text: str) -> None:
        self._health.last_words = (self._health.last_words + text)[-_KEPT_OF_ERRORS:]
