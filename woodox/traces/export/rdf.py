"""A task as JSON-LD, Turtle or N-Quads. Each large text is a `wx:Blob` with its `wx:text`."""

from collections.abc import Iterator

import pyoxigraph
from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat

from woodox.ontology.terms import CONTEXT, PREFIXES, Document, quads
from woodox.traces.export.bundle import Bundle, graph_of


def as_json_ld(bundle: Bundle) -> Document:
    return {"@context": CONTEXT, "@graph": [*bundle.nodes, *_blob_nodes(bundle)]}


def as_turtle(bundle: Bundle) -> str:
    triples = (quad.triple for quad in _quads(bundle))
    return (
        pyoxigraph.serialize(triples, format=RdfFormat.TURTLE, prefixes=PREFIXES) or b""
    ).decode()


def as_nquads(bundle: Bundle) -> str:
    """The named graphs are those of the store. Blobs are in none of those, so go in the default."""
    return (pyoxigraph.serialize(_quads(bundle), format=RdfFormat.N_QUADS) or b"").decode()


def _blob_nodes(bundle: Bundle) -> list[Document]:
    return [{"@id": iri, "@type": ["wx:Blob"], "text": text} for iri, text in bundle.blobs.items()]


def _quads(bundle: Bundle) -> Iterator[Quad]:
    for node in bundle.nodes:
        yield from quads(node, NamedNode(graph_of(node)))
    for node in _blob_nodes(bundle):
        yield from quads(node, DefaultGraph())
