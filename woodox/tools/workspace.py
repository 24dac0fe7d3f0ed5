"""Which paths a file tool may touch, once links are resolved."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from woodox.errors import Refused
from woodox.memory.store import STORE_NAME, Store
from woodox.settings.sources import SETTINGS_FILE, nearest
from woodox.tools.credentials import credentials


@dataclass(frozen=True)
class Workspace:
    root: Path
    store: Path
    also_allowed: Sequence[Path] = ()

    def __post_init__(self) -> None:
        # Every comparison here and in the sandbox is between real paths.
        object.__setattr__(self, "root", self.root.resolve())
        object.__setattr__(self, "store", self.store.resolve())
        object.__setattr__(self, "also_allowed", tuple(p.resolve() for p in self.also_allowed))

    @property
    def tops(self) -> tuple[Path, ...]:
        return self.root, *self.also_allowed

    @cached_property
    def store_paths(self) -> list[Path]:
        """The store, or just its own entries if the user's files share its folder."""
        shared = any(top.is_relative_to(self.store) for top in self.tops)
        return Store(self.store).own_paths() if shared else [self.store]

    @cached_property
    def credentials(self) -> list[Path]:
        """Logins that stay closed: all but those that the user allowed by name."""
        return [path for path in credentials() if path not in self.tops]

    @cached_property
    def settings_files(self) -> list[Path]:
        """The settings in force, and the file that would take their place."""
        own = self.root / SETTINGS_FILE
        return [own, (nearest(SETTINGS_FILE, self.root) or own).resolve()]

    def resolve(self, path: str, *, writing: bool = False) -> Path:
        # Taken literally, `~/x` would make a folder called `~` in the workspace.
        given = Path(path).expanduser() if path.partition("/")[0] == "~" else path
        try:
            real = Path(os.path.realpath(self.root / given))
        except ValueError as error:
            raise Refused("path", f"{path!r} is not a valid path.") from error
        top = next((top for top in self.tops if real.is_relative_to(top)), None)
        if top is None:
            raise Refused("path", f"{path} is outside the workspace, once links are resolved.")
        inside = real.relative_to(top).parts
        on_the_way = {top.joinpath(*inside[: depth + 1]) for depth in range(len(inside))}
        parts = [part.lower() for part in inside]
        if STORE_NAME in parts or on_the_way.intersection(self.store_paths):
            raise Refused("path", f"{path} is in Woodox's store. Use `recall` to read history.")
        if on_the_way.intersection(self.credentials):
            raise Refused("path", f"{path} holds the user's credentials.")
        if writing and ".git" in parts:
            raise Refused("path", f"{path} is git's own data. Change it only by running git.")
        if writing and (parts == [SETTINGS_FILE] or real in self.settings_files):
            raise Refused(
                "path", f"{path} sets this agent's own limits. Only the user may edit it."
            )
        return real

    def name(self, real: Path) -> str:
        return str(real.relative_to(self.root) if real.is_relative_to(self.root) else real)
