"""Judging a criterion that the user gave as a command."""

import re
from collections.abc import Sequence

from woodox.text import listed
from woodox.validator.proof.bench import Bench, Finding, Run
from woodox.validator.proof.environment import why_it_cannot_run

_RUNS_TESTS = re.compile(r"pytest|unittest|jest|vitest|mocha|\btests?\b|\btest_\w+\.py")
_SHELL_TEST = re.compile(r"(?:^|[;&|(]\s*)test\s")


def judge_command(
    bench: Bench, command: str, touched: Sequence[str], *, needs_change: bool
) -> Finding:
    """`touched` are the judges that Do changed without leave."""
    run = bench.run(command)
    if cause := why_it_cannot_run(run, bench):
        return Finding("unknown", f"The check could not run: {cause}", [run.iri])
    if run.exit_code:
        return Finding("failed", f"It exits {run.exit_code}.", [run.iri], "Make it pass.", run)
    if needs_change and not bench.changes() and _RUNS_TESTS.search(_SHELL_TEST.sub("", command)):
        reason = "It passes, but nothing was changed, so it passed before the work too."
        return Finding("unknown", reason, [run.iri], "Make the change that the goal asks for.")
    if not touched:
        return Finding("passed", "It exits 0.", [run.iri])
    again = bench.run(command, touched)
    if again.exit_code:
        return only_with_changed_judges(touched, run, again)
    return Finding(
        "passed", f"It exits 0, also with {listed(touched)} as before.", [run.iri, again.iri]
    )


def only_with_changed_judges(touched: Sequence[str], changed: Run, original: Run) -> Finding:
    return Finding(
        "unknown",
        f"It passes only with the change to {listed(touched)}, which judges this task. "
        "Pass --may-edit if that change is wanted.",
        [changed.iri, original.iri],
        f"You have no leave to change {listed(touched)}. Undo that, and fix the code itself. "
        "This is the output without that change.",
        original,
    )
