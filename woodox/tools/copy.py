"""Another state of the workspace, in a folder of its own."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from woodox.errors import Refused
from woodox.tools.workspace import Workspace


class Copy(NamedTuple):
    folder: Path
    borrowed: Sequence[str]
    """Paths that it shares, read-only, with what it is a copy of."""
    original: "Copy | None" = None
    """What it is a copy of, unless that is the workspace itself."""

    def has_room_for(self, name: str | Path) -> bool:
        """Whether the way to `name` is free of links and files, as another state's may not be."""
        path = self.folder.resolve() / name
        blocked = any(folder.is_file() for folder in path.parents)
        return not blocked and os.path.realpath(path) == str(path)

    def lenders(self, workspace: Path) -> dict[str, Path]:
        """The folder that really holds each borrowed path."""
        if self.original is None:
            return dict.fromkeys(self.borrowed, workspace)
        return dict.fromkeys(self.borrowed, self.original.folder) | self.original.lenders(workspace)

    def lender_of(self, name: Path, workspace: Path) -> Path | None:
        lenders = self.lenders(workspace)
        return next((lenders[str(p)] for p in (name, *name.parents) if str(p) in lenders), None)

    def sources(self, workspace: Path) -> dict[str, Path]:
        """What to mount or link at each borrowed path."""
        lenders = self.lenders(workspace)
        return {name: lenders[name] / name for name in filter(self.has_room_for, lenders)}

    def link_borrowed(self, workspace: Path) -> None:
        """For where nothing can be mounted."""
        for name, source in self.sources(workspace).items():
            if not (link := self.folder / name).exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(source)


@dataclass(frozen=True, kw_only=True)
class CopiedWorkspace(Workspace):
    """Lets the file tools see a copy where commands do: at the workspace's own path."""

    copy: Copy
    shown: Path

    def resolve(self, path: str, *, writing: bool = False) -> Path:
        try:
            given = Path(os.path.normpath(self.shown / os.path.expanduser(path)))  # noqa: PTH111
            # Once for the path as given, and once more for a link that leads back.
            real = self._in_copy(Path(os.path.realpath(self._in_copy(given, writing))), writing)
        except ValueError:
            return super().resolve(path, writing=writing)
        lender = next((f for f in self._lenders() if real.is_relative_to(f)), None)
        if lender and not real.is_relative_to(self.root):
            return Workspace(lender, self.store).resolve(str(real))
        try:
            return super().resolve(str(real), writing=writing)
        except Refused as refusal:
            raise Refused(refusal.guard, str(refusal).replace(str(real), path, 1)) from None

    def name(self, real: Path) -> str:
        top = next((f for f in (self.root, *self._lenders()) if real.is_relative_to(f)), None)
        return str(real.relative_to(top) if top else real)

    def _lenders(self) -> set[Path]:
        return set(self.copy.lenders(self.shown).values())

    def _in_copy(self, path: Path, writing: bool) -> Path:
        tops = (self.root, *(self._lenders() - {self.shown}), self.shown)
        if (top := next((top for top in tops if path.is_relative_to(top)), None)) is None:
            return path
        lender = self.copy.lender_of(name := path.relative_to(top), self.shown)
        if lender and writing:
            raise Refused("path", f"{name} is shared with other steps, so it is read-only here.")
        return (lender or self.root) / name
