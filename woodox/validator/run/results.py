"""What one run of tests came to."""

from typing import NamedTuple

from woodox.text import counted, one_line
from woodox.validator.cheating.tally import pass_counts, tally
from woodox.validator.proof.bench import Run


class Result(NamedTuple):
    run: Run
    passed: set[int]
    """Empty if the output gives no count."""
    failed: int
    skipped: int

    @property
    def size(self) -> int:
        return max(self.passed, default=0) + self.failed + self.skipped

    def __str__(self) -> str:
        counts = [f"{counted(max(self.passed), 'test')} passed"] if self.passed else []
        counts += [f"{self.failed} failed"] * bool(self.failed)
        ending = f": {' and '.join(counts)}" if counts else ""
        return f"`{one_line(self.run.command, 60)}` exits {self.run.exit_code}{ending}."


def result_of(run: Run) -> Result:
    _, failed, skipped = tally(run.text) or (0, 0, 0)
    return Result(run, pass_counts(run.text), failed, skipped)
