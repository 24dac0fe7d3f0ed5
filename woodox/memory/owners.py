"""A task has one owner at a time: the process that holds its lock.

The kernel lets go of the lock when that process dies, so a dead owner needs no time-out.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from woodox.errors import Conflict
from woodox.memory.store import Store

# Long enough to outlast a reader, which holds the lock only to see that it is free.
_PATIENCE = 0.5
# From the mark that a command leaves as its owner dies, until that command is dead too.
_SILENCE = 0.01


class Ownership:
    def __init__(self, descriptor: int, pulse: Path) -> None:
        self._descriptor = descriptor
        self.pulse = pulse
        """The file whose time is the owner's last sign of life."""
        self.last_owner_alive_at = os.fstat(descriptor).st_mtime + _SILENCE

    def show_life(self) -> None:
        """After a crash, this tells the task's own writes from later ones."""
        with suppress(OSError):
            os.utime(self._descriptor)


@contextmanager
def owning(store: Store, task: str) -> Iterator[Ownership]:
    lock = _lock_file(store, task)
    with store.in_use():
        lock.parent.mkdir(parents=True, exist_ok=True)
        file = lock.open("a")
    with file:
        if not take_lock(file.fileno(), _PATIENCE):
            raise Conflict(
                f"{task} is running in another process. Wait for it, or use `woodox cancel`."
            )
        yield Ownership(file.fileno(), lock)


def is_owned(store: Store, task: str) -> bool:
    return is_locked(_lock_file(store, task))


def take_lock(descriptor: int, patience: float) -> bool:
    deadline = time.monotonic() + patience
    while not _try_lock(descriptor, fcntl.LOCK_EX):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def is_locked(lock: Path) -> bool:
    with suppress(OSError), lock.open() as file:
        return not _try_lock(file.fileno(), fcntl.LOCK_SH)
    return False


def _lock_file(store: Store, task: str) -> Path:
    return store.live_folder(task) / "owner.lock"


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
