"""What the operator has fixed, and no caller can change."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from woodox.errors import UsageError
from woodox.memory.log import Log
from woodox.memory.store import Store
from woodox.service.limits import Limits
from woodox.settings.schema import Settings
from woodox.settings.sources import existing_workspace


@dataclass(frozen=True)
class Host:
    store: Store
    log: Log
    roots: tuple[Path, ...]
    """Tasks run only under these. The first is for a task that names no workspace."""
    flags: Mapping[str, Any]
    """The settings that the operator gave, as `Runtime` takes them."""
    settings: Settings
    """All the settings, as they hold in the first root."""
    limits: Limits

    @classmethod
    def open(
        cls,
        roots: Iterable[str | os.PathLike[str]] = (),
        store: str | os.PathLike[str] | None = None,
        flags: Mapping[str, Any] | None = None,
        limits: Limits | None = None,
    ) -> Self:
        folders = tuple(map(existing_workspace, [*roots] or ["."]))
        place = Store.locate(store, folders[0])
        if any(folder.is_relative_to(place.folder) for folder in folders):
            raise UsageError("The store may not hold a root. Give another --store.")
        settings = Settings.load(folders[0], flags := flags or {})
        return cls(place, place.open_log(create=True), folders, flags, settings, limits or Limits())
