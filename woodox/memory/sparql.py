"""The child process that answers one read-only SPARQL query.

A running query cannot be stopped from inside its process, so it gets one that the kernel ends.
The reply's first byte is its kind: Graph, Results, Usage error or other Error.
"""

import io
import json
import re
import signal
import sys
from contextlib import closing
from itertools import starmap
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import Literal, NamedNode, QueryResultsFormat, QueryTriples, RdfFormat, Variable

from woodox.errors import UsageError, WoodoxError
from woodox.memory.index import caught_up, private_copy, task_as_of
from woodox.memory.query_text import DECLARED, malformed, names_its_dataset, refuse_unless_read_only
from woodox.memory.store import Store
from woodox.memory.totals import caught_up_totals, totals_as_of
from woodox.ontology.terms import PREFIXES

_MAX_ANSWER_BYTES = 256 * 1024 * 1024
_NODE = re.compile(r"urn:woodox:[a-z]+:[0-9A-Za-z]+")
_SET = "Set only the variables that it selects."


class _DamagedIndex(WoodoxError):
    pass


class _Capped(io.BytesIO):
    def write(self, data: Any, /) -> int:
        if self.tell() > _MAX_ANSWER_BYTES:
            raise WoodoxError("The answer is over the limit of 256 MB. Add a LIMIT.")
        return super().write(data)


def _answer(request: dict[str, Any]) -> bytes:
    store = Store(Path(request["store"]))
    as_of, update = (
        (totals_as_of, caught_up_totals) if request["totals"] else (task_as_of, caught_up)
    )
    if request["moment"]:
        with closing(store.open_log()) as log:
            return _evaluate(as_of(log, *request["moment"]), request)
    if not request["copy"]:
        return _evaluate(pyoxigraph.Store(), request)
    copy = Path(request["copy"])
    with closing(store.open_log()) as log:
        try:
            return _evaluate(private_copy(store, log, copy, update), request)
        except _DamagedIndex:
            pass
        return _evaluate(private_copy(store, log, copy, update, rebuild=True), request)


def _evaluate(graph: pyoxigraph.Store, request: dict[str, Any]) -> bytes:
    # The clock runs only here: catching up is not the query's doing.
    signal.setitimer(signal.ITIMER_REAL, request["seconds"])
    try:
        refuse_unless_read_only(query := request["query"])
        results = graph.query(
            query,
            prefixes=DECLARED,
            # The union would override a dataset that the query chooses for itself.
            use_default_graph_as_union=not names_its_dataset(query),
            substitutions=dict(starmap(_binding, request["values"].items())),
        )
        output = _Capped()
        if isinstance(results, QueryTriples):
            pyoxigraph.serialize(results, output, RdfFormat.TURTLE, prefixes=PREFIXES)
            return b"G" + output.getvalue()
        form = QueryResultsFormat.TSV if request["tsv"] else QueryResultsFormat.JSON
        results.serialize(output, form)
        return b"R" + output.getvalue()
    except SyntaxError as error:
        raise malformed(error) from error
    except (OSError, RuntimeError) as error:
        # Damage inside one of the index's files shows only when that part is read.
        if isinstance(error, OSError) or "corrupt" in str(error).lower():
            raise _DamagedIndex(f"The index cannot be read: {error}") from error
        if unbound := re.search(r"variable (\S+) in its SELECT", str(error)):
            raise UsageError(f"The query does not select {unbound[1]}. {_SET}") from error
        raise UsageError(f"The query cannot be run: {error}. Correct that part.") from error
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _binding(name: str, text: str) -> tuple[Variable, NamedNode | Literal]:
    try:
        variable = Variable(name.removeprefix("?"))
    except ValueError as error:
        raise UsageError(f"'{name}' is not the name of a variable. {_SET}") from error
    return variable, NamedNode(text) if _NODE.fullmatch(text) else Literal(text)


def _respond(request: dict[str, Any]) -> bytes:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    try:
        return _answer(request)
    except WoodoxError as error:
        message = f"{'U' if isinstance(error, UsageError) else 'E'}{error}"
    except Exception as error:  # The parent shows this line, where a traceback would help no one.
        message = f"EThe query failed: {type(error).__name__}: {error}"
    return message.encode(errors="replace")


def main() -> None:
    sys.stdout.buffer.write(_respond(json.load(sys.stdin)))
