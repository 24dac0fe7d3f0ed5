"""The reader that `read_traces` hands our own exports to."""

import io
from collections.abc import Callable
from pathlib import Path

from woodox.encoding import MEGABYTE
from woodox.text import inert
from woodox.traces.export.bundle import Bundle
from woodox.traces.export.statements import is_rdf, may_stow_a_graph, statements_in, stowed_graph
from woodox.traces.reading.unpacking import Unreadable, unpacked

MAX_MEGABYTES = 256


class ExportReader:
    def __init__(self, on_problem: Callable[[str], None]) -> None:
        self._on_problem = on_problem
        self.bundles: list[Bundle] = []
        """The sound tasks of the files read so far."""

    def claims(self, path: Path, head: bytes) -> bool:
        """ATIF or OTLP that was edited after its export is for the ordinary readers."""
        if not may_stow_a_graph(head):
            return is_rdf(head)
        if not path.is_file():
            return True  # A pipe can be read only once.
        with unpacked(path) as stream:
            return stowed_graph(_whole(stream)) is not None

    def read(self, path: Path, stream: io.BufferedReader) -> None:
        # Imported here, as most imports meet no export, and need not wait for the typed nodes.
        from woodox.traces.export.restoring import bundles_of

        def report(problem: str, line: int | None = None) -> None:
            self._on_problem(inert(f"{path}{f':{line}' if line else ''}: {problem}."))

        try:
            data = _whole(stream)
            if (graph := stowed_graph(data) if may_stow_a_graph(data) else data) is None:
                raise Unreadable("it was changed after its export. Import it from a file")
            statements = statements_in(graph)
        except Unreadable as error:
            report(str(error), error.line)
        else:
            self.bundles += bundles_of(statements, report)


def _whole(stream: io.BufferedReader) -> bytes:
    data = stream.read(MAX_MEGABYTES * MEGABYTE + 1)
    if len(data) > MAX_MEGABYTES * MEGABYTE:
        raise Unreadable(f"it is over the limit of {MAX_MEGABYTES} MB for an export")
    return data
