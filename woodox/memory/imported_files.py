"""Which files were imported, and as they stood then. Without it, an import is only slower."""

import json

from woodox.memory.log import Log

_TABLE = (
    "CREATE TABLE IF NOT EXISTS imported_files "
    "(name BLOB PRIMARY KEY, stamp BLOB NOT NULL, problems TEXT NOT NULL) WITHOUT ROWID"
)


def known_files(log: Log) -> dict[bytes, list[str]]:
    """Each file's stamp, and the problems that it had."""
    if not log.database.select("SELECT 1 FROM sqlite_master WHERE name = 'imported_files'"):
        return {}
    rows = log.database.select("SELECT stamp, problems FROM imported_files")
    with log.database.decoding():
        return {stamp: json.loads(problems) for stamp, problems in rows}


def note_file(log: Log, name: bytes, stamp: bytes, problems: list[str]) -> None:
    with log.database.transaction() as db:
        db.execute(_TABLE)
        row = name, stamp, json.dumps(problems)
        db.execute("INSERT OR REPLACE INTO imported_files VALUES (?, ?, ?)", row)


def forget_files(log: Log) -> None:
    """After a removal, any file may again hold something new."""
    with log.database.transaction() as db:
        db.execute("DROP TABLE IF EXISTS imported_files")
