"""Jobs done by several processes, with their results in order and bounded in memory."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import TypeVar

from woodox.errors import WoodoxError

T = TypeVar("T")
Job = tuple[float, Callable[[], Iterable[T]]]
"""About how many bytes it reads, and the work."""

_BUNDLE_BYTES = 2_000_000
_BYTES_UNDER_WAY = 32_000_000


def collect_seldom() -> None:
    """For a process that only imports: parsed JSON has no cycles for the collector to find."""
    gc.set_threshold(100_000)


def is_streamed(weight: float) -> bool:
    """A worker holds all that it makes of a job, so the caller does a large one itself."""
    return weight > _BYTES_UNDER_WAY


class Workers:
    def __init__(self, count: int) -> None:
        # Not forks, which would hold the caller's locks and its connection to the log.
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(count, context, _follow_parent) if count else None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def results(self, jobs: Iterable[Job[T]]) -> Iterator[T]:
        waiting: deque[tuple[float, Future[list[T]]]] = deque()
        try:
            for weight, bundle in _bundles(jobs):
                while waiting and is_streamed(weight + sum(size for size, _ in waiting)):
                    yield from waiting.popleft()[1].result()
                if self._pool and not is_streamed(weight):
                    waiting.append((weight, self._pool.submit(_do, bundle)))
                else:
                    yield from (result for work in bundle for result in work())
            while waiting:
                yield from waiting.popleft()[1].result()
        except BrokenExecutor as error:
            raise WoodoxError("A process that read files died. Import again to go on.") from error


def _bundles(jobs: Iterable[Job[T]]) -> Iterator[tuple[float, list[Callable[[], Iterable[T]]]]]:
    size = 0.0
    bundle: list[Callable[[], Iterable[T]]] = []
    for weight, work in jobs:
        if bundle and size + weight > _BUNDLE_BYTES:
            yield size, bundle
            size, bundle = 0, []
        size += weight
        bundle.append(work)
    if bundle:
        yield size, bundle


def _do(bundle: list[Callable[[], Iterable[T]]]) -> list[T]:
    return [result for work in bundle for result in work()]


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it, even if that is killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
