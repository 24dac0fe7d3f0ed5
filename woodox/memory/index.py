"""L2 on disk: an Oxigraph index of the log, with a named graph for each task.

Only one process may hold it. So runs never touch it, and a reader locks it, catches it up with
the log, takes a private copy (hard links) and lets go.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pyoxigraph
from pyoxigraph import DefaultGraph, NamedNode, Quad

from woodox.memory.log import Log, Record
from woodox.memory.store import Store, discard, locked
from woodox.ontology.terms import Document, predicate, quads

_BATCH = 5000
_BULK = 2000


def apply(
    graph: pyoxigraph.Store, documents: Iterable[tuple[Document, NamedNode | DefaultGraph]]
) -> None:
    """Bring a graph up to date with log records. Applying a stretch again does no harm."""
    merged: dict[str, tuple[Document, NamedNode | DefaultGraph]] = {}
    for document, name in documents:
        merged.setdefault(document["@id"], ({}, name))[0].update(document)
    fresh: list[Quad] = []
    for iri, (document, name) in merged.items():
        if "@type" not in document:
            for key in document.keys() - {"@id"}:
                for old in list(
                    graph.quads_for_pattern(NamedNode(iri), predicate(key), None, name)
                ):
                    graph.remove(old)
        fresh.extend(quads(document, name))
    # The bulk loader is three times as fast on disk, but writes files of its own each time.
    (graph.bulk_extend if len(fresh) > _BULK else graph.extend)(fresh)


def task_as_of(log: Log, task: str, position: int) -> pyoxigraph.Store:
    """One task's graph as it stood, straight from the log."""
    graph, records = pyoxigraph.Store(), log.history(task, until=position)
    while batch := list(islice(records, _BATCH)):
        apply(graph, ((record.document, NamedNode(task)) for record in batch))
    return graph


def private_copy(
    store: Store, log: Log, destination: Path, *, rebuild: bool = False
) -> pyoxigraph.Store:
    """All of history as it stands now, for this reader alone."""
    with store.in_use(), locked(store.index_lock):
        if not rebuild:
            # The log holds everything, so a damaged index is simply built again.
            with suppress(OSError, RuntimeError):
                return _copy(store.index, log, destination)
        discard(store.index)
        discard(destination)
        return _copy(store.index, log, destination)


def catch_up(store: Store, log: Log) -> None:
    with store.in_use(), locked(store.index_lock):
        _caught_up(store.index, log)


def _copy(folder: Path, log: Log, destination: Path) -> pyoxigraph.Store:
    _caught_up(folder, log).backup(destination)
    return pyoxigraph.Store.read_only(str(destination))


def _caught_up(folder: Path, log: Log) -> pyoxigraph.Store:
    bookmark = folder / "bookmark"
    last = marked(log, bookmark.read_text(errors="replace")) if bookmark.exists() else None
    if last is None:
        discard(folder)
    index = pyoxigraph.Store(folder)
    if last and not any(index.quads_for_pattern(NamedNode(last.document["@id"]), None, None)):
        raise RuntimeError("The index has lost what its bookmark says it holds.")
    for records in log.batches(last.position if last else 0, _BATCH):
        # Without a bookmark, an index that a crash left half updated is rebuilt.
        bookmark.unlink(missing_ok=True)
        apply(index, ((record.document, NamedNode(record.task)) for record in records))
        index.flush()
        bookmark.write_text(mark_of(records[-1]))
    return index


def mark_of(record: Record) -> str:
    return f"{record.position} {record.hash.hex()}"


def marked(log: Log, mark: str) -> Record | None:
    """The last record that an index has read, if it was read from this very log."""
    try:
        records = log.records(after=int(mark.split(" ")[0]) - 1, limit=1)
    except (ValueError, OverflowError):
        return None
    return next((record for record in records if mark_of(record) == mark), None)
