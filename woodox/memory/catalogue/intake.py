"""Adding a stretch of the log to the catalogue."""

import sqlite3
from collections.abc import Iterable

import msgspec

from woodox.memory.catalogue.sums import CLAIM_VERDICTS, Sums, milliseconds
from woodox.memory.log import Log
from woodox.memory.search.words import indexed
from woodox.ontology.terms import Document
from woodox.text import one_line

OWN = "own"

_ANOTHER_STORE = "woodox"
_LONGEST_GOAL = 200
_LONGEST_SEARCHED = 10_000
_USAGE = {"inputTokens", "outputTokens", "cost"}
_SHOWN = {"status", "level", "goal", "summary", "createdAt", "judgedBy", "awaits", "agent"}
_STRETCH = """
SELECT position, task, type, CAST(body AS BLOB) FROM records NOT INDEXED
WHERE position > ? AND position <= ? AND (type IS NULL OR type IN (
    'wx:Task', 'wx:ModelCall', 'wx:Verdict', 'wx:Claim', 'wx:Assertion', 'wx:Intervention'
)) ORDER BY position
"""


def take_in(db: sqlite3.Connection, log: Log, after: int, until: int) -> None:
    sums, begun = Sums(), {}
    changed: dict[str, None] = {}
    nodes: dict[str, Document] = {}
    for position, task, kind, body in log.database.select(_STRETCH, after, until):
        with log.database.decoding():
            iri = (document := msgspec.json.decode(body))["@id"]
        if kind:
            nodes[iri] = document
            sums.add(task, kind, document)
        elif iri in nodes:
            nodes[iri] = nodes[iri] | document
        if kind == "wx:Task":
            begun[iri] = position
        if iri == task and not _SHOWN.isdisjoint(document):
            changed[iri] = None
        elif kind is None and not _USAGE.isdisjoint(document):
            # An imported reply's counts change if its file grows while it is being written.
            for moment, sign in ((position - 1, -1), (position, 1)):
                sums.add_call(task, log.node(iri, moment) or {}, sign)
        elif kind == "wx:Intervention":
            answers = ([question] for question in document.get("wasDerivedFrom", ()))
            db.executemany("INSERT OR IGNORE INTO answered VALUES (?)", answers)
    sums.write(db)

    def look_up(iris: Iterable[str]) -> list[Document]:
        wanted = list(iris)
        nodes.update(log.several([iri for iri in wanted if iri not in nodes]))
        return [nodes[iri] for iri in wanted if iri in nodes]

    tasks = look_up(changed)
    verdicts = look_up(task["judgedBy"] for task in tasks if task.get("judgedBy"))
    look_up(claim for verdict in verdicts for claim in verdict.get("claim", ()))
    for each in tasks:
        _write_task(db, each, begun.get(each["@id"]), nodes)


def _write_task(
    db: sqlite3.Connection, task: Document, position: int | None, nodes: dict[str, Document]
) -> None:
    iri = task["@id"]
    source = task.get("format") or (_ANOTHER_STORE if "@index" in task else OWN)
    if task.get("awaits") and source == OWN:
        db.execute("REPLACE INTO asked VALUES (?, ?)", (iri, task["awaits"]))
    elif position is None:
        db.execute("DELETE FROM asked WHERE task = ?", (iri,))
    if "carriesOut" in task:
        db.execute("REPLACE INTO parts VALUES (?, ?)", (iri, task.get("parent")))
        return
    if position is None:
        (position,) = db.execute("SELECT position FROM tasks WHERE task = ?", (iri,)).fetchone()
    verdict = nodes.get(task.get("judgedBy") or "", {})
    claims = [nodes[claim]["verdict"] for claim in verdict.get("claim", ()) if claim in nodes]
    row = (
        *(position, iri, milliseconds(task["createdAt"]), task["status"], task["status"]),
        *(task["level"], source, task.get("submittedBy"), verdict.get("decision")),
        *(verdict.get("hri"), *map(claims.count, CLAIM_VERDICTS), task.get("agent")),
        *(task["createdAt"], one_line(task["goal"], _LONGEST_GOAL)),
    )
    db.execute(f"REPLACE INTO tasks VALUES ({', '.join('?' * len(row))})", row)
    text = "\n".join(task[key][:_LONGEST_SEARCHED] for key in ("goal", "summary"))
    words = f"{iri.rpartition(':')[2]} {indexed(text)}"
    # Unlike REPLACE, a plain INSERT lets FTS5 keep many rows in memory before it writes.
    if db.execute("SELECT 1 FROM words WHERE rowid = ?", (position,)).fetchone():
        db.execute("DELETE FROM words WHERE rowid = ?", (position,))
    db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (position, words))
