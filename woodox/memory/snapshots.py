"""Versions of the workspace, as trees in a git repository of the store's own.

It has its own objects, index and settings, so the user's repository is never written to.
"""

import os
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from woodox.errors import UsageError, WoodoxError
from woodox.memory.git import Git, fields, lay_out_repository
from woodox.memory.listing import CACHES, Listing, Unlisted, is_direct
from woodox.memory.stamps import MAX_FILE_BYTES, Stamp, stamp
from woodox.memory.store import Store
from woodox.ontology.nodes import Change

__all__ = ["CACHES", "MAX_FILE_BYTES", "FileChange", "Snapshots"]

_CHANGES: dict[str, Change] = {"A": "added", "D": "deleted"}
_NOT_KEPT = b"Woodox did not keep this file, which is too large or unreadable."


class FileChange(NamedTuple):
    path: str
    change: Change
    content_hash: str | None


class Snapshots:
    def __init__(self, store: Store, workspace: Path, scratch: Path) -> None:
        if not workspace.is_dir():
            raise UsageError(f"The workspace {workspace} is not a folder. Check --workspace.")
        lay_out_repository(store)
        self._workspace, scratch = workspace.resolve(), scratch.resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        index = scratch / f"snapshot-{os.urandom(6).hex()}.index"
        self._git = Git(store.snapshots, self._workspace, index)
        self._listing = Listing(self._git, [scratch, *store.own_paths()])
        # A path stays here for good, so a new ignore rule cannot hide a file that once counted.
        self._staged = dict.fromkeys(self._listing.tracked, Stamp())
        self._left_by_checks: dict[str, Stamp] = {}
        self._not_kept: set[str] = set()
        self._unlisted: dict[str, Unlisted] | None = None
        self._unlisted_changes: dict[str, Change] = {}

    def take(self) -> str:
        """Store the workspace as it is now, and return its hash."""
        # Another program may remove a file while git is reading it.
        for _ in range(2):
            with suppress(WoodoxError):
                return self._take()
        return self._take()

    def disregard_check_output(self, *, new_files_only: bool = False) -> list[str]:
        """Leave what was written since `take` out of later hashes, until it is written again.

        Returns the files that were not disregarded: those of the snapshot, if `new_files_only`.
        """
        self._unlisted = self._listing.unlisted(self._staged)
        written = self._written()
        guarded = set(self.files()) - self._left_by_checks.keys() if new_files_only else set()
        self._left_by_checks |= {path: written[path] for path in written.keys() - guarded}
        # A file that was written back as it was is not altered, so compare the contents.
        before = self._tree()
        try:
            self._stage({path: written[path] for path in written.keys() & guarded})
            return [change.path for change in self.changes(before, self._tree())]
        finally:
            self._git.run("read-tree", before)

    def unlisted(self) -> dict[str, Unlisted]:
        """The files outside the snapshot, marked if written since `disregard_check_output`.

        A mark stays for the rest of the task.
        """
        now = self._listing.unlisted(self._staged)
        before = now if self._unlisted is None else self._unlisted
        for path, file in now.items():
            if before.get(path) != file:
                self._unlisted_changes.setdefault(path, "modified" if path in before else "added")
        marks = {path: change for path, change in self._unlisted_changes.items() if path in now}
        return now | {path: now[path]._replace(change=change) for path, change in marks.items()}

    def search(self, tree: str, words: Collection[str]) -> list[str]:
        """The text files that hold any of `words`."""
        feed = "\n".join(word for word in words if word.strip()).encode(errors="replace")
        with suppress(WoodoxError):  # Finding nothing is a failure to git.
            found = self._git.run("grep", "-lzIF", "-f", "-", tree, feed=feed) if feed else b""
            return [name.removeprefix(f"{tree}:") for name in fields(found)]
        return []

    def files(self) -> list[str]:
        """The paths in the latest snapshot."""
        return fields(self._git.run("ls-files", "-z"))

    def changes(self, before: str, after: str) -> list[FileChange]:
        return [
            FileChange(path, _CHANGES.get(letter, "modified"), None if letter == "D" else blob)
            for path, _, blob, letter in self._differences(before, after)
        ]

    def diff(self, before: str, after: str) -> str:
        return self._git.run("diff-tree", "-p", "-M", before, after).decode(errors="replace")

    def read(self, tree: str, path: str) -> bytes:
        return self._git.run("cat-file", "blob", f"{tree}:{path}")

    def export(self, tree: str, folder: Path, start: str, restored: Collection[str]) -> None:
        """Write out `tree`, with the `restored` paths as they are in `start`."""
        folder, wanted = folder.resolve(), set(restored)
        git = replace(self._git, index=self._git.index.with_suffix(f".{os.urandom(6).hex()}"))
        try:
            git.run("read-tree", tree)
            differences = self._differences(tree, start)
            entries = (f"{mode} {b}\t{path}" for path, mode, b, _ in differences if path in wanted)
            git.update_index(entries, "--replace", "--index-info")
            folder.mkdir(parents=True, exist_ok=True)
            git.run("checkout-index", "--all", f"--prefix={folder}/")
        finally:
            git.index.unlink(missing_ok=True)
        for file in (folder / path for path in self._not_kept):
            if is_direct(file) and file.is_file() and file.read_bytes().startswith(_NOT_KEPT):
                file.unlink()
        # A tree holds no empty folder, but a test may need one.
        for path in self._listing.left_out(self._staged):
            if _is_empty_folder(self._workspace / path) and is_direct(folder / path):
                with suppress(FileExistsError, FileNotFoundError, NotADirectoryError):
                    (folder / path).mkdir()

    def borrowed(self) -> list[str]:
        """What no snapshot holds but a copy needs: dependencies, ignored and oversized files."""
        oversized = [p for p in self._not_kept if stamp(self._workspace / p).size > MAX_FILE_BYTES]
        return sorted(
            path
            for path in (*self._listing.left_out(self._staged), *oversized)
            if os.access(entry := self._workspace / path, os.R_OK)
            and (entry.is_file() or entry.is_dir())
            and not _is_empty_folder(entry)
        )

    def _take(self) -> str:
        written = self._written()
        self._stage(written)
        self._staged |= written
        for path in written:
            self._left_by_checks.pop(path, None)
        return self._tree()

    def _tree(self) -> str:
        return self._git.run("write-tree").decode().strip()

    def _written(self) -> dict[str, Stamp]:
        """The paths that were written or removed since a snapshot or a check last saw them."""
        reachable = cache(lambda folder: is_direct(self._workspace / folder))
        written = {}
        for path in self._listing.paths(self._staged.keys() | self._left_by_checks.keys()):
            file = self._workspace / path
            last = self._left_by_checks.get(path, self._staged.get(path, Stamp()))
            if not reachable(path.rpartition("/")[0]):  # Its folder has become a link.
                if last.exists:
                    written[path] = Stamp()
            elif not last.holds_for(file):
                written[path] = stamp(file)
        return written

    def _stage(self, written: Mapping[str, Stamp]) -> None:
        present = {path for path, found in written.items() if found.exists}
        kept = {path for path in present if self._fits(path, written[path])}
        # Removed first, or git would skip a file that looks unchanged to it.
        self._git.update_index(written, "--force-remove", "--stdin")
        self._git.update_index(sorted(kept), "--add", "--remove", "--replace", "--stdin")
        notes = (self._note(path, written[path]) for path in present - kept)
        self._git.update_index(notes, "--replace", "--index-info")

    def _fits(self, path: str, found: Stamp) -> bool:
        readable = stat.S_ISLNK(found.mode) or os.access(self._workspace / path, os.R_OK)
        return readable and found.size <= MAX_FILE_BYTES

    def _note(self, path: str, found: Stamp) -> str:
        """An entry in place of a file that is not kept, so that a write to it changes the hash."""
        self._not_kept.add(path)
        note = _NOT_KEPT + f"\n{found.size} bytes, written at {found.changed} ns\n".encode()
        blob = self._git.run("hash-object", "-w", "--stdin", feed=note).decode().strip()
        return f"100644 {blob}\t{path}"

    def _differences(self, before: str, after: str) -> Iterator[tuple[str, str, str, str]]:
        """Each path that differs, with its mode and blob in `after` and git's letter for it."""
        found = fields(self._git.run("diff-tree", "-r", "-z", "--no-renames", before, after))
        for summary, path in zip(found[::2], found[1::2], strict=True):
            _, mode, _, blob, letter = summary.split()
            yield path, mode, blob, letter


def _is_empty_folder(path: Path) -> bool:
    try:
        return not any(path.iterdir())
    except OSError:
        return False
