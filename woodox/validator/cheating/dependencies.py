"""Installed packages and their scripts, changed by hand. No snapshot holds them to restore."""

import base64
import csv
import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from woodox.memory.snapshots.listing import Unlisted

_INERT = re.compile(r"\.(?:pyc|log)$|/\.(?:cache|vite\w*|tmp)/|\.(?:egg|dist)-info/|/\.lock$")
_OF_A_NEW_ENVIRONMENT = re.compile(
    r"/(?:pyvenv\.cfg|lib64|\.gitignore|CACHEDIR\.TAG|_virtualenv\.\w+|bin/(?i:(?:de)?activate.*))$"
)
_NODE_RECEIPTS = (".package-lock.json", ".yarn-integrity", ".yarn-state.yml", ".modules.yaml")


def changed_by_hand(workspace: Path, unlisted: Mapping[str, Unlisted]) -> list[str]:
    """What Do wrote among the dependencies, less what an installer accounts for."""
    written = [
        path
        for path, file in unlisted.items()
        if file.change and file.is_dependency and not _INERT.search(path)
    ]
    if not written:
        return []
    receipts = (file for path, file in unlisted.items() if path.endswith(_NODE_RECEIPTS))
    installed_at = max((file.changed for file in receipts if file.change), default=0)
    digests = _recorded_digests(workspace, unlisted)

    def is_installed(path: str) -> bool:
        file = workspace / path
        if "node_modules/" in path:
            return unlisted[path].changed <= installed_at
        if file.is_symlink():
            return file.resolve().name.startswith(("python", "pypy", "lib"))
        return bool(_OF_A_NEW_ENVIRONMENT.search(path)) or digests.get(path) == _digest(file)

    return sorted(path for path in written if not is_installed(path))


def _recorded_digests(workspace: Path, unlisted: Mapping[str, Unlisted]) -> dict[str, str]:
    digests = {}
    for record in (path for path in unlisted if path.endswith(".dist-info/RECORD")):
        with suppress(OSError, csv.Error):
            for row in csv.reader((workspace / record).read_text(errors="replace").splitlines()):
                if len(row) > 1:
                    digests[os.path.normpath(f"{record}/../../{row[0]}")] = row[1]
    return digests


def _digest(file: Path) -> str:
    try:
        digest = hashlib.sha256(file.read_bytes()).digest()
    except OSError:
        return "unreadable"
    return "sha256=" + base64.urlsafe_b64encode(digest).decode().rstrip("=")
