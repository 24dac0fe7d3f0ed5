"""How often one caller may ask."""

import threading
import time
from collections.abc import Callable

from woodox.errors import TooFrequent

BURST_SECONDS = 5
_MOST_KEYS = 10_000


class Rate:
    """A token bucket for each key, kept as the time at which it will be full again."""

    def __init__(
        self, per_second: int, what: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._interval = 1 / per_second
        self._refusal = f"Too many {what}: the limit is {per_second} a second. Wait, and try again."
        self._clock = clock
        self._full_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def demand_room(self, key: str) -> None:
        now = self._clock()
        if (wait := self._full_at.get(key, now) - now + self._interval - BURST_SECONDS) > 1e-6:
            raise TooFrequent(self._refusal, wait)

    def spend(self, key: str) -> None:
        with self._lock:
            self.demand_room(key)
            self._full_at[key] = max(self._full_at.pop(key, 0), self._clock()) + self._interval
            if len(self._full_at) > _MOST_KEYS:
                del self._full_at[next(iter(self._full_at))]
