"""Running git on the store's own repository, with none of the user's settings."""

import errno
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from woodox.errors import DiskFull, UsageError, WoodoxError
from woodox.memory.store import Store
from woodox.text import one_line, plain

# Overrides the workspace's .gitattributes, so that files go in and come out byte for byte.
_VERBATIM = b"* -text -filter -ident -working-tree-encoding !eol !diff\n"
_SETTINGS = ("core.quotePath=false", "core.looseCompression=1", "core.protectNTFS=false")
_NO_ROOM = ("No space left", "Out of diskspace", "uota exceeded")


@dataclass(frozen=True)
class Git:
    repository: Path
    work_tree: Path
    index: Path

    def run(self, *arguments: str, feed: bytes = b"", cwd: Path | None = None) -> bytes:
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": str(self.repository),
            "GIT_WORK_TREE": str(self.work_tree),
            "GIT_INDEX_FILE": str(self.index),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_LITERAL_PATHSPECS": "1",
        }
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        with failing_clearly():
            done = subprocess.run(
                ["git", *settings, *arguments],
                input=feed,
                cwd=cwd or self.work_tree,
                env=environment,
                capture_output=True,
                start_new_session=True,  # Ctrl-C is for the runtime, which pauses cleanly.
            )
        if done.returncode:
            raise failure(done.stderr)
        return done.stdout

    def update_index(self, items: Iterable[str], *options: str) -> None:
        if feed := b"".join(os.fsencode(item) + b"\0" for item in items):
            self.run("update-index", "-z", *options, feed=feed)


def git_of(store: Store) -> Git:
    """For what needs no workspace."""
    return Git(store.snapshots, store.folder, Path("no-index"))


def as_lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def fields(output: bytes) -> list[str]:
    """The items in the output of a command that was given `-z`."""
    return [os.fsdecode(field) for field in output.split(b"\0") if field]


def failure(complaint: bytes) -> WoodoxError:
    text = plain(complaint.decode(errors="replace"))
    if any(words in text for words in _NO_ROOM):
        return _disk_full()
    return WoodoxError(f"A snapshot of the workspace failed: {one_line(text, 400)}")


@contextmanager
def failing_clearly() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _disk_full() from error
        raise WoodoxError(f"A snapshot of the workspace failed: {error}") from error


def _disk_full() -> DiskFull:
    return DiskFull("The disk has no room for a snapshot of the workspace. Free some space.")


def write_whole(file: Path, data: bytes) -> None:
    """Whenever this process dies, `file` holds all of `data` or what it held before."""
    draft = file.with_name(f"tmp_obj_{os.urandom(6).hex()}")  # Git passes over this name.
    with failing_clearly():
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(data)
            draft.replace(file)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


def lay_out_repository(store: Store) -> None:
    if not shutil.which("git"):
        raise UsageError("git is not on PATH, and snapshots need it. Install git.")
    with store.laying_out(), failing_clearly():
        for name in ("objects", "refs"):
            (store.snapshots / name).mkdir(parents=True, exist_ok=True)
        for name, data in (("info/attributes", _VERBATIM), ("HEAD", b"ref: refs/heads/main\n")):
            # A power cut can leave one empty.
            if not (file := store.snapshots / name).exists() or file.read_bytes() != data:
                write_whole(file, data)
