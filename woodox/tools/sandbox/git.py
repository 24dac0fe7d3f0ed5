"""Where a workspace's git data lies, and which parts of it can start a program."""

from collections.abc import Iterator
from pathlib import Path

# `commondir` would point git at another folder's hooks and config.
_STEERING = ("hooks", "config", "config.worktree", "commondir")


def pointed_to(dot_git: Path) -> list[Path]:
    """The folders that a `.git` file points to: its own, then a worktree's repository."""
    try:
        own = (dot_git.parent / dot_git.read_text().removeprefix("gitdir:").strip()).resolve()
        if not (own / "HEAD").is_file():
            return []
        return [own, own.parent.parent] if (own / "commondir").exists() else [own]
    except (OSError, ValueError):
        return []


def data_folders(workspace: Path) -> list[Path]:
    """The folders that a commit writes to.

    A `.git` file can name any folder, so it counts only if that folder names it in return.
    """
    dot_git = workspace / ".git"
    if dot_git.is_dir():
        return [] if dot_git.is_symlink() else [dot_git]
    folders = pointed_to(dot_git)
    return folders if folders and _checkout_of(folders[0]) == workspace else []


def steering_files(workspace: Path) -> Iterator[Path]:
    """What the user's next git command would obey, whether or not it exists yet."""
    if (dot_git := workspace / ".git").is_file():
        yield dot_git
    for folder in data_folders(workspace):
        for own in _git_folders(folder):
            yield from (own / name for name in _STEERING)


def _git_folders(folder: Path) -> Iterator[Path]:
    """A repository, its worktrees and its submodules, whose names may hold slashes."""
    if (folder / "HEAD").is_file():
        yield folder
        below = [*folder.glob("modules/*"), *folder.glob("worktrees/*")]
    else:
        below = list(folder.glob("*"))
    for entry in below:
        if entry.is_dir() and not entry.is_symlink():
            yield from _git_folders(entry)


def _checkout_of(folder: Path) -> Path | None:
    try:
        if (backlink := folder / "gitdir").is_file():
            return (folder / backlink.read_text().strip()).resolve().parent
        # A submodule names its checkout in its config.
        for line in (folder / "config").read_text().splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "worktree":
                return (folder / value.strip()).resolve()
    except (OSError, ValueError):
        pass
    return None
