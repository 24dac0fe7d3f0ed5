"""A git repository's state, read without running any of its hooks or settings."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from woodox.settings.sources import nearest

_LONGEST_FILE = 2**24
_SECONDS = 10
_COMMIT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_REMOTE = re.compile(r'^[ \t]*+\[remote "([^"\n]++)"\]', re.MULTILINE)
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class OutOfReach(Exception):
    """The repository is not wholly within the folders that may be read."""


class Changes(NamedTuple):
    staged: bool
    unstaged: bool
    untracked: bool
    conflicts: bool


@dataclass
class Repository:
    work_tree: Path
    folder: Path
    shared: Path
    """Where a linked worktree's objects and refs are; otherwise the same as `folder`."""

    @classmethod
    def around(cls, workspace: Path, roots: Sequence[Path] = ()) -> "Repository | None":
        """With `roots`, a repository that lies or leads outside them raises `OutOfReach`."""

        def reach(path: Path) -> Path:
            if roots and not is_within(path, roots):
                raise OutOfReach
            return path

        if (entry := nearest(".git", workspace)) is None:
            return None
        pointer = None if reach(entry).is_dir() else _read(entry).removeprefix("gitdir: ")
        folder = entry if pointer is None else reach(entry.parent / pointer)
        shared = reach(folder / _read(folder / "commondir"))
        is_real = _read(folder / "HEAD") and _is_folder(shared / "objects")
        return cls(entry.parent, folder, shared) if is_real else None

    @cached_property
    def branch(self) -> str | None:
        head = _read(self.folder / "HEAD")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self.ref(f"refs/heads/{self.branch}") if self.branch else self._commit("HEAD")

    @cached_property
    def remotes(self) -> list[str]:
        return _REMOTE.findall(_read(self.shared / "config"))

    @property
    def has_readable_refs(self) -> bool:
        return not (self.shared / "reftable").exists()

    @property
    def is_locked(self) -> bool:
        return (self.folder / "index.lock").exists()

    @cached_property
    def under_way(self) -> str | None:
        return next((n for mark, n in _UNDER_WAY.items() if (self.folder / mark).exists()), None)

    def ref(self, name: str) -> str | None:
        if _COMMIT.fullmatch(loose := _read(self.shared / name)):
            return loose
        before, found, _ = f"{_read(self.shared / 'packed-refs')}\n".partition(f" {name}\n")
        commit = before.rpartition("\n")[2]
        return commit if found and _COMMIT.fullmatch(commit) else None

    @cached_property
    def changes(self) -> Changes | None:
        """None if git cannot tell."""
        try:
            codes = {line[:2] for line in self._status().splitlines()}
        except (OSError, subprocess.SubprocessError):
            return None
        tracked = codes - {"??"}
        return Changes(
            staged=any(code[0] != " " for code in tracked),
            unstaged=any(code[1] != " " for code in tracked),
            untracked="??" in codes,
            conflicts=any("U" in code or code in ("AA", "DD") for code in tracked),
        )

    def _commit(self, name: str) -> str | None:
        return text if _COMMIT.fullmatch(text := _read(self.folder / name)) else None

    def _status(self) -> str:
        """`git status` runs the filters and the monitor that a repository's settings name.

        So it runs in a stand-in, which has the real index and objects and no settings or hooks.
        """
        with tempfile.TemporaryDirectory() as name:
            (stand_in := Path(name)).joinpath("refs").mkdir()
            (stand_in / "HEAD").write_text(self.head or "ref: refs/heads/unborn")
            (stand_in / "info").mkdir()
            (stand_in / "info/exclude").write_bytes(_read(self.shared / "info/exclude").encode())
            environment = {
                "PATH": os.environ.get("PATH", os.defpath),
                "GIT_DIR": name,
                "GIT_WORK_TREE": str(self.work_tree),
                "GIT_INDEX_FILE": str(self.folder / "index"),
                "GIT_OBJECT_DIRECTORY": str(self.shared / "objects"),
                "GIT_CONFIG_NOSYSTEM": "1",
                "GIT_OPTIONAL_LOCKS": "0",
            }
            # Looking inside a submodule would run git there, with that repository's settings.
            return subprocess.run(
                ["git", "status", "--porcelain", "--no-renames", "--ignore-submodules=dirty"],
                cwd=self.work_tree,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=True,
            ).stdout.decode(errors="replace")


def is_within(path: Path, roots: Sequence[Path]) -> bool:
    try:
        real = Path(os.path.realpath(path))
    except ValueError:  # It holds a NUL or half a character.
        return False
    return any(map(real.is_relative_to, roots))


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:
        return False


def _read(path: Path) -> str:
    """Nothing unless it is a plain file: a pipe would block."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            size = min(os.fstat(file.fileno()).st_size, _LONGEST_FILE)
            return file.read(size).decode(errors="replace").strip()
    except OSError:
        return ""
