"""The paths that a frame lets Do change."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Self

from woodox.ontology.nodes import Frame
from woodox.text import listed

Parts = Sequence[str]
_ANY_DEPTH = "**"


class Scope:
    """Globs start at the workspace, and one that names a folder covers all that it holds."""

    def __init__(self, globs: Iterable[str], *, is_read_only: bool = False) -> None:
        self._globs = list(globs)
        self.is_read_only = is_read_only
        self._open = [_parts(glob) for glob in self._globs if glob[0] != "!"]
        self._barred = [_parts(glob[1:]) for glob in self._globs if glob[0] == "!"]
        self.is_limited = is_read_only or bool(self._globs)

    @classmethod
    def of(cls, frame: Frame) -> Self:
        return cls(frame.scope, is_read_only=frame.who == "read-only")

    def __str__(self) -> str:
        if self.is_read_only:
            return "The task is read-only."
        inside = listed([glob for glob in self._globs if glob[0] != "!"], 20)
        outside = listed([glob[1:] for glob in self._globs if glob[0] == "!"], 20)
        limits = [f"only {inside}"] * bool(inside) + [f"nothing in {outside}"] * bool(outside)
        return f"The task may change {', and '.join(limits)}."

    def allows(self, path: str) -> bool:
        parts = path.split("/")
        is_open = not self._open or any(_covers(glob, parts) for glob in self._open)
        return is_open and not self._bars(parts)

    def allows_any_in(self, folder: str) -> bool:
        parts = folder.split("/")
        is_open = not self._open or any(_may_cover(glob, parts) for glob in self._open)
        return is_open and not self._bars(parts)

    def divides(self, folder: str) -> bool:
        """Whether a glob names something inside the folder."""
        parts = folder.split("/")
        return any(
            len(glob) > len(parts) and _ANY_DEPTH not in glob[: len(parts)]
            for glob in (*self._open, *self._barred)
            if _may_cover(glob, parts)
        )

    def _bars(self, parts: Parts) -> bool:
        return self.is_read_only or any(_covers(glob, parts) for glob in self._barred)


def _parts(glob: str) -> Parts:
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    # As people expect of `*.py`.
    return [_ANY_DEPTH, *parts] if "/" not in glob and "*" in glob else parts


def _covers(glob: Parts, path: Parts) -> bool:
    if not glob:
        return True
    if glob[0] == _ANY_DEPTH:
        return any(_covers(glob[1:], path[start:]) for start in range(len(path) + 1))
    return bool(path) and _fits(path[0], glob[0]) and _covers(glob[1:], path[1:])


def _may_cover(glob: Parts, folder: Parts) -> bool:
    if not (glob and folder) or glob[0] == _ANY_DEPTH:
        return True
    return _fits(folder[0], glob[0]) and _may_cover(glob[1:], folder[1:])


def _fits(name: str, glob: str) -> bool:
    return name == glob or fnmatchcase(name, glob)  # A folder may be called `[id]`.
