"""Telling a full disk from other failures to write."""

import errno
import os
import tempfile
from pathlib import Path

from woodox.errors import DiskFull

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_TRIAL_BYTES = 64 * 1024


def disk_full(place: Path | None) -> DiskFull:
    return DiskFull(f"The disk is full: there is no room to write to {place}. Free some space.")


def lacks_room(database: Path) -> bool:
    """Whether a database cannot grow. SQLite keeps the errno to itself, so try a like write."""
    try:
        sizes = [
            file.stat().st_size for file in (database, Path(f"{database}-wal")) if file.exists()
        ]
        with tempfile.TemporaryFile(dir=database.parent) as trial:
            trial.seek(max(sizes, default=0))
            trial.write(os.urandom(_TRIAL_BYTES))
            trial.flush()
            os.fsync(trial.fileno())
    except OSError as error:
        return error.errno in NO_ROOM
    return False
