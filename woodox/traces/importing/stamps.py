"""The sources to import, each with a stamp that changes if it does."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from woodox.traces.reading.sources import Source, sources_in

_GZIP_RATIO = 8


class Stamped(NamedTuple):
    source: Source
    name: bytes
    stamp: bytes | None
    """None for a pipe, which is new each time."""
    written: float

    @property
    def weight(self) -> float:
        """About how many bytes it holds."""
        ratio = _GZIP_RATIO if self.source.path.suffix == ".gz" else 1
        return self.source.size * ratio if self.stamp else float("inf")


def stamped(paths: Iterable[Path], unlisted: list[OSError]) -> list[Stamped]:
    """Oldest first, so that a session comes before one that copies it."""
    found = map(
        _stamped, sources_in((path.parent.resolve() / path.name for path in paths), unlisted)
    )
    return sorted(found, key=lambda each: each.written)


def _stamped(source: Source) -> Stamped:
    states = []
    for file in source.events or [source.path]:
        with suppress(OSError):
            states.append(file.stat())
    name = sha256(bytes(source.path)).digest()[:16]
    marks = [(each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in states]
    stamp = sha256(name + repr(marks).encode()).digest()[:16]
    is_stable = all(S_ISREG(each.st_mode) for each in states)
    written = max((each.st_mtime for each in states), default=0)
    return Stamped(source, name, stamp if is_stable else None, written)
