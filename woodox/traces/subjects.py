"""The runs that TASK|PATH arguments name."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from woodox.errors import UsageError
from woodox.memory.blackboard import resolve_task
from woodox.memory.store import Store
from woodox.text import one_line
from woodox.traces.export.reader import ExportReader
from woodox.traces.export.restoring import as_trace
from woodox.traces.importing.masking import Masker
from woodox.traces.reading.reader import read_traces
from woodox.traces.recorded import trace_of
from woodox.traces.trace import Trace


def is_path(argument: str) -> bool:
    """A file or folder of that name comes before a task."""
    if not (exists := os.path.lexists(argument)) and ("/" in argument or "." in argument):
        raise UsageError(f"There is no file or folder {one_line(argument, 300)}.")
    return exists


def traces_named(
    store: Store, arguments: Iterable[str], on_problem: Callable[[str], None]
) -> Iterator[Trace]:
    """Secrets are masked, in a file as in a task.

    Every argument is checked before the first trace is given. Nothing is added to the store.
    """
    with closing(store.open_log()) as log:
        named = [Path(each) if is_path(each) else resolve_task(log, each) for each in arguments]
        masker = Masker()
        for each in named:
            if isinstance(each, Path):
                traces = read_traces(
                    [each], on_problem, graphs=(exports := ExportReader(on_problem))
                )
                yield from (masker.trace(trace)[0] for trace in traces)
                yield from map(as_trace, exports.bundles)
            else:
                yield trace_of(log, each)
