"""A file's text as a stream of UTF-8, however it was packed and encoded."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from woodox.encoding import MEGABYTE

MAX_PACKING_RATIO = 250
"""Real traces pack 3 to 30 times."""
_CHUNK = 64 * 1024
_GZIP_MARK = b"\x1f\x8b"
_ARCHIVE = re.compile(rb"PK\x03\x04|.{256}\0ustar", re.DOTALL)


class Unreadable(Exception):
    """The rest of a file cannot be read."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


UNREADABLE = (Unreadable, OSError, EOFError, zlib.error)


def reason_of(error: Exception) -> str:
    if isinstance(error, EOFError):
        return "the gzip file is cut off"
    if isinstance(error, zlib.error | gzip.BadGzipFile):
        return "the gzip file is damaged"
    return f"it cannot be read ({error.strerror})" if isinstance(error, OSError) else str(error)


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size] = self._left[:size]
        self._left = self._left[size:]
        return size


def _stream(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks), _CHUNK)


@contextmanager
def unpacked(
    path: Path, on_read: Callable[[int], None] = lambda size: None
) -> Iterator[io.BufferedReader]:
    """`on_read` is told how many of the file's own bytes have been read so far."""
    packed = 0
    faults: list[Exception] = []

    def stored(file: io.BufferedReader) -> Iterator[bytes]:
        nonlocal packed
        while chunk := file.read(_CHUNK):
            packed += len(chunk)
            on_read(packed)
            yield chunk

    def inflated(source: io.BufferedReader) -> Iterator[bytes]:
        size = 0
        file = gzip.GzipFile(fileobj=source)
        try:
            while chunk := file.read1(_CHUNK):
                size += len(chunk)
                if size > max(packed * MAX_PACKING_RATIO, 8 * MEGABYTE):
                    raise Unreadable(
                        f"it unpacks to over {MAX_PACKING_RATIO} times its size, which is the "
                        "limit. If it is a trace, unpack it first"
                    )
                yield chunk
        except (EOFError, zlib.error, gzip.BadGzipFile) as fault:
            faults.append(fault)  # Raised once what came before it has been read.

    with path.open("rb") as file:
        stream = _stream(stored(file))
        if stream.peek().startswith(_GZIP_MARK):
            stream = _stream(inflated(stream))
        if _ARCHIVE.match(stream.peek()):
            raise Unreadable("it is an archive. Unpack it, and import the folder")
        encoding = json.detect_encoding(stream.peek()[:4])
        if encoding != "utf-8":
            text = codecs.iterdecode(iter(stream.read1, b""), encoding, "replace")
            stream = _stream(piece.encode() for piece in text)
        yield stream
    if faults:
        raise faults[0]
