"""Spans wait here until every file is read, since those of one run may come in any order."""

import marshal
from array import array
from collections.abc import Iterator
from typing import IO, Any


class SpanPool:
    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._places: dict[str, array[int]] = {}
        self.added = 0

    def __contains__(self, trace_id: str) -> bool:
        return trace_id in self._places

    def add(self, trace_id: str, value: Any) -> None:
        start, size = self._spool.tell(), self._spool.write(marshal.dumps(value))
        self._places.setdefault(trace_id, array("Q")).extend((start, size))
        self.added += 1

    def drain(self) -> Iterator[tuple[str, list[Any]]]:
        for trace_id, places in self._places.items():
            yield trace_id, list(map(self._load, places[::2], places[1::2]))

    def _load(self, start: int, size: int) -> Any:
        self._spool.seek(start)
        return marshal.loads(self._spool.read(size))
