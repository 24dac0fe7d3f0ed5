"""Putting stored files back into a workspace, each one whole and never through a link."""

import os
import shutil
import stat
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from woodox.memory.snapshots.listing import above, is_direct
from woodox.memory.snapshots.objects import Objects
from woodox.memory.snapshots.tree import EXECUTABLE, LINK, Entry

# Always the same, so that a second try clears away what a killed one left.
_DRAFT = ".woodox-undo.tmp"


def obstacle(workspace: Path, path: str, removed: Collection[str]) -> str | None:
    """What stands in the way of writing `path`, once the `removed` files are gone."""
    for folder in reversed(list(above(path))):
        here = workspace / folder
        if folder in removed:
            return None
        if here.is_symlink() or (here.exists() and not here.is_dir()):
            return folder
    here = workspace / path
    if here.is_symlink() or here.is_file() or not here.exists():
        return None
    if not here.is_dir():
        return path
    inside = (file for file in here.rglob("*") if file.is_symlink() or not file.is_dir())
    names = (str(file.relative_to(workspace)) for file in inside if not _is_litter(file))
    return next((name for name in names if name not in removed), None)


def restore(workspace: Path, objects: Objects, files: Mapping[str, Entry | None]) -> None:
    """None removes a file. No `obstacle` may stand in the way of the others."""
    for path, entry in files.items():
        if entry is None and is_direct((workspace / path).parent):
            (workspace / path).unlink(missing_ok=True)
    for path, entry in files.items():
        if entry:
            _write(workspace / path, entry.mode, objects.read(entry.blob))


def remove_emptied(workspace: Path, folders: Collection[str]) -> None:
    for folder in (workspace / name for name in sorted(folders, key=len, reverse=True)):
        with suppress(OSError):
            if is_direct(folder) and all(map(_is_litter, folder.iterdir())):
                shutil.rmtree(folder)


def _is_litter(entry: Path) -> bool:
    return entry.name in ("__pycache__", _DRAFT) or entry.parent.name == "__pycache__"


def _write(file: Path, mode: str, data: bytes) -> None:
    if not is_direct(file.parent):
        raise OSError(f"{file.parent} has become a link")
    file.parent.mkdir(parents=True, exist_ok=True)
    (draft := file.with_name(_DRAFT)).unlink(missing_ok=True)
    try:
        if mode == LINK:
            draft.symlink_to(os.fsdecode(data))
        else:
            draft.touch(0o777 if mode == EXECUTABLE else 0o666, exist_ok=False)
            draft.write_bytes(data)
            if file.is_file() and not file.is_symlink():
                draft.chmod(_permissions(stat.S_IMODE(file.stat().st_mode), mode == EXECUTABLE))
        if file.is_dir() and not file.is_symlink():
            shutil.rmtree(file)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _permissions(now: int, is_executable: bool) -> int:
    """A snapshot holds only whether a file is executable, so the other bits stay."""
    if bool(now & stat.S_IXUSR) == is_executable:
        return now
    return now | (now & 0o444) >> 2 if is_executable else now & ~0o111
