"""Telling whether a file has been written, mostly without reading it.

Git's own test is not enough: it may compare whole seconds, and it trusts a time that was set back.
"""

import hashlib
import os
import stat
import time
from typing import NamedTuple

MAX_FILE_BYTES = 20 * 1024 * 1024
_COARSEST_TICK_NS = 2 * 10**9


class Stamp(NamedTuple):
    mode: int = 0
    size: int = 0
    inode: int = 0
    links: int = 0
    modified: int = 0
    changed: int = 0
    digest: str | None = None
    """Only for a file so fresh that another write could leave the same times."""

    @property
    def exists(self) -> bool:
        return self.mode != 0

    def renewed(self, file: str) -> "Stamp | None":
        """None if `file` has been written since. A digest is dropped once it is needless."""
        if self.digest is None:
            return self if _status(file) == self else None
        now = time.time_ns()
        found = _status(file)
        if found[:-1] != self[:-1] or self.digest != _digest(file):
            return None
        return self if now - found.changed < _COARSEST_TICK_NS else found


ABSENT = Stamp()


def stamp(file: str) -> Stamp:
    now = time.time_ns()
    found = _status(file)
    if found.exists and found.size <= MAX_FILE_BYTES and now - found.changed < _COARSEST_TICK_NS:
        return found._replace(digest=_digest(file))
    return found


def content(file: str) -> bytes:
    """A file's bytes, or where a link leads."""
    if os.path.islink(file):  # noqa: PTH114
        return os.fsencode(os.readlink(file))  # noqa: PTH115
    # By now it may be a link or a pipe.
    with os.fdopen(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
        return opened.read() or b""


def _status(file: str) -> Stamp:
    """Anything but a file or a link counts as absent."""
    try:
        at = os.lstat(file)
    except OSError:
        return ABSENT
    if not (stat.S_ISREG(at.st_mode) or stat.S_ISLNK(at.st_mode)):
        return ABSENT
    return Stamp(at.st_mode, at.st_size, at.st_ino, at.st_nlink, at.st_mtime_ns, at.st_ctime_ns)


def _digest(file: str) -> str:
    try:
        return hashlib.sha256(content(file)).hexdigest()
    except OSError:
        return ""
