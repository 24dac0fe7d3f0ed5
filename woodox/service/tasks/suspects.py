"""Finding the task that kills the worker, among the many that die with it."""

from collections import Counter
from collections.abc import Collection, Iterable

_SUSPECTS_AT_ONCE = 8
_SUSPECT, _ALONE = 2, 3


class Suspects:
    """Kept in memory, so that the server's own death counts against no task."""

    def __init__(self) -> None:
        self._deaths: Counter[str] = Counter()

    def next_of(self, waiting: Iterable[str], running: Collection[str]) -> str | None:
        """The first that may start. The more deaths a task has seen, the less company it has."""
        seen = [self._deaths[task] for task in running]
        if max(seen, default=0) >= _ALONE:
            return None
        has_room = sum(deaths >= _SUSPECT for deaths in seen) < _SUSPECTS_AT_ONCE
        for task in waiting:
            if self._deaths[task] >= _ALONE:
                return None if running else task
            if self._deaths[task] < _SUSPECT or has_room:
                return task
        return None

    def died_with(self, running: Collection[str]) -> str | None:
        """The task that is to blame, once that is plain."""
        self._deaths.update(running)
        if len(running) == 1 and self._deaths[culprit := next(iter(running))] >= _ALONE:
            self._deaths.clear()
            return culprit
        return None

    def forget(self, task: str) -> None:
        del self._deaths[task]
