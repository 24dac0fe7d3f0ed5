"""Tasks of one process that work in one folder, and would make each other's evidence stale."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

_TICK = 0.05
# A command may run for an hour and write nothing.
_SECONDS_FOR_OPEN_CALLS = 10


class Neighbours:
    def __init__(self) -> None:
        self._change = threading.Condition()
        self._writers: set[str] = set()
        self._listeners = 0
        self._ended_writes = 0

    def begin_write(self, task: str, poll: Callable[[], None]) -> None:
        """Waits while a Check needs quiet."""
        while True:
            with self._change:
                if self._change.wait_for(lambda: not self._listeners, _TICK):
                    self._writers.add(task)
                    return
            poll()

    def end_write(self, task: str) -> None:
        with self._change:
            self._ended_writes += task in self._writers
            self._writers.discard(task)
            self._change.notify_all()

    def watch(self) -> Callable[[], bool]:
        """The result tells whether a task may have written since now."""
        before = self._ended_writes
        return lambda: bool(self._writers) or self._ended_writes != before

    @contextmanager
    def quiet(self, poll: Callable[[], None]) -> Iterator[None]:
        """Let the open calls end, and keep new ones from beginning. Checks share the quiet."""
        with self._change:
            self._listeners += 1
        try:
            until = time.monotonic() + _SECONDS_FOR_OPEN_CALLS
            while self._writers and time.monotonic() < until:
                poll()
                time.sleep(_TICK)
            yield
        finally:
            with self._change:
                self._listeners -= 1
                self._change.notify_all()


_BY_FOLDER: WeakValueDictionary[Path, Neighbours] = WeakValueDictionary()
_LOOKING = threading.Lock()


def neighbours_in(folder: Path) -> Neighbours:
    with _LOOKING:
        return _BY_FOLDER.setdefault(folder, Neighbours())
