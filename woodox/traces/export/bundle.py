"""All that a store holds of one task, but for its snapshots."""

import heapq
from typing import NamedTuple

from woodox.memory.log import BLOB, Log
from woodox.ontology.terms import Document, links

IMPORTED = {"@index": "imported"}
"""Marks a task from an export. JSON-LD's `@index` makes no triple, so the graph is the same."""


class Bundle(NamedTuple):
    task: str
    nodes: list[Document]
    """The task's and its parts', as they stand now, in the order in which they were begun."""
    blobs: dict[str, str]


def bundle_of(log: Log, task: str) -> Bundle:
    merged: dict[str, Document] = {}
    for record in heapq.merge(*map(log.history, log.family(task))):
        merged.setdefault(record.document["@id"], {}).update(record.document)
    nodes = [
        {key: value for key, value in sorted(node.items()) if value != [] and key not in IMPORTED}
        for node in merged.values()
    ]
    named = (iri for node in nodes for iri in links(node) if iri.startswith(BLOB))
    texts = ((iri, log.blob(iri)) for iri in dict.fromkeys(named))
    return Bundle(task, nodes, {iri: text for iri, text in texts if text is not None})


def graph_of(node: Document) -> str:
    """The task whose named graph holds the node."""
    return str(node.get("task", node["@id"]))
