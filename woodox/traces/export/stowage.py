"""The whole graph, stowed in an ATIF or OTLP file, as neither has terms for all of it.

It goes with a hash of the rest of the file. If that was edited, the graph is out of date.
"""

import hashlib
import json
from typing import Any

from woodox.ontology.terms import Document

KEY = "woodox.graph"
_SEAL = "woodox.seal"


def stow(document: Document, graph: Document) -> Document:
    """At the front, where a look at the file's start finds it."""
    cargo = {KEY: json.dumps(graph, ensure_ascii=False, separators=(",", ":"))}
    cargo[_SEAL] = _hash(document)
    if "resourceSpans" in document:
        _attributes(document)[:0] = [
            {"key": k, "value": {"stringValue": v}} for k, v in cargo.items()
        ]
    else:
        document["extra"] = cargo | document["extra"]
    return document


def unstow(document: Any) -> str | None:
    """The graph as JSON-LD, if the rest of the document is as it was written."""
    try:
        if "resourceSpans" in document:
            attributes = _attributes(document)
            cargo = {each["key"]: each["value"]["stringValue"] for each in attributes[:2]}
            del attributes[:2]
        else:
            cargo = {key: document["extra"].pop(key) for key in (KEY, _SEAL)}
        return str(cargo[KEY]) if cargo[_SEAL] == _hash(document) else None
    except (LookupError, TypeError, AttributeError):
        return None


def _attributes(request: Document) -> list[Document]:
    attributes: list[Document] = request["resourceSpans"][0]["scopeSpans"][0]["spans"][0][
        "attributes"
    ]
    return attributes


def _hash(document: Document) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()
