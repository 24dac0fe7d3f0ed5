"""Waiting for the network, such that a cancelled task or a server that drips never holds Do."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from woodox.errors import ToolError

T = TypeVar("T")
_TICK = 0.1


def within(seconds: float, action: Callable[[], T], poll: Callable[[], None]) -> T:
    """Run `action` in a thread. The caller ends an abandoned one by closing its connection."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(action())
        except Exception as error:
            outcome.set_exception(error)

    deadline = time.monotonic() + seconds
    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], _TICK).done:
        poll()
        if time.monotonic() > deadline:
            raise ToolError(f"No whole reply came within {seconds:g} s.")
    return outcome.result()
