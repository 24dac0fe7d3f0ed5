"""A text file that can be changed without disturbing any byte that the change does not touch."""

import difflib
import os
import re
import stat
from collections import Counter
from pathlib import Path

from woodox.encoding import detect_encoding
from woodox.errors import ToolError
from woodox.text import inert, with_lf

MAX_BYTES = 16 * 1024 * 1024
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_MOST_LINES_TO_ALIGN = 20_000


class NotText(ToolError):
    """The file is binary."""


class TextFile:
    def __init__(self, path: Path, data: bytes) -> None:
        if (encoding := detect_encoding(data)) is None:
            raise NotText(f"{path.name} is a binary file of {len(data):,} bytes.")
        self.path = path
        self._encoding = encoding
        self._original = encoding.decode(data)
        self.text = with_lf(self._original)
        self.shown = inert(self.text)
        """What a model sees: as long as `text`, with a stand-in for each stray byte."""

    @classmethod
    def open(cls, path: Path) -> "TextFile":
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ToolError(f"{path.name} is not a regular file.")
        if status.st_size > MAX_BYTES:
            raise ToolError(f"{path.name} is over the limit of 16 MB. Use `run` with head or grep.")
        return cls(path, path.read_bytes())

    def save(self, text: str) -> None:
        """Make the file read as `text`, in its own encoding and with its own line ends."""
        merged = self._merged(text)
        try:
            data = self._encoding.encode(merged)
        except UnicodeEncodeError as error:
            raise ToolError(
                f"{self.path.name} is in {self._encoding.name}, which has no "
                f"{error.object[error.start]!a}. Nothing was written. Use an escape for it."
            ) from error
        write_atomically(self.path, data)

    def _merged(self, text: str) -> str:
        ends = Counter(_LINE_END.findall(self._original))
        if not ends:
            return text
        line_end = ends.most_common(1)[0][0]
        old = _LINE.findall(self._original)
        new = _LINE.findall(with_lf(text))
        old_shown, new_shown = _LINE.findall(self.shown), [inert(line) for line in new]
        merged: list[str] = []
        for tag, start, stop, new_start, new_stop in _alignment(old_shown, new_shown):
            if tag == "equal":
                merged += old[start:stop]
                continue
            replaced_ends = _LINE_END.findall("".join(old[start:stop]))
            for offset, line in enumerate(new[new_start:new_stop]):
                end = (
                    replaced_ends[min(offset, len(replaced_ends) - 1)]
                    if replaced_ends
                    else line_end
                )
                merged.append(line.replace("\n", end))
        return "".join(merged)


def _alignment(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    """Like difflib's opcodes, but quick on a small change to a large file."""
    head = len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[head:][::-1], new[head:][::-1]]))
    old_stop, new_stop = len(old) - tail, len(new) - tail
    middle: list[tuple[str, int, int, int, int]] = [("replace", head, old_stop, head, new_stop)]
    if old_stop - head < _MOST_LINES_TO_ALIGN:
        matcher = difflib.SequenceMatcher(None, old[head:old_stop], new[head:new_stop])
        middle = [
            (tag, a + head, b + head, c + head, d + head)
            for tag, a, b, c, d in matcher.get_opcodes()
        ]
    return [("equal", 0, head, 0, head), *middle, ("equal", old_stop, len(old), new_stop, len(new))]


def write_atomically(path: Path, data: bytes) -> None:
    """Readers see the old content or the new. The mode and, where possible, the owner stay."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".woodox-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                old = path.stat()
                if os.geteuid() == 0:
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
