"""Where settings come from: flags, then `WOODOX_*` variables, then `woodox.toml`.

No pydantic here: `woodox query` reads its one setting this way and must start at once.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from woodox.encoding import read_input
from woodox.errors import UsageError

SETTINGS_FILE = "woodox.toml"
DEFAULT_QUERY_TIMEOUT = 30.0


class Given(NamedTuple):
    value: Any
    origin: str


def existing_workspace(given: str | os.PathLike[str]) -> Path:
    if not (workspace := Path(given).expanduser().resolve()).is_dir():
        raise UsageError(f"The workspace {given} is not a folder. Give one with --workspace.")
    return workspace


def nearest(name: str, start: Path) -> Path | None:
    """The entry called `name` in `start` or the closest folder above it."""
    return next((path / name for path in (start, *start.parents) if (path / name).exists()), None)


def gather(workspace: Path, names: Iterable[str], flags: Mapping[str, Any]) -> dict[str, Given]:
    """Each setting's winning value, with words for where it was set."""
    given = _from_file(workspace)
    for name in names:
        variable = f"WOODOX_{name.upper()}"
        if value := os.environ.get(variable):
            given[name] = Given(value, variable)
    for name, value in flags.items():
        if value is not None:
            given[name] = Given(value, "--" + name.replace("_", "-"))
    return given


def _from_file(workspace: Path) -> dict[str, Given]:
    if (path := nearest(SETTINGS_FILE, workspace)) is None:
        return {}
    import tomllib

    try:
        table = tomllib.loads(read_input(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Correct that line.") from error
    given = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name in given:
            raise UsageError(f"{path} sets `{name}` twice. Remove one.")
        if name in ("allow_path", "shapes", "knowledge_base"):
            value = _relative_to(path.parent, value)
        given[name] = Given(value, f"`{key}` in {path}")
    return given


def _relative_to(folder: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_relative_to(folder, item) for item in value]
    return folder / Path(value).expanduser() if isinstance(value, str) else value


def query_timeout(workspace: Path, flag: float | None) -> float:
    given = gather(workspace, ["query_timeout"], {"query_timeout": flag}).get("query_timeout")
    if given is None:
        return DEFAULT_QUERY_TIMEOUT
    try:
        if 0 < (seconds := float(given.value)) < 1e8:
            return seconds
    except (TypeError, ValueError):
        pass
    raise UsageError(f"{given.origin} is {given.value!r}. Give a number of seconds above 0.")
