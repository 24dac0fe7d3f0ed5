"""Telling by the clock which writes were a call's. In doubt they were not, so undo keeps them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from woodox.memory.snapshots.listing import above
from woodox.memory.snapshots.taking import Written

# The clock that stamps files runs up to a tick behind the real one.
_TICK = 0.02
_TICK_IN_WHOLE_SECONDS = 2


def is_within(nanoseconds: int, began: float, ended: float) -> bool:
    tick = _TICK if nanoseconds % 10**9 else _TICK_IN_WHOLE_SECONDS
    return nanoseconds > 0 and began - tick <= nanoseconds / 1e9 <= ended


def written_between(
    written: Mapping[str, Written], workspace: Path, began: float, ended: float
) -> dict[str, Written]:
    absent = (path for path, file in written.items() if not file.stamp.exists)
    removed = {path for path in absent if is_within(_removed_by(workspace, path), began, ended)}
    # A file keeps its times when its folder is moved.
    moved = {path.rpartition("/")[2] for path in removed}
    return {
        path: file
        for path, file in written.items()
        if path in removed
        or is_within(file.stamp.changed, began, ended)
        or (0 < file.stamp.changed / 1e9 < began and path.rpartition("/")[2] in moved)
    }


def _removed_by(workspace: Path, path: str) -> int:
    """A removal leaves its time only on the folder, where a later one replaces it."""
    for folder in above(path):
        with suppress(OSError):
            return os.lstat(workspace / folder).st_ctime_ns
    return 0
