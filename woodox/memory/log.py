"""L0: every node, append-only, with one hash chain per task. The only source of truth.

A record is a whole node, or an amendment: a document with no `@type`, whose values replace
those of the same keys. An empty list removes its key.
"""

import hashlib
import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from woodox.errors import UsageError, WoodoxError
from woodox.ontology.terms import WX, Document

FORMAT_VERSION = 1
BLOB = f"{WX}blob:"
_END = 2**63 - 1
_REMEDY = "Restore it from a backup, or give another --store."

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE records (
    position INTEGER PRIMARY KEY,
    task TEXT NOT NULL,
    node TEXT NOT NULL,
    type TEXT,
    body TEXT NOT NULL,
    hash BLOB NOT NULL
);
CREATE INDEX records_by_task ON records (task);
CREATE INDEX records_by_node ON records (node);
CREATE INDEX tasks ON records (position) WHERE type = 'wx:Task';
CREATE TABLE blobs (hash BLOB PRIMARY KEY, body BLOB NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Record(NamedTuple):
    position: int
    task: str
    document: Document
    hash: bytes


def blob_iri(text: str) -> str:
    return BLOB + hashlib.sha256(text.encode()).hexdigest()


class Log:
    def __init__(self, path: Path | None) -> None:
        """Open or create the log at `path`. None gives an empty one that is kept nowhere."""
        self._path = path
        self._lock = threading.Lock()
        try:
            with ExitStack() as on_failure:
                self._db = sqlite3.connect(
                    path or ":memory:", timeout=60, isolation_level=None, check_same_thread=False
                )
                on_failure.callback(self._db.close)
                # Bad UTF-8 then raises what `_connection` takes for damage.
                self._db.text_factory = bytes.decode
                self._prepare()
                on_failure.pop_all()
        except sqlite3.Error as error:
            raise UsageError(f"Cannot open {path}: {error}. {_REMEDY}") from error

    def _prepare(self) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise UsageError(
                f"{self._path} has format {version}, from a newer Woodox; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade Woodox, or give another --store."
            )
        tables = {name for (name,) in self._db.execute("SELECT name FROM sqlite_master")}
        if version == 0 and not tables:
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.executescript(_SCHEMA)
        elif version < 1 or not tables >= {"records", "blobs"}:
            raise UsageError(f"{self._path} is not a Woodox log. {_REMEDY}")
        self._db.execute("PRAGMA synchronous = FULL")
        # A short write-ahead file is soon reused, and an overwrite syncs faster than growth.
        self._db.execute("PRAGMA wal_autocheckpoint = 128")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def append(self, task: str, documents: Sequence[Document], blobs: Sequence[str] = ()) -> None:
        """Add the documents, and the blobs that they name, all together or not at all."""
        bodies = [text.encode() for text in blobs]
        packed = [(hashlib.sha256(body).digest(), zlib.compress(body, 3)) for body in bodies]
        with self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", packed)
            last = db.execute(
                "SELECT hash FROM records WHERE task = ? ORDER BY position DESC LIMIT 1", (task,)
            ).fetchone()
            link = last[0] if last else b""
            for document in documents:
                body = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
                link = hashlib.sha256(link + body.encode()).digest()
                db.execute(
                    "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?)",
                    (task, document["@id"], document.get("@type", [None])[0], body, link),
                )

    def records(self, after: int, limit: int) -> list[Record]:
        return self._records("position > ? ORDER BY position LIMIT ?", after, limit)

    def history(self, task: str, after: int = 0, until: int = _END) -> Iterator[Record]:
        """A task's records in order, a page at a time, so that a long task costs no memory."""
        page = "task = ? AND position > ? AND position <= ? ORDER BY position LIMIT 200"
        while records := self._records(page, task, after, until):
            yield from records
            after = records[-1].position

    def latest(self, task: str, name: str | None = None) -> Record | None:
        """A task's last record, or the last that begins a node of the type `name`."""
        last = "task = ?1 AND (?2 IS NULL OR type = ?2) ORDER BY position DESC LIMIT 1"
        return next(iter(self._records(last, task, name)), None)

    def end_of_step(self, task: str, step: int) -> int:
        """The position of the last record before the model call that follows the first `step`."""
        calls = self._select(
            "SELECT position FROM records WHERE task = ? AND type = 'wx:ModelCall' "
            "ORDER BY position",
            task,
        )
        if not 0 <= step <= len(calls):
            raise UsageError(f"There is no step {step}. Give one from 0 to {len(calls)}.")
        return int(calls[step][0]) - 1 if step < len(calls) else _END

    def _records(self, condition: str, *values: object) -> list[Record]:
        query = f"SELECT position, task, body, hash FROM records WHERE {condition}"
        rows = self._select(query, *values)
        with self._decoding():
            return [Record(place, task, json.loads(body), link) for place, task, body, link in rows]

    def node(self, iri: str) -> Document | None:
        return next(iter(self._current("node = ?", iri)), None)

    def nodes(self, task: str) -> list[Document]:
        """A task's nodes as they stand now, oldest first."""
        return self._current("task = ?", task)

    def of_type(self, name: str, task: str | None = None) -> list[Document]:
        """Every node of a type that is never amended, oldest first."""
        if task is None:
            return self._current("type = ?", name)
        return self._current("task = ? AND type = ?", task, name)

    def tasks(self) -> list[str]:
        """Every task's IRI, newest first."""
        rows = self._select(
            "SELECT node FROM records WHERE type = 'wx:Task' ORDER BY position DESC"
        )
        return [iri for (iri,) in rows]

    def totals(self, task: str) -> tuple[int, int, int, int]:
        """A task's model calls, tool calls, input tokens and output tokens."""
        (row,) = self._select(
            "SELECT total(type = 'wx:ModelCall'), total(type = 'wx:ToolCall'), "
            "total(json_extract(body, '$.inputTokens')), "
            "total(json_extract(body, '$.outputTokens')) "
            "FROM records WHERE task = ? AND type IN ('wx:ModelCall', 'wx:ToolCall')",
            task,
        )
        return int(row[0]), int(row[1]), int(row[2]), int(row[3])

    def blob(self, iri: str) -> str | None:
        try:
            digest = bytes.fromhex(iri.removeprefix(BLOB))
        except ValueError:
            return None
        rows = self._select("SELECT body FROM blobs WHERE hash = ?", digest)
        with self._decoding():
            return zlib.decompress(rows[0][0]).decode() if rows else None

    def _current(self, condition: str, *values: str) -> list[Document]:
        nodes: dict[str, Document] = {}
        query = f"SELECT node, body FROM records WHERE {condition} ORDER BY position"
        rows = self._select(query, *values)
        with self._decoding():
            for iri, body in rows:
                nodes.setdefault(iri, {}).update(json.loads(body))
        return [{k: v for k, v in node.items() if v != []} for node in nodes.values()]

    def _select(self, query: str, *parameters: object) -> list[Any]:
        with self._connection() as db:
            return db.execute(query, parameters).fetchall()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._db
            except UnicodeDecodeError as error:
                raise self._damaged(error) from error
            except sqlite3.Error as error:
                code = getattr(error, "sqlite_errorname", "")
                if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                    raise self._damaged(error) from error
                raise WoodoxError(f"The log at {self._path} failed: {error}.") from error

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """SQLite does not notice damage inside a value."""
        try:
            yield
        except (ValueError, zlib.error) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> UsageError:
        return UsageError(f"{self._path} is damaged: {error}. {_REMEDY}")
