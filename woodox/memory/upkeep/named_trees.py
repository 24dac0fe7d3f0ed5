"""The snapshots that the log names, and whether the store still has them."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from woodox.memory.log import Log
from woodox.memory.snapshots.git import Git, failing_clearly
from woodox.memory.store import Store
from woodox.memory.upkeep.integrity import Problem
from woodox.text import one_line


def named_trees(log: Log) -> dict[str, set[str]]:
    """Each task's workspace hashes."""
    trees: dict[str, set[str]] = {}
    for task, tree in log.database.select(
        "SELECT DISTINCT task, json_extract(body, '$.workspaceHash') AS tree FROM records "
        "WHERE instr(body, '\"workspaceHash\"') AND tree IS NOT NULL"
    ):
        trees.setdefault(task, set()).add(tree)
    return trees


def git_of(store: Store) -> Git:
    return Git(store.snapshots, store.folder, Path("no-index"))


def as_lines(trees: Collection[str]) -> bytes:
    return "".join(f"{tree}\n" for tree in sorted(trees)).encode()


def tree_problems(store: Store, trees: dict[str, set[str]]) -> list[Problem]:
    # Tasks share most of their files, so one pass over all is far less work than one each.
    if not trees or not _fault(store, set().union(*trees.values())):
        return []
    return [
        Problem(f"A snapshot of {task} is lost or damaged: {fault}", task)
        for task in trees
        if (fault := _fault(store, trees[task]))
    ]


def _fault(store: Store, trees: Collection[str]) -> str | None:
    if not store.snapshots.exists():
        return f"{store.snapshots} is missing."
    # Not `Git.run`: git tells of a wrong hash only on standard error, and still succeeds.
    with failing_clearly():
        done = subprocess.run(
            ["git", "rev-list", "--verify-objects", "--quiet", "--stdin"],
            input=as_lines(trees),
            env={"PATH": os.environ.get("PATH", os.defpath), "GIT_DIR": str(store.snapshots)},
            capture_output=True,
        )
    complaint = done.stderr.decode(errors="replace")
    return f"{one_line(complaint, 200)}." if done.returncode or "error:" in complaint else None
