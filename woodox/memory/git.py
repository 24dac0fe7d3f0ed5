"""Running git on the store's own repository, with none of the user's settings."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from woodox.errors import UsageError, WoodoxError
from woodox.memory.store import Store
from woodox.text import one_line, plain

# Overrides the workspace's .gitattributes, so that files go in and come out byte for byte.
_VERBATIM = "* -text -filter -ident -working-tree-encoding !eol !diff\n"
_SETTINGS = ("core.quotePath=false", "core.looseCompression=1", "core.protectNTFS=false")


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
        }
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", *settings, *arguments],
                input=feed,
                cwd=cwd or self.work_tree,
                env=environment,
                capture_output=True,
            )
        except OSError as error:
            raise WoodoxError(f"A snapshot of the workspace failed: {error}") from error
        if done.returncode:
            cause = one_line(plain(done.stderr.decode(errors="replace")), 400)
            raise WoodoxError(f"A snapshot of the workspace failed: {cause}")
        return done.stdout

    def update_index(self, items: Iterable[str], *options: str) -> None:
        if feed := b"".join(os.fsencode(item) + b"\0" for item in items):
            self.run("update-index", "-z", *options, feed=feed)


def fields(output: bytes) -> list[str]:
    """The items in the output of a command that was given `-z`."""
    return [os.fsdecode(field) for field in output.split(b"\0") if field]


def lay_out_repository(store: Store) -> None:
    if not shutil.which("git"):
        raise UsageError("git is not on PATH, and snapshots need it. Install git.")
    with store.laying_out():
        if not (store.snapshots / "HEAD").exists():
            for name in ("objects", "refs", "info"):
                (store.snapshots / name).mkdir(parents=True, exist_ok=True)
            (store.snapshots / "info/attributes").write_text(_VERBATIM)
            (store.snapshots / "HEAD").write_text("ref: refs/heads/main\n")
