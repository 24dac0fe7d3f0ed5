"""What a task and all of its parts, each in a thread of its own, must take turns at."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TICK = 0.05


class Commons:
    def __init__(self, parallel: int) -> None:
        self.seats = threading.Semaphore(parallel)
        """One for each Do at work."""
        self.person = threading.Semaphore()
        self.watcher = threading.RLock()


@contextmanager
def taking(turn: threading.Semaphore, poll: Callable[[], None]) -> Iterator[None]:
    while not turn.acquire(timeout=_TICK):
        poll()
    try:
        yield
    finally:
        turn.release()


@contextmanager
def lending(turn: threading.Semaphore) -> Iterator[None]:
    """For a Do that waits on a part of its own."""
    turn.release()
    try:
        yield
    finally:
        turn.acquire()
