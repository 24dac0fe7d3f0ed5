"""The files that a foreign tool call plainly wrote, as the graph has them."""

import posixpath
import re

from woodox.ontology.nodes import Change
from woodox.traces.deeds import plain_writes
from woodox.traces.file_writes import VAGUE, with_slashes
from woodox.traces.trace import Action

_CHANGES: dict[str, Change] = {
    "create": "added",
    "replace": "added",
    "edit": "modified",
    "delete": "deleted",
}
_OVERWROTE = re.compile(r"has been updated|overwr[io]t", re.IGNORECASE)


def files_written(action: Action, workspace: str) -> dict[str, Change]:
    """Each path, within the workspace if it lies there, and its change."""
    written: dict[str, Change] = {}
    for write in plain_writes(action):
        if (change := _CHANGES.get(write.how)) and not VAGUE.search(write.path):
            name = posixpath.normpath(write.path.strip())
            if workspace:
                name = name.removeprefix(with_slashes(workspace).rstrip("/") + "/")
            was_there = change == "added" and _OVERWROTE.search(action.result or "", 0, 400)
            written[name] = "modified" if was_there else change
    return written
