"""Runs a gate's shapes on one task's graph. The shapes decide; this only reports."""

from pathlib import Path
from typing import get_args

import pyoxigraph
import pyshacl
from rdflib import SH, Graph
from rdflib.term import Node

from woodox.encoding import read_input
from woodox.errors import UsageError
from woodox.ontology.nodes import GateName, GateReport
from woodox.text import one_line

_BUILT_IN = Path(__file__).parent


class Gates:
    """The built-in gates, joined by the user's files of the same names in `extra`."""

    def __init__(self, extra: Path | None = None) -> None:
        self._shapes = {gate: Graph() for gate in get_args(GateName)}
        for gate, shapes in self._shapes.items():
            shapes.parse(_BUILT_IN / "task.ttl").parse(_BUILT_IN / f"{gate}.ttl")
        if extra:
            self._join(extra)

    def inspect(self, gate: GateName, task_graph: pyoxigraph.Store) -> GateReport:
        conforms, report = _validate(task_graph, self._shapes[gate])
        results = report.objects(None, SH.result)
        violations = sorted({_in_words(report, result) for result in results})
        return GateReport(gate=gate, conforms=conforms, violation=tuple(violations))

    def _join(self, folder: Path) -> None:
        paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() == ".ttl"]
        names = ", ".join(f"{gate}.ttl" for gate in self._shapes)
        if not paths:
            raise UsageError(f"{folder} holds no shapes. Add one of {names}.")
        for path in paths:
            if (shapes := self._shapes.get(path.stem.lower())) is None:
                raise UsageError(f"{path} is not named for a gate. Use one of {names}.")
            turtle = read_input(path)
            try:
                shapes.parse(data=turtle, format="turtle")
                _validate(pyoxigraph.Store(), shapes)
            except Exception as error:  # The parser and pyshacl share no base class.
                cause = one_line(str(error), 200)
                raise UsageError(f"{path} is not valid SHACL. Correct this: {cause}") from error


def _validate(data: pyoxigraph.Store, shapes: Graph) -> tuple[bool, Graph]:
    conforms, report, _ = pyshacl.validate(data, shacl_graph=shapes, allow_warnings=True)
    if not isinstance(report, Graph):
        raise UsageError(f"A shape cannot be run: {report}")
    return conforms, report


def _in_words(report: Graph, result: Node) -> str:
    message = report.value(result, SH.resultMessage)
    return str(message or f"{report.value(result, SH.focusNode)} breaks a shape.")
