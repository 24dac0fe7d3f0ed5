"""One running task's part of the blackboard, and the one write path: to L0, then to L2."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import pyoxigraph
from pydantic.alias_generators import to_camel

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
        amended = node.changed(**changes)
        whole = amended.document(self.task.iri)
        keys = ["@id", *map(to_camel, changes)]
        self._write(amended, {key: whole.get(key, []) for key in keys})
        return amended

    def amend_task(self, **changes: Any) -> None:
        self.task = self.amend(self.task, **changes)

    def blob(self, text: str) -> str:
        """The IRI for a large text, which is stored with the next node."""
        self._blobs.append(text := inert(text))
        return blob_iri(text)

    def get(self, iri: str | None, kind: type[N]) -> N:
        return kind.model_validate(self.log.node(iri or ""))

    @contextmanager
    def together(self) -> Iterator[None]:
        """Make the writes inside one durable append."""
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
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
