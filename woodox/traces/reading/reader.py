"""Reading the runs in files and folders, one at a time."""

import io
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Protocol

from woodox.encoding import MEGABYTE
from woodox.errors import UsageError
from woodox.text import counted, inert, listed
from woodox.traces.formats import openhands_sdk
from woodox.traces.formats.detection import FORMATS, recognise
from woodox.traces.formats.origin import Origin
from woodox.traces.formats.otel import read_pool
from woodox.traces.formats.span_pool import SpanPool
from woodox.traces.reading.json_stream import Record, records_in
from woodox.traces.reading.keys import Keys
from woodox.traces.reading.sources import Source, size_of, sources_in
from woodox.traces.reading.unpacking import UNREADABLE, reason_of, unpacked
from woodox.traces.trace import Trace


class GraphReader(Protocol):
    """Takes the files that hold a graph rather than a run, such as our own exports."""

    def claims(self, path: Path, head: bytes) -> bool:
        """`head` is the start of the file, unpacked and as UTF-8."""

    def read(self, path: Path, stream: io.BufferedReader) -> None: ...


def read_traces(
    paths: Iterable[Path | str],
    on_problem: Callable[[str], None],
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    graphs: GraphReader | None = None,
) -> Iterator[Trace]:
    """`on_problem` gets "FILE:LINE: what is wrong."; `on_progress` bytes read and bytes in all.

    A named file that is missing or is no trace raises UsageError before any run is given.
    """
    unlisted: list[OSError] = []
    sources = sources_in(map(Path, paths), unlisted)
    for error in unlisted:
        on_problem(inert(f"{error.filename}: {reason_of(error)}."))
    with SpooledTemporaryFile(16 * MEGABYTE) as spool:
        reading = Reading(on_problem, SpanPool(spool), graphs)
        for source in sources[1:]:
            if source.is_named and source.path.is_file():
                list(reading.read(source, lambda size: None, only_check=True))
        total, done = sum(source.size for source in sources), 0
        for source in sources:

            def on_read(size: int, done: int = done) -> None:
                on_progress(min(done + size, total), total)

            yield from filter(None, map(reading.finished, reading.read(source, on_read)))
            done += source.size
            on_progress(done, total)
        yield from filter(None, map(reading.finished, read_pool(reading.spans, on_problem)))
    if passed := reading.passed:
        on_problem(inert(f"No trace is in {counted(len(passed), 'file')}: {listed(passed)}."))


class Reading:
    def __init__(
        self, on_problem: Callable[[str], None], spans: SpanPool, graphs: GraphReader | None
    ) -> None:
        self._on_problem, self.spans, self._graphs = on_problem, spans, graphs
        self.keys = Keys()
        self.passed: list[str] = []

    def _origin(self, path: Path, on_problem: Callable[[str], None]) -> Origin:
        return Origin(path, on_problem, self.keys, self.spans)

    def finished(self, trace: Trace) -> Trace:
        trace.key = trace.key or self.keys.of(trace)
        asked = (step.text for step in trace.steps if step.role == "user")
        trace.goal = trace.goal or next(asked, "")
        return trace

    def read(
        self, source: Source, on_read: Callable[[int], None], only_check: bool = False
    ) -> Iterator[Trace]:
        # Until a file proves to be a trace, its problems may be nobody's concern.
        early: list[str] = []
        origin = self._origin(source.path, early.append)
        if source.events:
            records = self._events(source)
        else:
            records = self._records(source, origin, on_read, only_check)
        try:
            found = recognise(records)
        except _Taken:
            return
        if found is None:
            self._turn_down(source, early)
            return
        if only_check:
            return
        for problem in early:
            self._on_problem(problem)
        origin.on_problem = self._on_problem
        try:
            for trace in found[0](found[1], origin):
                trace.source = trace.source or str(source.path)
                if trace.steps:
                    yield trace
                elif source.is_named:
                    origin.report(None, "a run with no steps is passed over")
        except (TypeError, LookupError, ValueError, AttributeError, RecursionError) as error:
            # One file of a shape that nobody foresaw must not cost a folder its import.
            origin.report(None, f"the rest is skipped, for a fault in Woodox ({error!r:.200})")

    def _turn_down(self, source: Source, problems: list[str]) -> None:
        if source.is_named:
            is_telling = problems and (source.looks_like_trace or "not JSON" not in problems[0])
            why = f" {problems[0]}" if is_telling else ""
            refusal = f"{source.path} is not a trace.{why} The formats are: {FORMATS}."
            raise UsageError(inert(refusal))
        if source.looks_like_trace and problems:
            self._on_problem(problems[0])
        elif source.looks_like_trace:
            self.passed.append(str(source.path))

    def _records(
        self, source: Source, origin: Origin, on_read: Callable[[int], None], only_check: bool
    ) -> Iterator[Record]:
        """They end early, with a report, where the file cannot be read further."""
        try:
            with unpacked(source.path, on_read) as stream:
                head = stream.peek()
                if self._graphs is not None and self._graphs.claims(source.path, head):
                    if not only_check:
                        self._graphs.read(source.path, stream)
                    raise _Taken
                may_be_json = head.lstrip()[:1] in (b"{", b"[")
                if may_be_json or source.is_named or source.looks_like_trace:
                    yield from records_in(stream, origin.report)
        except UNREADABLE as error:
            origin.report(getattr(error, "line", None), reason_of(error))

    def _events(self, source: Source) -> Iterator[Record]:
        for path in source.events:
            yield from self._records_of(path)
        # The SDK keeps a conversation's usage beside its folder of events.
        if (state := source.path.parent / "base_state.json").is_file():
            for line, value in self._records_of(state):
                yield line, {"kind": openhands_sdk.STATE, "key": "full_state", "value": value}

    def _records_of(self, path: Path) -> Iterator[Record]:
        origin = self._origin(path, self._on_problem)
        return self._records(Source(path, True, size_of(path)), origin, lambda size: None, False)


class _Taken(Exception):
    """The file went to the reader of graphs."""
