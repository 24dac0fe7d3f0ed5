"""Threads of their own for slow work, so that it leaves the shared ones to quick requests."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from woodox.errors import Busy

T = TypeVar("T")

_MOST_WAITING = 256


class Lane:
    def __init__(self, what: str, threads: int) -> None:
        self._what = what
        self._threads = CapacityLimiter(threads)
        self._room = threads + _MOST_WAITING

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        """A caller that waits its turn holds no thread."""
        if not self._room:
            raise Busy(f"{_MOST_WAITING} {self._what} are waiting already. Try again soon.", 5)
        self._room -= 1
        try:
            job = partial(work, *arguments)
            return await to_thread.run_sync(job, limiter=self._threads, abandon_on_cancel=True)
        finally:
            self._room += 1
