"""The objects of the store's repository.

They are written here, not by git: a step then starts no process, and takes no lock that a crash
could leave behind.
"""

import hashlib
import os
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

from woodox.memory.snapshots.git import Git, as_lines, failing_clearly, write_whole

_MOST_LOOSE = 256
_MOST_LOOSE_BYTES = 16 * 1024 * 1024
_MOST_SYNCED_SINGLY = 500

Kind = Literal["blob", "tree"]


def object_id(kind: Kind, data: bytes) -> str:
    return hashlib.sha1(_framed(kind, data), usedforsecurity=False).hexdigest()


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._folder = git.repository / "objects"
        self._loose: dict[str, str] = {}
        self._loose_bytes = 0

    def add(self, kind: Kind, data: bytes, path: str = "") -> str:
        """`path` tells the packer which objects are versions of one another."""
        name = object_id(kind, data)
        if self._loose_content(name) == (framed := _framed(kind, data)):
            return name
        # A tree is mostly hashes, which do not compress.
        packed = zlib.compress(framed, 1 if kind == "blob" else 0)
        write_whole(self._file(name), packed)
        self._loose[name] = path
        self._loose_bytes += len(packed)
        return name

    def read(self, blob: str) -> bytes:
        return self._git.run("cat-file", "blob", blob)

    def present(self, names: Collection[str]) -> dict[str, int]:
        """The size of each of `names` that the repository has."""
        feed = as_lines(names)
        command = "cat-file", "--batch-check=%(objectname) %(objectsize)"
        rows = self._git.run(*command, feed=feed).decode().splitlines() if feed else []
        return {name: int(size) for name, size in map(str.split, rows) if size != "missing"}

    def sync(self, tree: str) -> None:
        """Make `tree` outlast a power cut. Git has synced what is in packs."""
        names = self._git.run("rev-list", "--objects", "--no-object-names", tree).decode().split()
        files = [file for file in map(self._file, names) if file.exists()]
        if len(files) > _MOST_SYNCED_SINGLY:
            os.sync()
            return
        files.append(self._git.repository / "HEAD")
        for path in (*files, *{file.parent for file in files}, self._folder):
            # Another task may have packed it meanwhile.
            with failing_clearly(), suppress(FileNotFoundError):
                _sync(path)

    def leave_loose(self) -> None:
        """Keep what was added so far out of packs, so that the next task finds it and adds none."""
        self._loose, self._loose_bytes = {}, 0

    def pack_if_due(self) -> None:
        """A pack holds the versions of a file as differences."""
        if len(self._loose) < _MOST_LOOSE and self._loose_bytes < _MOST_LOOSE_BYTES:
            return
        # Newest first, so that the likeliest to be read are whole.
        added = reversed(self._loose.items())
        self._pack(as_lines(f"{name} {zlib.crc32(os.fsencode(path))}" for name, path in added))
        with failing_clearly():
            for name in self._loose:
                self._file(name).unlink(missing_ok=True)
        self.leave_loose()

    def keep_only(self, trees: Collection[str]) -> None:
        """Nothing is deleted until all that `trees` reach is in one new pack."""
        self._drop_damaged()
        # What is left of a damaged snapshot stays, and does not stop the pruning.
        reach = "rev-list", "--objects", "--missing=allow-any", "--stdin"
        pack = self._pack(self._git.run(*reach, feed=as_lines(self.present(trees))))
        with failing_clearly():
            # An index goes before its pack, as git takes a pack with none for absent.
            for file in sorted(self._folder.glob("*/*")):
                if file.stem != f"pack-{pack}":
                    file.unlink()

    def _pack(self, feed: bytes) -> str:
        command = "pack-objects", "-q", "--threads=1", "--delta-base-offset"
        return self._git.run(*command, f"{self._folder}/pack/pack", feed=feed).decode().strip()

    def _drop_damaged(self) -> None:
        with failing_clearly():
            for file in self._folder.glob("??/*"):
                content = self._loose_content(name := file.parent.name + file.name)
                if hashlib.sha1(content, usedforsecurity=False).hexdigest() != name:
                    file.unlink()

    def _loose_content(self, name: str) -> bytes:
        """Nothing if it is missing, or if a power cut left only part of it."""
        with failing_clearly(), suppress(FileNotFoundError, zlib.error):
            return zlib.decompress(self._file(name).read_bytes())
        return b""

    def _file(self, name: str) -> Path:
        return self._folder.joinpath(name[:2], name[2:])


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _framed(kind: Kind, data: bytes) -> bytes:
    return f"{kind} {len(data)}\0".encode() + data
