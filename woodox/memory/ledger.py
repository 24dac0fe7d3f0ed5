"""Nodes that belong to no task, such as rule sets. A ledger has its own hash chain and graph."""

from collections.abc import Sequence
from typing import TypeVar

from woodox.memory.log import Log
from woodox.ontology.nodes import Node
from woodox.ontology.terms import WX

N = TypeVar("N", bound=Node)


class Ledger:
    def __init__(self, log: Log, name: str) -> None:
        self._log = log
        self._iri = f"{WX}ledger:{name}"

    def add(self, *nodes: Node, blobs: Sequence[str] = ()) -> None:
        self._log.append(self._iri, [node.document(None) for node in nodes], blobs)

    def all(self, kind: type[N]) -> list[N]:
        """Oldest first."""
        documents = self._log.of_type(f"wx:{kind.__name__}", self._iri)
        return [kind.model_validate(document) for document in documents]
