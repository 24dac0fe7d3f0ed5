"""Whether snapshots can be read in full. A power cut can lose objects, or leave them cut short."""

import os
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from woodox.memory.snapshots.git import as_lines, failing_clearly
from woodox.text import one_line


def fault(repository: Path, names: Collection[str]) -> str | None:
    """What is wrong with these objects, or with any that they hold."""
    if not names:
        return None
    if not repository.exists():
        return f"{repository} is missing."
    # Not `Git.run`: git tells of a wrong hash only on standard error, and still succeeds.
    with failing_clearly():
        done = subprocess.run(
            ["git", "rev-list", "--verify-objects", "--quiet", "--stdin"],
            input=as_lines(names),
            env={"PATH": os.environ.get("PATH", os.defpath), "GIT_DIR": str(repository)},
            capture_output=True,
            start_new_session=True,
        )
    complaint = done.stderr.decode(errors="replace")
    return f"{one_line(complaint, 200)}." if done.returncode or "error:" in complaint else None


def whole(repository: Path, names: Sequence[str]) -> set[str]:
    """Snapshots share most of their files, so one pass over many costs little more than one."""
    if not fault(repository, names):
        return set(names)
    half = len(names) // 2
    return whole(repository, names[:half]) | whole(repository, names[half:]) if half else set()
