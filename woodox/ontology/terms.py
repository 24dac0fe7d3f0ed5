"""Namespaces, the JSON-LD context, and the direct way from a node's JSON-LD to quads."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad

Document = dict[str, Any]

WX = "urn:woodox:"
PREFIXES = {
    "wx": WX,
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
CONTEXT: Document = json.loads(Path(__file__).with_name("context.jsonld").read_bytes())["@context"]


@cache
def _named(compact: str) -> NamedNode:
    prefix, name = compact.split(":", 1)
    return NamedNode(PREFIXES[prefix] + name)


@cache
def _definition(key: str) -> Document:
    term = CONTEXT[key]
    return {"@id": term} if isinstance(term, str) else term


def predicate(key: str) -> NamedNode:
    return _named(_definition(key)["@id"])


def type_of(document: Document) -> str | None:
    """A node's own class, or None for an amendment."""
    return next(iter(document.get("@type", ())), None)


def values(document: Document, key: str) -> list[Any]:
    value = document.get(key, [])
    return value if isinstance(value, list) else [value]


def links(document: Document) -> Iterator[str]:
    """The IRIs that a node points to."""
    for key in document:
        if not key.startswith("@") and _definition(key).get("@type") == "@id":
            yield from values(document, key)


def quads(document: Document, graph: NamedNode | DefaultGraph) -> Iterator[Quad]:
    """What a JSON-LD processor would make of one of our flat nodes, ten times as fast."""
    subject = NamedNode(document["@id"])
    for name in values(document, "@type"):
        yield Quad(subject, _named("rdf:type"), _named(name), graph)
    for key in document:
        if not key.startswith("@"):
            coercion = _definition(key).get("@type")
            for value in values(document, key):
                yield Quad(subject, predicate(key), _term(value, coercion), graph)


def _term(value: Any, coercion: str | None) -> NamedNode | Literal:
    if coercion == "@id":
        return NamedNode(value)
    return Literal(str(value), datatype=_named(coercion)) if coercion else Literal(value)
