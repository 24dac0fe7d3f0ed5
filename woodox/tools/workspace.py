"""Which paths a file tool may touch, once links are resolved."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from woodox.errors import Refused
from woodox.memory.store import STORE_NAME
from woodox.settings.sources import SETTINGS_FILE


@dataclass(frozen=True)
class Workspace:
    root: Path
    store: Path
    also_allowed: Sequence[Path] = ()

    def resolve(self, path: str, *, writing: bool = False) -> Path:
        try:
            real = Path(os.path.realpath(self.root / path))
        except ValueError as error:
            raise Refused("path", f"{path!r} is not a valid path.") from error
        top = next((t for t in (self.root, *self.also_allowed) if real.is_relative_to(t)), None)
        if top is None:
            raise Refused("path", f"{path} is outside the workspace, once links are resolved.")
        parts = [part.lower() for part in real.relative_to(top).parts]
        if STORE_NAME in parts or (
            real.is_relative_to(self.store) and self.store.is_relative_to(top)
        ):
            raise Refused("path", f"{path} is in Woodox's store. Use `recall` to read history.")
        if writing and ".git" in parts:
            raise Refused("path", f"{path} is git's own data. Change it only by running git.")
        if writing and parts == [SETTINGS_FILE]:
            raise Refused(
                "path", f"{path} sets this agent's own limits. Only the user may edit it."
            )
        return real

    def name(self, real: Path) -> str:
        return str(real.relative_to(self.root) if real.is_relative_to(self.root) else real)
