"""Telling whether a file has been written, mostly without reading it.

Git's own test is not enough: it may compare whole seconds, and it trusts a time that was set back.
"""

import hashlib
import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

MAX_FILE_BYTES = 20 * 1024 * 1024
_COARSEST_TICK_NS = 2 * 10**9


class Stamp(NamedTuple):
    mode: int = 0
    size: int = 0
    inode: int = 0
    modified: int = 0
    changed: int = 0
    digest: bytes | None = None
    """Only for a file so fresh that another write could leave the same times."""

    @property
    def exists(self) -> bool:
        return self.mode != 0

    def holds_for(self, file: Path) -> bool:
        return _status(file)[:-1] == self[:-1] and (
            self.digest is None or self.digest == _digest(file)
        )


def stamp(file: Path) -> Stamp:
    now = time.time_ns()
    found = _status(file)
    if found.exists and found.size <= MAX_FILE_BYTES and now - found.changed < _COARSEST_TICK_NS:
        return found._replace(digest=_digest(file))
    return found


def _status(file: Path) -> Stamp:
    """Anything but a file or a link counts as absent."""
    try:
        found = file.lstat()
    except OSError:
        return Stamp()
    if not (stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)):
        return Stamp()
    return Stamp(found.st_mode, found.st_size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns)


def _digest(file: Path) -> bytes:
    try:
        data = os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
    except OSError:
        return b""
    return hashlib.sha256(data).digest()
