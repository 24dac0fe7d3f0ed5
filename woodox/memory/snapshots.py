"""Versions of the workspace, as trees in a git repository of the store's own.

It has its own objects, index and settings, so the user's repository is never written to.
"""

import os
import shutil
import subprocess
from collections.abc import Collection, Iterable
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from woodox.errors import UsageError, WoodoxError
from woodox.memory.store import STORE_NAME, Store, locked
from woodox.ontology.nodes import Change

MAX_FILE_BYTES = 20 * 1024 * 1024
MAX_FILES = 200_000

# A copy of the workspace borrows dependencies, but must rebuild caches from its own files.
CACHES = (
    *("__pycache__", "*.pyc", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
    *(".coverage", ".coverage.*", ".nyc_output", ".tox", ".nox", ".DS_Store", STORE_NAME),
)
_DEPENDENCIES = ("node_modules", ".venv", "*.egg-info")
_MARKS_OF_GENERATED_FOLDERS = ("pyvenv.cfg", "CACHEDIR.TAG", ".rustc_info.json")
_VERBATIM = "* -text -filter -ident -working-tree-encoding !eol !diff\n"
_CHANGES: dict[str, Change] = {"A": "added", "D": "deleted"}


class FileChange(NamedTuple):
    path: str
    change: Change
    content_hash: str | None


class Snapshots:
    def __init__(self, store: Store, workspace: Path, scratch: Path) -> None:
        if not shutil.which("git"):
            raise UsageError("git is not on PATH, and snapshots need it. Install git.")
        self._workspace = workspace
        self._repository = store.snapshots
        self._index = scratch / "snapshot-index"
        self._excluded = [*CACHES, *_DEPENDENCIES]
        if store.folder.is_relative_to(workspace):
            self._excluded.append(f"/{store.folder.relative_to(workspace)}")
        self._left_by_checks: dict[str, tuple[int, ...]] = {}
        self._outside: set[str] = set()
        self._lay_out(store)
        self._stage(self._tracked_though_ignored())

    def take(self) -> str:
        """Store the workspace as it is now, and return its hash."""
        self._stage(
            path for path in self._unstaged() if self._left_by_checks.get(path) != self._stamp(path)
        )
        return self._git("write-tree").decode().strip()

    def disregard_check_output(self, *, new_files_only: bool = False) -> list[str]:
        """Leave what was written since `take` out of later hashes, until it is written again.

        Returns the files that were not disregarded: those of the snapshot, if `new_files_only`.
        """
        known = set(self.files()) if new_files_only else set()
        altered = []
        for path in self._unstaged():
            if path in known and path not in self._left_by_checks:
                altered.append(path)
            else:
                self._left_by_checks[path] = self._stamp(path)
        return altered

    def files(self) -> list[str]:
        """The paths in the latest snapshot."""
        return _paths(self._git("ls-files", "-z"))

    def changes(self, before: str, after: str) -> list[FileChange]:
        fields = _paths(self._git("diff-tree", "-r", "-z", "--no-renames", before, after))
        changes = []
        for summary, path in zip(fields[::2], fields[1::2], strict=True):
            *_, blob, letter = summary.split()
            change = _CHANGES.get(letter, "modified")
            changes.append(FileChange(path, change, None if change == "deleted" else blob))
        return changes

    def diff(self, before: str, after: str) -> str:
        return self._git("diff-tree", "-p", "-M", before, after).decode(errors="replace")

    def read(self, tree: str, path: str) -> bytes:
        return self._git("cat-file", "blob", f"{tree}:{path}")

    def export(self, tree: str, folder: Path, start: str, restored: Collection[str]) -> None:
        """Write out `tree`, with the `restored` paths as they are in `start`."""
        index = folder.with_name(folder.name + ".index")
        self._git("read-tree", tree, index=index)
        fields = _paths(self._git("diff-tree", "-r", "-z", "--no-renames", tree, start))
        entries = [
            f"{summary.split()[1]} {summary.split()[3]}\t{path}"
            for summary, path in zip(fields[::2], fields[1::2], strict=True)
            if path in restored
        ]
        self._git("update-index", "--replace", "-z", "--index-info", feed=entries, index=index)
        folder.mkdir()
        self._git("checkout-index", "--all", f"--prefix={folder}/", index=index)

    def borrowed(self) -> list[str]:
        """What no snapshot holds but a copy needs: dependencies, ignored and oversized files."""
        listing = self._list("--others", "--ignored", "--directory")
        paths = {path.rstrip("/") for path in listing} | self._outside | {".git"}
        wanted = {
            path
            for path in paths
            if (self._workspace / path).exists()
            and not any(fnmatch(Path(path).name, cache) for cache in CACHES)
            and not self._is_build_cache(path)
        }
        return sorted(path for path in wanted if wanted.isdisjoint(map(str, Path(path).parents)))

    def _is_build_cache(self, path: str) -> bool:
        folder = self._workspace / path
        tagged = (folder / "CACHEDIR.TAG").exists() or (folder / ".rustc_info.json").exists()
        return tagged and not (folder / "pyvenv.cfg").exists()

    def _unstaged(self) -> list[str]:
        """Paths that differ from the latest snapshot, nested repositories included."""
        opened: set[str] = set()
        while True:
            paths = set(self._list("--modified", "--others"))
            if generated := self._generated_folders(paths):
                self._excluded += generated
                continue
            nested = {path for path in paths if path.endswith("/")} - opened
            if not nested:
                break
            # Git enters a nested repository once the index has any entry below it.
            entries = [f"100644 {'1' * 40}\t{folder}.woodox-entry" for folder in nested]
            self._git("update-index", "--replace", "-z", "--index-info", feed=entries)
            opened |= nested
        if opened:
            placeholders = {f"{folder}.woodox-entry" for folder in opened}
            self._git("update-index", "--force-remove", "-z", "--stdin", feed=placeholders)
            paths -= placeholders | opened
        if len(paths) > MAX_FILES:
            raise UsageError(
                f"The workspace has over {MAX_FILES:,} files. "
                "List generated ones in .gitignore, or give a smaller --workspace."
            )
        return sorted(paths)

    def _generated_folders(self, paths: set[str]) -> list[str]:
        marks = (
            path.rpartition("/") for path in paths if path.endswith(_MARKS_OF_GENERATED_FOLDERS)
        )
        return list({f"/{folder}/" for folder, _, _ in marks if folder} - set(self._excluded))

    def _stage(self, paths: Iterable[str]) -> None:
        present, absent = [], []
        for path in paths:
            file = self._workspace / path
            try:
                storable = file.is_symlink() or (
                    file.is_file()
                    and file.stat().st_size <= MAX_FILE_BYTES
                    and os.access(file, os.R_OK)
                )
                # A folder that became a link leaves its old paths behind.
                storable = storable and file.parent.resolve() == file.parent
                if not storable and file.is_file():
                    self._outside.add(path)
            except OSError:
                storable = False
            (present if storable else absent).append(path)
        if absent:
            self._git("update-index", "--force-remove", "-z", "--stdin", feed=absent)
        if present:
            self._git(
                "update-index", "--add", "--remove", "--replace", "-z", "--stdin", feed=present
            )

    def _stamp(self, path: str) -> tuple[int, ...]:
        try:
            status = (self._workspace / path).lstat()
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_ctime_ns

    def _tracked_though_ignored(self) -> list[str]:
        command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-zci", "--exclude-standard"]
        return _paths(subprocess.run(command, cwd=self._workspace, capture_output=True).stdout)

    def _lay_out(self, store: Store) -> None:
        with locked(store.folder / "log.lock"):
            if not (self._repository / "HEAD").exists():
                for name in ("objects", "refs", "info"):
                    (self._repository / name).mkdir(parents=True, exist_ok=True)
                (self._repository / "info/attributes").write_text(_VERBATIM)
                (self._repository / "HEAD").write_text("ref: refs/heads/main\n")

    def _list(self, *options: str) -> list[str]:
        excluded = [f"--exclude={pattern}" for pattern in self._excluded]
        return _paths(self._git("ls-files", "-z", "--exclude-standard", *excluded, *options))

    def _git(self, *arguments: str, feed: Iterable[str] = (), index: Path | None = None) -> bytes:
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": str(self._repository),
            "GIT_WORK_TREE": str(self._workspace),
            "GIT_INDEX_FILE": str(index or self._index),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        done = subprocess.run(
            ["git", "-c", "core.quotePath=false", "-c", "core.looseCompression=1", *arguments],
            input=b"".join(os.fsencode(item) + b"\0" for item in feed),
            cwd=self._workspace,
            env=environment,
            capture_output=True,
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise WoodoxError(f"The workspace could not be snapshotted: {cause}")
        return done.stdout


def _paths(output: bytes) -> list[str]:
    return [os.fsdecode(path) for path in output.split(b"\0") if path]
