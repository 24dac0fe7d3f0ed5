"""Telling the user of the settings that a workspace was not trusted with."""

import logging
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from woodox.text import inert

_LOGGER = logging.getLogger("woodox")


class Ignored(NamedTuple):
    names: tuple[str, ...] = ()
    file: Path = Path()

    def __str__(self) -> str:
        names = ", ".join(f"`{name}`" for name in self.names)
        folder = self.file.parent
        place = "" if Path.cwd() == folder else f" --workspace {shlex.quote(str(folder))}"
        return inert(
            f"{self.file} is not trusted as it stands, so Woodox ignores its {names}. "
            f"To see and allow that, run `woodox trust{place}`."
        )


@lru_cache(64)
def warn_once(ignored: Ignored) -> None:
    _LOGGER.warning("%s", ignored)


@contextmanager
def unwarned(folder: Path) -> Iterator[None]:
    def is_about_another(record: logging.LogRecord) -> bool:
        return str(folder) not in record.getMessage()

    _LOGGER.addFilter(is_about_another)
    try:
        yield
    finally:
        _LOGGER.removeFilter(is_about_another)
