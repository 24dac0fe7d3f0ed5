"""What a task keeps outside the log while it can still go on."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

from woodox.errors import UsageError
from woodox.memory.store import Store
from woodox.ontology.nodes import Task


def scratch_folder(task: Task) -> Path:
    """The same in each execution, so that a command's files in /tmp outlast a pause or a crash."""
    (folder := _scratch(task)).mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
        raise UsageError(f"{folder} is not this user's own. Remove it, or set another TMPDIR.")
    return folder


def clear_away(store: Store, task: Task) -> None:
    if task.status in ("running", "paused"):
        return
    shutil.rmtree(_scratch(task), ignore_errors=True)
    if not task.resumable:
        shutil.rmtree(store.live_folder(task.iri), ignore_errors=True)


def _scratch(task: Task) -> Path:
    return Path(tempfile.gettempdir()).resolve() / f"woodox-{task.iri.rpartition(':')[2]}"


def forget_old_place(store: Store, task: Task) -> None:
    """What snapshots noted about a workspace does not hold once it has moved."""
    for note in store.live_folder(task.iri).glob("snapshots.*"):
        note.unlink()
