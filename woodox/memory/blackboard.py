"""Reading history: SPARQL over all tasks, and nodes as JSON-LD."""

import copy
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from woodox.errors import UsageError
from woodox.memory.log import BLOB, Log
from woodox.memory.querying import answer_query
from woodox.memory.store import Store
from woodox.ontology.terms import CONTEXT, PREFIXES, WX, Document, links
from woodox.text import inert, one_line

_TASK = f"{WX}task:"
_PYTHON_TYPES: dict[str, Callable[[str], Any]] = {
    "integer": int,
    "decimal": float,
    "double": float,
    "float": float,
    "boolean": lambda text: text == "true",
    "dateTime": datetime.fromisoformat,
}


class Blackboard:
    """Every task in a store, read-only."""

    def __init__(self, store: Store, log: Log, query_timeout: float) -> None:
        self._store = store
        self._log = log
        self._query_timeout = query_timeout

    def query(self, sparql: str, values: Mapping[str, str] | None = None) -> list[dict[str, Any]]:
        """Run SPARQL, or a saved query by name, and return its rows as Python values.

        `values` binds selected variables to strings, or to nodes by their IRIs.
        ASK gives one row, `{"boolean": ...}`.
        """
        results = answer_query(self._store, sparql, self._query_timeout, values).results()
        if "boolean" in results:
            return [{"boolean": results["boolean"]}]
        names = results["head"]["vars"]
        return [
            {name: _python_value(row[name]) if name in row else None for name in names}
            for row in results["results"]["bindings"]
        ]

    def get_node(self, iri: str) -> Document:
        """One node as JSON-LD, with its context inline and any large text in full."""
        return {"@context": copy.deepcopy(CONTEXT), **self._whole(iri)}

    def expand_node(self, iri: str, depth: int = 1) -> Document:
        """A JSON-LD graph: the node, then those of its task within `depth` links, either way."""
        if depth < 0:
            raise UsageError(f"The depth is {depth}. Give 0 or more.")
        root = self._whole(iri)
        nodes = self._log.nodes(root.get("task") or root["@id"])
        reached = {root["@id"]}
        for _ in range(min(depth, len(nodes))):
            edges = ((node["@id"], target) for node in nodes for target in links(node))
            near = {end for edge in edges if not reached.isdisjoint(edge) for end in edge}
            if near <= reached:
                break
            reached |= near
        others = [node for node in nodes if node["@id"] in reached and node["@id"] != root["@id"]]
        return {"@context": copy.deepcopy(CONTEXT), "@graph": [root, *others]}

    def _whole(self, reference: str) -> Document:
        iri = resolve(self._log, reference)
        if (node := read_whole(self._log, iri)) is None:
            raise UsageError(f"There is no node {one_line(iri)}. `woodox tasks` lists the tasks.")
        return node


def read_whole(log: Log, iri: str) -> Document | None:
    """A node or a blob, with the full text where the graph holds an excerpt."""
    if iri.startswith(BLOB):
        text = log.blob(iri)
        return None if text is None else {"@id": iri, "@type": ["wx:Blob"], "text": text}
    if (node := log.node(iri)) and "content" in node:
        key = "arguments" if "arguments" in node else "text"
        node[key] = log.blob(node["content"]) or node[key]
    return node


def resolve(log: Log, reference: str) -> str:
    """The IRI meant by an IRI, a unique prefix of a task's id, or `last`."""
    name = inert(reference).strip().strip("<>")
    name = WX + name.removeprefix("wx:") if name.startswith("wx:") else name
    if name.startswith(WX) and not name.startswith(_TASK):
        return name
    tasks = log.tasks()
    if name.lower() == "last" and tasks:
        return tasks[0]
    prefix = name.removeprefix(_TASK).upper()
    matches = [task for task in tasks if prefix and task.startswith(_TASK + prefix)]
    if len(matches) > 1:
        raise UsageError(f"{len(matches)} tasks begin with '{name}'. Give more of the id.")
    if not matches:
        raise UsageError(
            f"There is no task '{one_line(name)}' in this store. `woodox tasks` lists them."
        )
    return matches[0]


def _python_value(term: Document) -> Any:
    convert = _PYTHON_TYPES.get(term.get("datatype", "").removeprefix(PREFIXES["xsd"]))
    try:
        return convert(term["value"]) if convert else term["value"]
    except ValueError:
        return term["value"]
