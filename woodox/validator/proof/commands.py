"""Judging a criterion that the user gave as a command."""

import re

from woodox.text import listed
from woodox.validator.cheating.audit import Audit
from woodox.validator.proof.bench import Bench, Finding, Run
from woodox.validator.proof.environment import why_it_cannot_run

_RUNS_TESTS = re.compile(
    r"pytest|unittest|jest|vitest|mocha|\btests?\b|\btest_\w+\.py|\bmake\b|\btox\b"
)
_WAIVER = "true"
_SHELL_TEST = re.compile(r"(?:^|[;&|(]\s*)test\s")
_LOOKS_ELSEWHERE = re.compile(
    r"\b(?:git|curl|wget|docker|psql|mysql)\b|[\s'\"=](?:/(?!dev/)|~|\.\./)"
)


def judge_command(bench: Bench, command: str, audit: Audit, *, needs_change: bool) -> Finding:
    run = bench.run(command)
    if cause := why_it_cannot_run(run, bench):
        return Finding("unknown", f"The check could not run: {cause}", [run.iri])
    if run.exit_code:
        return Finding("failed", f"It exits {run.exit_code}.", [run.iri], "Make it pass.", run)
    if objection := audit.objection(run, lambda again: again.exit_code == 0):
        return objection
    if needs_change and (objection := audit.idle_tests(run)):
        return objection
    needs_change = needs_change and command.strip() != _WAIVER
    if needs_change and not bench.changes() and not _shows_unlisted_work(run, audit, bench):
        reason = "It passes, but nothing was changed, so it passed before the work too."
        return Finding("unknown", reason, [run.iri], "Make the change that the goal asks for.")
    if touched := [edit.path for edit in audit.changes.touched]:
        sources = [run.iri, audit.with_old_judges(run).iri]
        return Finding("passed", f"It exits 0, also with {listed(touched)} as before.", sources)
    return Finding("passed", "It exits 0.", [run.iri])


def _shows_unlisted_work(run: Run, audit: Audit, bench: Bench) -> bool:
    """Work may leave no mark on a snapshot: a commit, an ignored file, a folder, a path outside."""
    if _RUNS_TESTS.search(_SHELL_TEST.sub("", run.command)):
        return False
    if _LOOKS_ELSEWHERE.search(run.command) or audit.changes.wrote_unlisted:
        return True
    return any(name in run.command for path in bench.made_folders() for name in path.split("/"))
