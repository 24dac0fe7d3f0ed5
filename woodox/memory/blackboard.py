"""Reading history: SPARQL over all tasks, and nodes as JSON-LD."""

import copy
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import pyoxigraph

from woodox.errors import UsageError, WoodoxError
from woodox.memory.log import BLOB, Log
from woodox.memory.store import Store
from woodox.ontology.terms import CONTEXT, PREFIXES, WX, Document, links
from woodox.text import inert, one_line, plain

_TASK = f"{WX}task:"
_SAVED = Path(__file__).with_name("queries")
# The package's folder is named, as it may be on this process's import path alone.
_CHILD = "import sys; sys.path.append(sys.argv[1]); import woodox.memory.sparql as s; s.main()"
_PYTHON_TYPES: dict[str, Callable[[str], Any]] = {
    "integer": int,
    "decimal": float,
    "double": float,
    "float": float,
    "boolean": lambda text: text == "true",
    "dateTime": datetime.fromisoformat,
}


class Answer(NamedTuple):
    """Turtle if `is_graph`; otherwise a W3C results document."""

    is_graph: bool
    body: str

    def results(self) -> Document:
        """The W3C JSON results form. A graph becomes rows of subject, predicate and object."""
        body: str | bytes | None = self.body
        if self.is_graph:
            graph = pyoxigraph.Store()
            graph.load(self.body, pyoxigraph.RdfFormat.TURTLE)
            rows = graph.query("SELECT ?subject ?predicate ?object { ?subject ?predicate ?object }")
            assert isinstance(rows, pyoxigraph.QuerySolutions)
            body = rows.serialize(format=pyoxigraph.QueryResultsFormat.JSON)
        results: Document = json.loads(body or "")
        return results


def saved_queries() -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in sorted(_SAVED.glob("*.rq"))}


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


def answer_query(
    store: Store,
    sparql: str,
    seconds: float,
    values: Mapping[str, str] | None = None,
    *,
    tsv: bool = False,
) -> Answer:
    query = _query_text(sparql)
    private = _reader_folder(store) if store.exists() else None
    request = {
        "query": query,
        "values": {name: inert(value) for name, value in (values or {}).items()},
        "store": str(store.folder),
        "copy": private and str(private),
        "seconds": seconds,
        "tsv": tsv,
    }
    try:
        # -P keeps the current folder, which an agent may have written to, off the import path.
        child = subprocess.run(
            [sys.executable, "-P", "-c", _CHILD, str(Path(__file__).parents[2])],
            input=json.dumps(request).encode(),
            capture_output=True,
        )
    finally:
        if private:
            shutil.rmtree(private, ignore_errors=True)
    if child.returncode == -signal.SIGALRM:
        raise WoodoxError(
            f"The query was stopped at its time limit of {seconds:g} s. "
            "Narrow it, or raise --query-timeout."
        )
    if child.returncode:
        cause = one_line(plain(child.stderr.decode(errors="replace")), 400)
        cause = cause or "The query engine crashed. Simplify the query."
        raise (UsageError if child.returncode == 2 else WoodoxError)(cause)
    return Answer(child.stdout[:1] == b"G", child.stdout[1:].decode())


def _query_text(given: str) -> str:
    text = inert(given).removeprefix("\ufeff")
    if not (name := text.strip().lower()):
        raise UsageError("The query is empty. Give SPARQL, or the name of a saved query.")
    if not re.fullmatch(r"[\w./-]+", name):
        return text
    if name not in (saved := saved_queries()):
        raise UsageError(
            f"There is no saved query '{one_line(text)}'. Give SPARQL or one of {', '.join(saved)}."
        )
    return saved[name]


def _reader_folder(store: Store) -> Path:
    """A path for this reader's copy of the index. Copies left by killed readers are removed."""
    readers = store.readers
    with store.in_use():
        readers.mkdir(exist_ok=True)
    for left in readers.iterdir():
        try:
            os.kill(int(left.name.split("-")[0]), 0)
        except ProcessLookupError:
            shutil.rmtree(left, ignore_errors=True)
        except (PermissionError, ValueError, OverflowError):
            continue
    return readers / f"{os.getpid()}-{os.urandom(6).hex()}"


def _python_value(term: Document) -> Any:
    convert = _PYTHON_TYPES.get(term.get("datatype", "").removeprefix(PREFIXES["xsd"]))
    try:
        return convert(term["value"]) if convert else term["value"]
    except ValueError:
        return term["value"]
