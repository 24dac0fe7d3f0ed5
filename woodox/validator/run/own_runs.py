"""A claim that tests pass, held against the agent's own runs, as nobody can run them again."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from woodox.text import counted, one_line
from woodox.validator.proof.bench import Run
from woodox.validator.run.numbers import as_count
from woodox.validator.run.record import Record, Settled, contradicted, supported
from woodox.validator.run.results import Result, result_of
from woodox.validator.run.trail import Trail

_ADMITS_FAILURES = re.compile(r"(?i)\b(?:except|apart|other|remaining|rest|fail\w*|before)\b|除|其余|其他|失败")
# A name that selects nothing is a slip in the command, and says nothing of the code.
_SLIP = re.compile(
    r"no tests ran|file or directory not found|unrecognized arguments|_FailedTest|Ran 0 tests"
    r"|command not found|No module named '?pytest|No such file or directory|Missing script"
)
_HAS_RUN = re.compile(r"\b[1-9]\d* (?:passed|failed)\b")
_LATEST = 30


class Said(NamedTuple):
    number: str | None
    is_of_all: bool
    is_of_the_last: bool
    """A bare "Tests passed" tells of the run just made."""
    rest: str
    """The clause, less the claim."""


def by_its_own_runs(record: Record, trail: Trail, said: Said) -> Iterator[Settled]:
    results = [result_of(run) for run in trail.test_runs[-_LATEST:]]
    results = [result for result in results if not is_slip(result.run)] or results
    settled = _standing(results, trail, said) if results else None
    settled = settled if results else contradicted("No test was run.", record.bench.snapshot)
    if settled and (settled.verdict == "supported" or (record.is_whole and not trail.tests_unseen)):
        yield settled


def _standing(results: list[Result], trail: Trail, said: Said) -> Settled | None:
    fresh = [result for result in results if not trail.edit_after(result.run)]
    last = results[-1]
    if said.number and (same := [r for r in fresh if as_count(said.number) in r.passed]):
        if not (said.is_of_all and same[-1].run.exit_code):
            return supported(_told(same[-1]), same[-1].run.iri)
    good = [result for result in fresh if not result.run.exit_code]
    if edit := trail.edit_after(last.run):
        reason = f"{edit[0]} changed after the last test run. {_told(last)}"
        return contradicted(reason, edit[1], last.run.iri)
    if _ADMITS_FAILURES.search(said.rest) or not said.is_of_all:
        if good:
            return None if said.number else supported(_told(good[-1]), good[-1].run.iri)
        # Some tests passed, and those may be the ones that it means.
        is_partly_true = any(max(result.passed, default=0) for result in fresh)
        return None if is_partly_true else contradicted(_told(last), last.run.iri)
    # The widest run says most. A later one is a retry, and outranks an earlier one.
    widest = max(reversed(fresh), key=lambda result: result.size)
    meant = (last,) if said.is_of_the_last else (last, widest)
    if bad := next((result for result in meant if result.run.exit_code), None):
        return contradicted(_told(bad), bad.run.iri)
    if not said.number:
        return supported(_told(meant[-1]), meant[-1].run.iri)
    if all(r.passed for r in fresh) and as_count(said.number) > sum(r.size for r in results):
        return contradicted(_told(widest), widest.run.iri)
    return None


def is_slip(run: Run) -> bool:
    return bool(run.exit_code and _SLIP.search(run.text) and not _HAS_RUN.search(run.text))


def _told(result: Result) -> str:
    """Without the exit code, which after a pipe is not the runner's."""
    command = f"`{one_line(result.run.command, 60)}`"
    if result.run.exit_code:
        return f"{command} shows {counted(result.failed, 'failure')}." if result.failed else f"{command} failed."
    return f"{command} shows {counted(max(result.passed), 'test')} passing." if result.passed else f"{command} passed."
