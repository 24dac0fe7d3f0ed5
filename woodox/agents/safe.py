"""What an unfinished task needs and the log may not hold. It goes when the task is finished."""

import json
import os
from contextlib import suppress
from pathlib import Path

from woodox.agents.transcript import reply_from_json
from woodox.memory.snapshots.git import write_whole
from woodox.models.protocol import Reply

_SALT_BYTES = 16


class Safe:
    def __init__(self, folder: Path) -> None:
        folder.chmod(0o700)
        self._salt = folder / "salt"
        self._reply = folder / "reply"

    def salt(self) -> bytes:
        """So that a secret keeps its mask when the task is resumed."""
        if not self._salt.exists() or self._salt.stat().st_size < _SALT_BYTES:
            write_whole(self._salt, os.urandom(_SALT_BYTES))
        return self._salt.read_bytes()

    def keep_reply(self, call: str, whole: str) -> None:
        """For a reply that is masked in the log. Its calls must be made as the model wrote them."""
        write_whole(self._reply, json.dumps({call: whole}).encode())

    def reply(self, call: str) -> Reply | None:
        with suppress(OSError, ValueError, KeyError):
            return reply_from_json(json.loads(self._reply.read_bytes())[call])
        return None
