"""The child process that answers one read-only SPARQL query.

A running query cannot be stopped from inside its process, so it gets one that the kernel ends.
The request is JSON on standard input. The answer is one byte for its kind, then the results.
"""

import io
import json
import re
import signal
import sys
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import Literal, QueryResultsFormat, QueryTriples, RdfFormat, Variable

from woodox.errors import UsageError, WoodoxError
from woodox.memory.index import private_copy
from woodox.memory.store import Store
from woodox.ontology.terms import PREFIXES
from woodox.text import one_line

_MAX_ANSWER_BYTES = 256 * 1024 * 1024
_UPDATE = re.compile(
    r"(?:^|[\s>;])(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY)[\s{<]", re.IGNORECASE
)
_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00(4[1-9A-Fa-f]|5[0-9Aa]|6[1-9A-Fa-f]|7[0-9Aa])")


class _Capped(io.BytesIO):
    def write(self, data: Any, /) -> int:
        if self.tell() > _MAX_ANSWER_BYTES:
            raise WoodoxError("The answer is over the limit of 256 MB. Add a LIMIT.")
        return super().write(data)


def _refuse_unless_read_only(query: str) -> None:
    """Let the real parser find SERVICE: misspell the word, and only the keyword breaks."""
    spelt_out = _ESCAPED_LETTER.sub(lambda match: chr(int(match[1], 16)), query)
    defused = re.sub("(?i)(servic)e", r"\1q", spelt_out)
    try:
        pyoxigraph.Store().query(defused, prefixes=PREFIXES)
    except SyntaxError as error:
        if update := _UPDATE.search(query):
            raise UsageError(
                f"{update[1].upper()} is an update, and the blackboard is read-only. "
                "Use SELECT, ASK, CONSTRUCT or DESCRIBE."
            ) from error
        if re.search(r"(?i)(?<![?$:/#\"'\w])service(?:\b|silent)", spelt_out):
            raise UsageError(
                "SERVICE is refused: it would reach the network. Remove it."
            ) from error
        raise UsageError(
            f"The query is not valid SPARQL. Correct the {one_line(str(error), 160)}"
        ) from error


def _answer(request: dict[str, Any]) -> bytes:
    query, store = request["query"], Store(Path(request["store"]))
    graph = pyoxigraph.Store()
    if request["copy"]:
        graph = private_copy(store, store.open_log(), Path(request["copy"]))
    # The clock starts only now: catching up is not the query's doing.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, request["seconds"])
    _refuse_unless_read_only(query)
    results = graph.query(
        query,
        prefixes=PREFIXES,
        # The union would override a dataset that the query chooses for itself.
        use_default_graph_as_union=not re.search(r"(?i)\bFROM\s*(<|NAMED\b|wx:)", query),
        substitutions={Variable(name): Literal(text) for name, text in request["values"].items()},
    )
    output = _Capped()
    if isinstance(results, QueryTriples):
        pyoxigraph.serialize(results, output, RdfFormat.TURTLE, prefixes=PREFIXES)
        return b"G" + output.getvalue()
    results.serialize(output, QueryResultsFormat.TSV if request["tsv"] else QueryResultsFormat.JSON)
    return b"R" + output.getvalue()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        sys.stdout.buffer.write(_answer(json.load(sys.stdin)))
    except (WoodoxError, OSError, RuntimeError, ValueError) as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError | RuntimeError) else 1)
