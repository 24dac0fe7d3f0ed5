"""What a trace shows of a run, where there is no workspace for Check to look at."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from woodox.validator.proof.bench import Run


class Call(NamedTuple):
    """A call of a tool that is neither a shell nor a file tool."""

    tool: str
    iri: str
    arguments: str
    result: str
    failed: bool
    only_looks: bool


class Trail(Protocol):
    @property
    def test_runs(self) -> Sequence[Run]:
        """Those whose outcome is known, oldest first. One that failed has an exit code."""

    @property
    def calls(self) -> Sequence[Call]: ...

    @property
    def tests_unseen(self) -> bool:
        """Whether tests may have run since the last of those, with an outcome that is not shown."""

    def edit_after(self, run: Run) -> tuple[str, str] | None:
        """A file that bears on the tests and changed after they ran, with the call."""

    def may_have_changed(self, name: str = "") -> bool:
        """Whether that file, or any, may have changed in a way that the trace does not show."""
