"""L2 on disk: an Oxigraph index of the log, with a named graph for each task.

Only one process may hold it. So runs never touch it, and a reader locks it, catches it up with
the log, takes a private copy (hard links) and lets go.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path

import pyoxigraph
from pyoxigraph import DefaultGraph, NamedNode, Quad

from woodox.memory.log import Log, Record
from woodox.memory.store import Store, locked
from woodox.ontology.terms import Document, predicate, quads

_BATCH = 2000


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
    graph.extend(fresh)


def private_copy(store: Store, log: Log, destination: Path) -> pyoxigraph.Store:
    """All of history as it stands now, for this reader alone."""
    with locked(store.folder / "index.lock"):
        try:
            return _copy(store.index, log, destination)
        except (OSError, RuntimeError):
            # The log holds everything, so a damaged index is simply built again.
            shutil.rmtree(store.index, ignore_errors=True)
            shutil.rmtree(destination, ignore_errors=True)
            return _copy(store.index, log, destination)


def _copy(folder: Path, log: Log, destination: Path) -> pyoxigraph.Store:
    bookmark = folder / "bookmark"
    position = _bookmarked(bookmark, log)
    if position == 0:
        shutil.rmtree(folder, ignore_errors=True)
    index = pyoxigraph.Store(folder)
    while records := log.records(after=position, limit=_BATCH):
        # Without a bookmark, an index that a crash left half updated is rebuilt.
        bookmark.unlink(missing_ok=True)
        apply(index, ((record.document, NamedNode(record.task)) for record in records))
        index.flush()
        bookmark.write_text(_mark(records[-1]))
        position = records[-1].position
    index.backup(destination)
    return pyoxigraph.Store.read_only(str(destination))


def _mark(record: Record) -> str:
    return f"{record.position} {record.hash.hex()}"


def _bookmarked(bookmark: Path, log: Log) -> int:
    """How far the index has read this very log, or 0."""
    try:
        mark = bookmark.read_text()
        position = int(mark.split(" ")[0])
    except (OSError, ValueError):
        return 0
    return position if [mark] == [_mark(r) for r in log.records(position - 1, 1)] else 0
