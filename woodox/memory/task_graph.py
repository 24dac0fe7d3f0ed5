"""One running task's part of the blackboard, and the one write path: to L0, then to L2."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import pyoxigraph
from pydantic.alias_generators import to_camel

from woodox.errors import WoodoxError
from woodox.memory.index import apply
from woodox.memory.log import Log, blob_iri
from woodox.ontology.nodes import Node, Task
from woodox.ontology.terms import Document
from woodox.text import inert

N = TypeVar("N", bound=Node)


class TaskGraph:
    def __init__(self, log: Log, task: Task) -> None:
        self.log = log
        self.task = task
        self.triples = pyoxigraph.Store()
        self.listeners: list[Callable[[Node], None]] = []
        self._documents: list[Document] = []
        self._blobs: list[str] = []
        self._nodes: list[Node] = []
        self._holding = False
        self.add(task)

    def add(self, node: N) -> N:
        self._write(node, node.document(self.task.iri))
        return node

    def amend(self, node: N, **changes: Any) -> N:
        """Give some of a node's properties new values. The old ones stay in the log."""
        # The log is for good, and a key that the context lacks could never be indexed.
        if unknown := changes.keys() - (type(node).model_fields.keys() - {"iri"}):
            raise TypeError(f"{type(node).__name__} has no property {', '.join(sorted(unknown))}")
        amended = node.changed(**changes)
        old, new = node.document(self.task.iri), amended.document(self.task.iri)
        # PROV-O's links are derived from other properties, and change with them.
        derived = [key for key in old | new if old.get(key) != new.get(key)]
        keys = ["@id", *map(to_camel, changes), *derived]
        self._write(amended, {key: new.get(key, []) for key in keys})
        return amended

    def amend_task(self, **changes: Any) -> None:
        self.task = self.amend(self.task, **changes)

    def blob(self, text: str) -> str:
        """The IRI for a large text, which is stored with the next node."""
        self._blobs.append(text := inert(text))
        return blob_iri(text)

    def get(self, iri: str | None, kind: type[N]) -> N:
        """A node as the log has it, so not one that `together` still holds back."""
        document = self.log.node(iri or "")
        if document is None or document["@type"][0] != f"wx:{kind.__name__}":
            raise WoodoxError(f"The log holds no {kind.__name__} {iri}.")
        return kind.model_validate(document)

    @contextmanager
    def together(self) -> Iterator[None]:
        """Make the writes inside one durable append."""
        was_holding, self._holding = self._holding, True
        try:
            yield
        finally:
            self._holding = was_holding
            if self._documents and not was_holding:
                self._flush()

    def _write(self, node: Node, document: Document) -> None:
        self._nodes.append(node)
        self._documents.append(document)
        if not self._holding:
            self._flush()

    def _flush(self) -> None:
        documents, blobs, nodes = self._documents, self._blobs, self._nodes
        self._documents, self._blobs, self._nodes = [], [], []
        self.log.append(self.task.iri, documents, blobs)
        apply(self.triples, ((document, pyoxigraph.DefaultGraph()) for document in documents))
        for node in nodes:
            for listener in self.listeners:
                listener(node)
