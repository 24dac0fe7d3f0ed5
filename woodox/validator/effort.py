"""A bound on the processor time of one check, for a server whose other callers wait meanwhile."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from woodox.errors import TooLarge

_BOUND: ContextVar[tuple[float, float] | None] = ContextVar("bound", default=None)


@contextmanager
def bounded(seconds: float) -> Iterator[None]:
    """Only this thread's own work counts, so neither a busy machine nor a slow endpoint does."""
    before = _BOUND.set((time.thread_time(), seconds))
    try:
        yield
    finally:
        _BOUND.reset(before)


def demand_time() -> None:
    """For a loop whose length a caller chooses. A thread cannot be stopped from outside."""
    if (bound := _BOUND.get()) and time.thread_time() - bound[0] > bound[1]:
        raise TooLarge(
            f"Checking this took over the limit of {bound[1]:g} seconds. Send less at a time."
        )
