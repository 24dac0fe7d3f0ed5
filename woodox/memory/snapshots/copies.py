"""Another state of the workspace, written out for a check to run in."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from woodox.memory.snapshots.git import Git, failing_clearly
from woodox.memory.snapshots.listing import Listing, is_direct
from woodox.memory.snapshots.stamps import MAX_FILE_BYTES, stamp
from woodox.memory.snapshots.stand_ins import is_stand_in
from woodox.memory.snapshots.tree import Difference, Entry

_NO_ENTRY = Entry("0", "0" * 40)


@dataclass(frozen=True)
class Copies:
    git: Git
    listing: Listing
    counted: Collection[str]
    not_kept: Collection[str]

    def write(self, tree: str, folder: Path, changes: Iterable[Difference]) -> None:
        """Write out `tree`, with `changes` made to it."""
        git = replace(self.git, index=self.git.index.with_suffix(f".{os.urandom(6).hex()}"))
        try:
            git.run("read-tree", tree)
            rows = (f"{' '.join(entry or _NO_ENTRY)}\t{path}" for path, _, entry in changes)
            git.update_index(rows, "--replace", "--index-info")
            with failing_clearly():
                folder.mkdir(parents=True, exist_ok=True)
            git.run("checkout-index", "--all", f"--prefix={folder}/")
        finally:
            git.index.unlink(missing_ok=True)
        for file in (folder / path for path in self.not_kept):
            if is_direct(file) and file.is_file() and is_stand_in(file.read_bytes()):
                file.unlink()
        # A tree holds no empty folder, but a test may need one.
        for path in self.listing.left_out(self.counted):
            if _is_empty_folder(git.work_tree / path) and is_direct(folder / path):
                with suppress(FileExistsError, FileNotFoundError, NotADirectoryError):
                    (folder / path).mkdir()

    def borrowed(self) -> list[str]:
        workspace = self.git.work_tree
        oversized = [p for p in self.not_kept if stamp(f"{workspace}/{p}").size > MAX_FILE_BYTES]
        return sorted(
            path
            for path in (*self.listing.left_out(self.counted), *oversized)
            if os.access(entry := workspace / path, os.R_OK)
            and (entry.is_file() or entry.is_dir())
            and not _is_empty_folder(entry)
        )


def _is_empty_folder(path: Path) -> bool:
    try:
        return not any(path.iterdir())
    except OSError:
        return False
