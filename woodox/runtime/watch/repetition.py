"""Telling progress from a loop. A call makes progress if it, or its result, is new."""

import hashlib
import re
from collections import Counter, OrderedDict

# What differs between two runs of the same thing: a test runner's timing, an object's address.
_INCIDENTAL = re.compile(r"\bin \d+\.\d+ ?m?s\b|\bat 0x[0-9a-f]+|duration_ms:? [\d.]+")
_CALLS_REMEMBERED = 200


class Repetition:
    def __init__(self) -> None:
        self._seen: OrderedDict[bytes, None] = OrderedDict()
        self._since_progress: Counter[bytes] = Counter()

    def add(self, call: str, result: str) -> None:
        text = f"{call}\0{_INCIDENTAL.sub('', result)}"
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        if key in self._seen:
            self._seen.move_to_end(key)
            self._since_progress[key] += 1
            return
        self._since_progress.clear()
        self._seen[key] = None
        if len(self._seen) > _CALLS_REMEMBERED:
            self._seen.popitem(last=False)

    @property
    def idle_calls(self) -> int:
        """How many calls in a row have brought nothing new."""
        return self._since_progress.total()

    @property
    def repeats(self) -> int:
        """How often the commonest of those came."""
        return max(self._since_progress.values(), default=0)
