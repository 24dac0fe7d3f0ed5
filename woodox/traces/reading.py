"""Reading the runs in files and folders, one at a time."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from woodox.errors import UsageError
from woodox.traces.formats.detection import FORMATS, recognise
from woodox.traces.formats.origin import Origin
from woodox.traces.json_stream import records_in
from woodox.traces.keys import Keys
from woodox.traces.trace import Trace
from woodox.traces.unpacking import Unreadable, unpacked


def read_traces(
    paths: Iterable[Path | str],
    on_problem: Callable[[str], None],
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Trace]:
    """`on_problem` gets "FILE:LINE: what is wrong."; `on_progress` bytes read and bytes in all."""
    named = [Path(path) for path in paths]
    files = []
    for path in named:
        if not path.exists():
            raise UsageError(f"{path} does not exist. Check the path.")
        below = (Path(top, name) for top, _, names in os.walk(path) for name in names)
        files += sorted(below) if path.is_dir() else [path]
    total, done, keys = sum(path.stat().st_size for path in files), 0, Keys()
    for path in files:
        origin = Origin(path, on_problem)
        if path not in named and path.suffix in (".md", ".txt"):
            continue
        try:
            with unpacked(path, lambda read, done=done: on_progress(done + read, total)) as stream:
                if found := recognise(records_in(stream, origin.report)):
                    for trace in found[0](found[1], origin):
                        trace.key = trace.key or keys.of(trace)
                        trace.source = trace.source or str(path)
                        asked = (step.text for step in trace.steps if step.role == "user")
                        trace.goal = trace.goal or next(asked, "")
                        yield trace
                elif path in named:
                    raise UsageError(f"{path} is not a trace. The formats are: {FORMATS}.")
        except (Unreadable, OSError, EOFError, zlib.error) as error:
            origin.report(getattr(error, "line", None), str(error))
        done += path.stat().st_size
