"""A finished report, and putting it on disk."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from woodox.errors import Conflict, UsageError, WoodoxError
from woodox.text import one_line

OPENING = "<!doctype html>\n<!-- A Woodox report -->"
_TASK = "X-Woodox-Task"
_SHORTENED = "X-Woodox-Shortened"


class Report(NamedTuple):
    task: str
    page: bytes
    shortened: int
    """How many texts lost their middles, to keep it small."""

    @classmethod
    def received(cls, page: bytes, headers: Mapping[str, str]) -> "Report":
        if not (_TASK in headers and headers.get(_SHORTENED, "").isdecimal()):
            raise WoodoxError("The server sent something that is not a report. Check the URL.")
        return cls(headers[_TASK], page, int(headers[_SHORTENED]))

    @property
    def headers(self) -> dict[str, str]:
        saved_as = {"Content-Disposition": f'attachment; filename="{self.name}"'}
        return saved_as | {_TASK: self.task, _SHORTENED: str(self.shortened)}

    @property
    def name(self) -> str:
        return f"woodox-{re.sub(r'[^0-9A-Za-z]', '', self.task.rpartition(':')[2])}.html"

    def save(self, given: str | None, *, force: bool) -> Path:
        """`given` is a file or a folder. Unless forced, it replaces nothing but another report."""
        from woodox.tools.text_file import write_atomically

        path = Path(given or "")
        try:
            if path.is_dir() or (given or "").endswith(os.sep):
                path /= self.name
            if path.is_char_device() or path.is_fifo():
                path.write_bytes(self.page)
            elif force or not os.path.lexists(path) or _is_spare(path):
                write_atomically(Path(os.path.realpath(path)), self.page)
            else:
                raise Conflict(
                    f"{path} exists, and is not a report. Give another -o FILE, or add --force."
                )
        except OSError as error:
            cause = f"{one_line(str(path), 300)} cannot be written: {error.strerror}"
            raise UsageError(f"{cause}. Give another -o FILE.") from None
        return path


def _is_spare(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(OPENING)) in (b"", OPENING.encode())
