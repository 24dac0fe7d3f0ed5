"""The requests under way, and the count of those that are done."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http import HTTPMethod

import anyio
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from woodox.serve.http.exchange import Exchange

# Threads start only when needed. One slow route can hold an eighth of them, and then waits.
_THREADS = 1024
_AT_ONCE_ON_A_ROUTE = 128
_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 5, 30, 120)


def widen_thread_pools() -> None:
    """For the running event loop."""
    anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))


class Traffic:
    def __init__(self) -> None:
        self.lanes: dict[tuple[str, str], asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_AT_ONCE_ON_A_ROUTE)
        )
        self.registry = registry = CollectorRegistry()
        self._streams: set[anyio.CancelScope] = set()
        self._requests = Counter(
            "woodox_http_requests", "Requests.", ["method", "route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "woodox_http_request_seconds",
            "Time until a reply begins.",
            ["method", "route"],
            buckets=_SECONDS,
            registry=registry,
        )
        streams = Gauge("woodox_http_streams", "Open event streams.", registry=registry)
        streams.set_function(lambda: len(self._streams))

    def count(self, exchange: Exchange) -> None:
        if exchange.status is not None:
            given = exchange.scope["method"]
            method = given if given in HTTPMethod.__members__ else "other"
            self._requests.labels(method, exchange.route, exchange.status).inc()
            self._seconds.labels(method, exchange.route).observe(exchange.seconds)

    @contextmanager
    def streaming(self, stream: anyio.CancelScope) -> Iterator[None]:
        self._streams.add(stream)
        try:
            yield
        finally:
            self._streams.discard(stream)

    def end_streams(self) -> None:
        for stream in self._streams:
            stream.cancel()
