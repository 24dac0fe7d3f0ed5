"""Bringing over from a part's copy what no snapshot holds, and so no merge by line can."""

import filecmp
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from woodox.agents.bench import copy_file
from woodox.memory.snapshots.listing import CACHES, is_direct
from woodox.runtime.team.site import Site

_TICK_OF_FILE_TIMES = 0.02


def carry_over(site: Site, paths: Iterable[str], to: Path) -> Iterator[str]:
    """Yields, in words, each edit that did not arrive as the part made it."""
    for path in site.ignored_and_deleted():
        if os.path.lexists(target := to / path) and is_direct(target.parent):
            if _is_anothers(site, path, target):
                yield f"{path} (not deleted, as another changed it)"
            else:
                target.unlink()
    for path in paths:
        yield from _copy(site, path, to)
    yield from _folders_and_permissions(site, to)


def write_last(sources: Iterable[Path]) -> None:
    """For those that a build did not see. Check tells a stale build by the order of writing."""
    if files := list(filter(is_direct, sources)):
        time.sleep(_TICK_OF_FILE_TIMES)
    for file in files:
        with suppress(OSError):
            file.chmod(file.stat().st_mode)


def _copy(site: Site, path: str, to: Path) -> Iterator[str]:
    source, target = site.folder / path, to / path
    if not os.path.lexists(source):
        yield f"{path} (lost with the step's copy)"
        return
    if _is_same(source, target):
        return
    is_blocked = not is_direct(target.parent) or any(map(Path.is_file, target.parents))
    if is_blocked or (os.path.lexists(target) and _is_anothers(site, path, target)):
        name = path.replace("/", "-") if is_blocked else path
        target = to / f"{name}.{site.part[-6:].lower()}"
        yield f"{path} (changed by another too; this one is {target.name})"
    target.unlink(missing_ok=True)
    copy_file(source, target)
    if not os.path.lexists(target):
        yield f"{path} (it could not be written)"


def _is_anothers(site: Site, path: str, target: Path) -> bool:
    found = target.lstat()
    return found.st_ctime_ns > site.originals.get(path, site.laid_at) or stat.S_ISDIR(found.st_mode)


def _is_same(source: Path, target: Path) -> bool:
    with suppress(OSError):
        if source.is_symlink() or target.is_symlink():
            return source.readlink() == target.readlink()
        return filecmp.cmp(source, target, shallow=False)
    return False


def _folders_and_permissions(site: Site, to: Path) -> Iterator[str]:
    """A snapshot has no empty folder, no repository, and of permissions only the one to run."""
    if not site.folder.is_dir():
        return
    usual = site.folder.parent.stat().st_mode & 0o777  # As the umask has it.
    for top, folders, files in os.walk(site.folder):
        here = Path(top).relative_to(site.folder)
        if ".git" in folders and not os.path.lexists(to / here / ".git"):
            yield f"{here / '.git'} (a step cannot make a repository)"
        if not (folders or files) and site.written_at(str(here)) and is_direct(to / here):
            with suppress(OSError):
                (to / here).mkdir(parents=True, exist_ok=True)
        folders[:] = [name for name in folders if name not in (".git", *CACHES)]
        for path in (here / name for name in files):
            mode = (site.folder / path).lstat().st_mode
            is_unusual = stat.S_ISREG(mode) and mode & 0o777 not in (usual, usual & 0o666)
            if is_unusual and site.written_at(str(path)) and is_direct(to / path):
                with suppress(OSError):
                    (to / path).chmod(mode & 0o777)
