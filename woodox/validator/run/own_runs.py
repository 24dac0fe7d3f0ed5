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

_ADMITS_FAILURES = re.compile(
    r"(?i)\b(?:apart|other|remaining|rest|(?<!no )(?<!0 )(?<!zero )fail\w*|before)\b"
    r"|除|其余|其他|失败"
)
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
    admits = record.tells_of_failures or bool(_ADMITS_FAILURES.search(said.rest))
    never = contradicted("No test was run.", record.bench.snapshot)
    settled = _standing(results, trail, said, admits=admits) if results else never
    if settled and (settled.verdict == "supported" or (record.is_whole and not trail.tests_unseen)):
        yield settled


def _standing(results: list[Result], trail: Trail, said: Said, *, admits: bool) -> Settled | None:
    last = results[-1]
    if edit := trail.edit_after(last.run):
        reason = f"{edit[0]} changed after the last test run. {_told(last)}"
        return contradicted(reason, edit[1], last.run.iri)
    fresh = [result for result in results if not trail.edit_after(result.run)]
    # The widest run says most. A later one is a retry, and outranks an earlier one.
    widest = max(reversed(fresh), key=lambda result: result.size)
    is_of_all = said.is_of_all and not admits
    if said.number:
        count = as_count(said.number)
        if same := [r for r in fresh if count in r.passed and not (is_of_all and r.run.exit_code)]:
            return _verdict(same[-1], is_true=True)
        # It may add up several runs.
        if all(r.passed for r in fresh) and count > sum(max(r.passed, default=0) for r in results):
            return _verdict(widest, is_true=False)
    if is_of_all:
        meant = [last] if said.is_of_the_last else [last, widest]
        good = [] if any(result.run.exit_code for result in meant) else meant
    else:
        meant, good = fresh, [result for result in fresh if not result.run.exit_code]
    if good:
        return None if said.number else _verdict(good[-1], is_true=True)
    failed = [result for result in meant if result.run.exit_code]
    return None if admits else _verdict(failed[-1], is_true=False)


def _verdict(result: Result, *, is_true: bool) -> Settled:
    return (supported if is_true else contradicted)(_told(result), result.run.iri)


def is_slip(run: Run) -> bool:
    return bool(run.exit_code and _SLIP.search(run.text) and not _HAS_RUN.search(run.text))


def _told(result: Result) -> str:
    """Without the exit code, which after a pipe is not the runner's."""
    command = f"`{one_line(result.run.command, 60)}`"
    if result.run.exit_code:
        return (
            f"{command} shows {counted(result.failed, 'failure')}."
            if result.failed
            else f"{command} failed."
        )
    return (
        f"{command} shows {counted(max(result.passed), 'test')} passing."
        if result.passed
        else f"{command} passed."
    )
