"""Waiting that can be abandoned: each function calls `poll`, which raises to give up."""

import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing

_TICK = 0.1


def sleep(seconds: float, poll: Callable[[], None]) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        time.sleep(min(left, _TICK))
        poll()


def polled(
    source: Generator[bytes, None, None], poll: Callable[[], None]
) -> Generator[bytes, None, None]:
    """Read `source` in a thread, since a silent socket would keep `poll` from running."""
    arrived: queue.SimpleQueue[bytes | Exception | None] = queue.SimpleQueue()
    abandoned = threading.Event()

    def read() -> None:
        try:
            with closing(source):
                for chunk in source:
                    arrived.put(chunk)
                    if abandoned.is_set():
                        break
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    try:
        while True:
            poll()
            try:
                item = arrived.get(timeout=_TICK)
            except queue.Empty:
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        abandoned.set()
