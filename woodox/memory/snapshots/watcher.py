"""Where in the workspace something may have been written, as Linux's inotify reports it.

The kernel queues an event before the write returns, so there is no thread and no waiting.
"""

import errno
import os
import sys
import weakref
from collections.abc import Callable
from pathlib import Path

from inotify_simple import INotify, flags  # type: ignore[import-untyped]

from woodox.memory.snapshots.listing import is_rule

_EVENTS = (
    *(flags.CREATE, flags.DELETE, flags.MOVED_FROM, flags.MOVED_TO, flags.MOVE_SELF),
    *(flags.MODIFY, flags.CLOSE_WRITE, flags.ATTRIB, flags.DELETE_SELF),
)
_MASK = sum((*_EVENTS, flags.ONLYDIR, flags.DONT_FOLLOW, flags.EXCL_UNLINK))
_GONE_OR_CLOSED = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.ELOOP, errno.ENAMETOOLONG)


class Watcher:
    def __init__(self, workspace: Path, is_skipped: Callable[[str], bool]) -> None:
        self._workspace = workspace
        self._is_skipped = is_skipped
        self._folders: dict[int, str] = {}
        self._has_lost_track = True
        try:
            self._queue = INotify() if sys.platform == "linux" else None
        except OSError:
            self._queue = None
        if self._queue:
            weakref.finalize(self, self._queue.close)

    @property
    def works(self) -> bool:
        return self._queue is not None

    def close(self) -> None:
        if self._queue:
            self._queue.close()
        self._queue = None

    def lose_track(self) -> None:
        self._has_lost_track = True

    def places(self) -> set[str]:
        """The files and folders touched since the last call. "" is the whole workspace."""
        if self._queue is None:
            return {""}
        touched, folders = set(), {""} if self._has_lost_track else set()
        self._has_lost_track = False
        for event in self._queue.read(timeout=0):
            folder = self._folders.get(event.wd, "")
            path = f"{folder}/{event.name}".strip("/")
            if event.mask & flags.IGNORED:
                self._folders.pop(event.wd, None)
            elif event.name and self._is_skipped(path):
                touched |= {path} if is_rule(path) else set()
            elif event.mask & flags.ISDIR or not event.name:  # An overflow has no folder or name.
                folders.add(path)
            else:
                touched.add(path)
        try:
            self._watch([""] if "" in folders else list(folders), self._queue)
        except OSError:  # Out of watches. The user's editor needs some too, so give them all back.
            self.close()
            return {""}
        return touched | folders

    def _watch(self, pending: list[str], queue: INotify) -> None:
        while pending:
            full = self._workspace / (folder := pending.pop())
            try:
                self._folders[queue.add_watch(full, _MASK)] = folder
                with os.scandir(full) as found:
                    names = [entry.name for entry in found if entry.is_dir(follow_symlinks=False)]
            except OSError as error:
                if error.errno not in _GONE_OR_CLOSED:
                    raise
            else:
                inner = (f"{folder}/{name}".lstrip("/") for name in names)
                pending += [path for path in inner if not self._is_skipped(path)]
