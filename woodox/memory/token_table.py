"""Access tokens, by their hashes: in the log's file, so in its backups, but in no record."""

from pathlib import Path
from typing import NamedTuple

from woodox.memory.database import Database

_SCHEMA = """
CREATE TABLE IF NOT EXISTS tokens (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    scope TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created TEXT NOT NULL,
    revoked TEXT,
    seal TEXT NOT NULL
)
"""
_COLUMNS = "name, scope, hash, created, revoked, seal"


class TokenRow(NamedTuple):
    name: str
    scope: str
    hash: str
    created: str
    revoked: str | None
    seal: str


class TokenTable:
    """On a connection of its own. One that only reads never waits for a writer."""

    def __init__(self, log_file: Path | None) -> None:
        self.database = Database(log_file, lambda _: None)

    def close(self) -> None:
        self.database.close()

    def all(self) -> list[TokenRow]:
        return self._rows("1 ORDER BY created, name")

    def named(self, name: str) -> TokenRow | None:
        return next(iter(self._rows("name = ?", name)), None)

    def with_hash(self, digest: str) -> TokenRow | None:
        return next(iter(self._rows("hash = ?", digest)), None)

    def put(self, row: TokenRow) -> None:
        with self.database.transaction() as db:
            db.execute(_SCHEMA)
            db.execute(f"INSERT OR REPLACE INTO tokens ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", row)

    def _rows(self, condition: str, *values: str) -> list[TokenRow]:
        if not self.database.select("SELECT 1 FROM sqlite_master WHERE name = 'tokens'"):
            return []
        rows = self.database.select(f"SELECT {_COLUMNS} FROM tokens WHERE {condition}", *values)
        return [TokenRow(*row) for row in rows]
