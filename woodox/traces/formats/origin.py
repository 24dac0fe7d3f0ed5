"""Where records come from, and where their problems are reported."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from woodox.text import inert, one_line
from woodox.traces.formats.span_pool import SpanPool
from woodox.traces.reading.keys import Keys

MAX_REPORTS = 20


@dataclass
class Origin:
    path: Path
    on_problem: Callable[[str], None]
    keys: Keys
    spans: SpanPool
    rows: list[dict[str, Any]] = field(default_factory=list)
    """What surrounds the run that is being read, from the outside in."""
    problems: int = 0
    _unknown: set[str] = field(default_factory=set)

    def place(self, line: int | None) -> str:
        return f"{self.path}:{line}" if line else str(self.path)

    def report(self, line: int | None, problem: str) -> None:
        self.problems += 1
        if self.problems <= MAX_REPORTS:
            self.on_problem(inert(f"{self.place(line)}: {problem}."))
        elif self.problems == MAX_REPORTS + 1:
            self.on_problem(inert(f"{self.place(line)}: more problems, which are not listed."))

    def unknown(self, line: int, kind: object) -> None:
        """Reported once for each type in a file."""
        name = one_line(repr(kind), 60)
        if name not in self._unknown:
            self._unknown.add(name)
            what = f"unknown record type {name}" if kind else "a record with no type"
            self.report(line, f"{what}, which is kept as it is")
