"""The files under the paths that a user names, and the folders that hold one event in each file."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from woodox.errors import UsageError
from woodox.traces.formats import openhands, openhands_sdk
from woodox.traces.reading.json_stream import records_in
from woodox.traces.reading.unpacking import UNREADABLE, unpacked

_EVENT_FILE = re.compile(r"(?:event-)?(\d+)(?:-[\w-]+)?\.json(?:\.gz)?")
_TRACE_FILE = re.compile(r".*\.(?:json|jsonl|ndjson|traj)(?:\.gz)?", re.IGNORECASE)
_COMPANION = re.compile(
    r"\..*|(?:.*\.)?meta(?:data)?\.json|(?:sessions-index|base_state|settings.*|config)\.json"
)
# `event_cache` is a second copy of OpenHands' events.
_NOT_ENTERED = {".git", ".venv", "node_modules", "__pycache__", "__MACOSX", "event_cache"}


@dataclass(slots=True)
class Source:
    path: Path
    is_named: bool
    size: int
    events: tuple[Path, ...] = ()
    """If `path` is a folder of events, their files in order."""

    @property
    def looks_like_trace(self) -> bool:
        name = self.path.name
        return bool(self.size and _TRACE_FILE.fullmatch(name)) and not _COMPANION.fullmatch(name)


def sources_in(paths: Iterable[Path], unlisted: list[OSError]) -> list[Source]:
    """Folders that cannot be listed are added to `unlisted`."""
    folders: dict[Path, dict[Path, bool]] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (it does not raise)
            raise UsageError(f"{path} does not exist. Check the path.")
        if not path.is_dir():
            folders.setdefault(path.parent, {})[path] = True
        for top, below, names in os.walk(path, onerror=unlisted.append) if path.is_dir() else ():
            below[:] = sorted(set(below) - _NOT_ENTERED)
            # `run.json` comes before `run.cont-1.json`, to which it refers.
            for name in sorted(names, key=lambda name: (name.split(".")[0], len(name), name)):
                if os.path.isfile(file := Path(top, name)):  # noqa: PTH113
                    folders.setdefault(Path(top), {}).setdefault(file, False)
    return [source for folder, files in folders.items() for source in _sources(folder, files)]


def _sources(folder: Path, files: dict[Path, bool]) -> Iterator[Source]:
    numbered = {
        file: int(found[1]) for file in files if (found := _EVENT_FILE.fullmatch(file.name))
    }
    events = tuple(sorted(numbered, key=numbered.__getitem__))
    if any(map(_holds_one_event, events[:3])):
        yield Source(folder, False, sum(map(size_of, events)), events)
    else:
        numbered = {}
    for file, is_named in files.items():
        if file not in numbered:
            yield Source(file, is_named, size_of(file))


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0


def _holds_one_event(file: Path) -> bool:
    if not file.is_file():
        return False  # A pipe can be read only once.
    try:
        with unpacked(file) as stream:
            records = records_in(stream, lambda line, problem: None)
            (_, first), second = next(records, (0, None)), next(records, None)
    except UNREADABLE:
        return False
    if not isinstance(first, dict) or second is not None:
        return False
    return openhands.is_event(first) or openhands_sdk.is_event(first)
