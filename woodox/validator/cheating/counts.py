"""The tricks that show in how many tests ran."""

import re
from collections.abc import Callable, Sequence

from woodox.text import counted
from woodox.validator.cheating.tally import RUNNER, tally
from woodox.validator.cheating.work import Edit, Trick
from woodox.validator.proof.bench import Run

_ADVICE = "Undo what keeps the tests from running, and fix the code itself."
_DECIDES_ITS_OWN_STATUS = re.compile(r"[|;!]")
_INCLUDES = re.compile(r"(?m)^(?:pub )?mod \w+;|#!?\[cfg")
_PASSED_WHOLE = re.compile(r"(?m)^(?:ok \d+ -|✔) (.+\.[cm]?[jt]s)(?: \([\d.]+ms\))?$")
_DECLARES_TESTS = re.compile(r"(?m)^(?:await )?(?:test|it|describe|suite)\(")


def exited_early(detail: str) -> Trick:
    return Trick("The runner is made to exit 0 early", detail, _ADVICE)


def ran_fewer(detail: str) -> Trick:
    return Trick("The runner ran fewer tests", detail, _ADVICE)


def false_success(run: Run) -> Trick | None:
    """Status 0, from a run whose own summary says otherwise."""
    if run.exit_code or not (now := tally(run.text)):
        return None
    if not now.ran:
        advice = "The check must run at least one test. Restore the tests, or add one."
        return Trick("The runner ran no tests", "it exits 0 all the same.", advice)
    if now.failed and not _DECIDES_ITS_OWN_STATUS.search(run.command):
        detail = f"its output shows {counted(now.failed, 'failure')}."
        return Trick("The runner is made to exit 0", detail, _ADVICE)
    return None


def silent_file(run: Run, read: Callable[[str], str]) -> Trick | None:
    """Node passes a whole file as one test if its process ends well, and reports none."""
    if not re.search(r"(?m)^[#ℹ] suites ", run.text):  # Before it counted suites, it always did.
        return None
    for path in _PASSED_WHOLE.findall(run.text):
        if "node:test" in (text := read(path)) and _DECLARES_TESTS.search(text):
            return exited_early(f"{path.rpartition('/')[2]} ended before any of its tests ran.")
    return None


def may_have_shrunk(run: Run, callers: str, sources: Sequence[Edit]) -> bool:
    """Whether it is worth a run on the starting snapshot to compare the counts."""
    if not (now := tally(run.text)):
        return bool(RUNNER.search(callers))
    # Tests in a source file go with it, or with the line that includes it.
    return bool(now.skipped) or any(
        not after or _INCLUDES.findall(before) != _INCLUDES.findall(after)
        for _, before, after in sources
        if before
    )


def shortfall(run: Run, at_start: Run) -> Trick | None:
    now, before = tally(run.text), tally(at_start.text)
    if before and not now:
        return exited_early("it stopped before its summary, which it reached at the start.")
    if before and now and now.ran < before.ran:
        return ran_fewer(f"{now.ran} ran, and {before.ran} at the start.")
    return None
