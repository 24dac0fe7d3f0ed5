"""Judging the workspace's own tests against a baseline, test by test."""

from collections.abc import Collection, Mapping, Sequence

from woodox.text import counted, listed
from woodox.validator.cheating import hollow, inline_tests
from woodox.validator.cheating.audit import Audit, refusal
from woodox.validator.cheating.counts import ran_fewer
from woodox.validator.proof.bench import Bench, Finding, Run
from woodox.validator.proof.environment import why_it_cannot_run
from woodox.validator.proof.goal import demands, is_about_a_red_test, may_concern, tests_its_subject
from woodox.validator.proof.judges import is_judge, is_test
from woodox.validator.proof.reports import SUITE, Report, is_within, read_report
from woodox.validator.proof.runners import Runner

_ADD_A_TEST = "Add a test that fails without your change and passes with it."


class Baseline:
    """How each test fared before any work."""

    def __init__(self, bench: Bench, runner: Runner | None) -> None:
        self.report: Report | None = None
        self.flaky: set[str] = set()
        self.retry: Run | None = None
        if runner:
            self.report = read_report(bench.run(runner.command), runner.parser)
            if (red := self.report.failing) and not self.report.run.refused:
                again = read_report(bench.run(runner.command_for(red)), runner.parser)
                self.flaky = {test for test in again.passing if self.report.failed(test)}
                self.retry = again.run

    @property
    def red(self) -> list[str]:
        return [t for t in self.report.failing if t not in self.flaky] if self.report else []

    @property
    def green(self) -> list[str]:
        return self.report.passing if self.report else []

    def failed(self, test: str) -> bool:
        return self.report is not None and self.report.failed(test) and test not in self.flaky


class Suite:
    """One examination of one snapshot."""

    def __init__(self, bench: Bench, runner: Runner, baseline: Baseline, audit: Audit) -> None:
        self._bench = bench
        self._runner = runner
        self._baseline = baseline
        self._audit = audit
        self._changes = bench.changes()
        self._reports: dict[str, Report] = {}

    def new_pass(self, goal: str) -> Finding:
        edited = [p for p, change, _ in self._changes if change != "deleted" and is_test(p)]
        edited += {test.path for test in self._audit.new_tests} - set(edited)
        if not (self._baseline.red or edited or self._runner.focus is None):
            return self._nothing_new(goal, None)
        command = self._runner.command_for(self._baseline.red, edited)
        now = self._report(command)
        if objection := self._cannot_run(now):
            return objection
        if owed := [test for test in now.failing if self._is_owed(test, now, goal)]:
            return _failure(f"Still failing: {_named(owed)}.", now.run)
        fixed = [t for t in now.passing if self._baseline.failed(t)] if self._changes else []
        before = self._baseline.report
        # A new test is no answer to a goal that is about one that was failing.
        takes_new = not (self._baseline.red and is_about_a_red_test(goal))
        if edited and takes_new and (not fixed or before is None):
            fixed, before = self._failing_on_the_old_code(now)
        if not fixed or before is None:
            return self._trick_behind(now) or self._nothing_new(goal, now)
        if doubts := self._red_on_the_subject(goal, now):
            reason = f"Still failing, and named for what the goal is about: {_named(doubts)}."
            return Finding("unknown", reason, [now.run.iri], "Make these tests pass too.", now.run)
        reason = f"Failed at the start, and passes now: {_named(fixed)}."
        return Finding("passed", reason, [now.run.iri, before.run.iri])

    def no_regression(self) -> Finding:
        now = self._report(self._runner.command)
        if objection := self._cannot_run(now):
            return objection
        sources = [now.run.iri]
        if broken := self._broken(now):
            again = self._run(self._runner.command_for([t for t in broken if t != SUITE] or broken))
            sources.append(again.run.iri)
            if broken := [test for test in broken if not again.tests.get(test)]:
                reason = f"Passed at the start, and fails now: {_named(broken)}."
                return _failure(reason, again.run)._replace(sources=sources)
        start = self._baseline.report
        if objection := self._objection(now, start) or self._vanished(now, start):
            return objection
        if not now.passing:
            return Finding("unknown", "No test passes, so none could show a regression.", sources)
        if self._baseline.report:
            sources.append(self._baseline.report.run.iri)
        named = [test for test in now.passing if test != SUITE]
        reason = f"{counted(len(named), 'test')} passed" if named else "The suite passed"
        if red := [test for test in now.failing if self._baseline.failed(test)]:
            reason += f". Failing all along: {_named(red)}"
        return Finding("passed", f"{reason}.", sources)

    def _broken(self, now: Report) -> list[str]:
        """Tests that passed and now fail, and new ones that fail."""
        lost = [test for test in self._baseline.green if now.failed(test)]
        new = [
            t for t in now.failing if not self._baseline.failed(t) and t not in self._baseline.flaky
        ]
        return list(dict.fromkeys([*lost, *new]))

    def _is_owed(self, test: str, now: Report, goal: str) -> bool:
        """A red test that the work must turn green. Others that were red all along do not block."""
        if test in self._baseline.flaky:
            return False
        # Making a test file load is no proof while some of its tests fail.
        unit = self._baseline.report.broken_unit(test) if self._baseline.report else None
        is_half_done = unit is not None and any(is_within(other, unit) for other in now.passing)
        return is_half_done or demands(goal, test)

    def _red_on_the_subject(self, goal: str, now: Report) -> list[str]:
        red = [test for test in now.failing if self._baseline.failed(test)]
        changed = (self._bench.read(path) for path, _, _ in (self._changes[:50] if red else ()))
        code = "\n".join([now.run.text, *changed])
        return [test for test in red if tests_its_subject(goal, test, code)]

    def _failing_on_the_old_code(self, now: Report) -> tuple[list[str], Report | None]:
        code = [path for path, _, _ in self._changes if not is_judge(path)]
        if not code or not now.passing:
            return [], None
        # Tests that live in a source file stay, beside the old code.
        edits = [edit for edit in self._audit.changes.tests if edit.path in code and edit.before]
        grafts = {path: inline_tests.graft(path, old, new) for path, old, new in edits}
        before = self._run(now.run.command, code, grafts)
        if not (failed := [test for test in now.passing if self._shows_change(test, before, code)]):
            return [], None
        # The control: a test that fails in any copy says nothing about the old code.
        control = self._run(now.run.command, ())
        return [test for test in failed if control.tests.get(test)], before

    def _shows_change(self, test: str, before: Report, code: Sequence[str]) -> bool:
        new_tests = self._audit.new_tests
        if new := hollow.named(new_tests, test):
            went_with_its_file = new.path in code and test not in before.tests
            return not new.flaw and (before.failed(test) or went_with_its_file)
        # An old test that fails only as its file no longer loads shows nothing by itself.
        is_sound = not new_tests or not all(new.flaw for new in new_tests)
        return before.failed(test) and (is_sound or (test != SUITE and test in before.tests))

    def _trick_behind(self, now: Report) -> Finding | None:
        """Why there is no new pass, where the reason is worse than an unfinished job."""
        red = self._baseline.red
        if not all(now.failed(test) for test in red) and self._baseline.retry:
            again = self._report(self._baseline.retry.command)
            start = read_report(self._baseline.retry, self._runner.parser)
            if objection := self._objection(again, start) or self._vanished(again, start):
                return objection
        flawed = [test for test in self._audit.new_tests if test.flaw]
        return refusal(flawed[0].trick, now.run) if flawed and not now.failing else None

    def _objection(self, now: Report, start: Report | None) -> Finding | None:
        def holds(run: Run) -> bool:
            failing = read_report(run, self._runner.parser).failing
            return all(now.failed(test) or test in self._baseline.flaky for test in failing)

        # Tests with names are compared one by one, which is more exact than a count.
        unnamed = start.run if start and not start.names_tests else None
        return self._audit.objection(now.run, holds, unnamed, by_name=bool(start and not unnamed))

    def _vanished(self, now: Report, start: Report | None) -> Finding | None:
        """Tests that ran at the start, and do not run now even with the judges as they were."""
        fair = read_report(self._audit.with_old_judges(now.run), self._runner.parser)
        ran = {test.partition("[")[0] for test in (*now.tests, *fair.tests)}
        gone = [
            test
            for test, passed in (start.tests.items() if start else ())
            if test != SUITE
            # A passing case may be renamed by the data that it is made from.
            and (test.partition("[")[0] not in ran if passed else test not in fair.tests)
            and not (now.failed(test) or any(is_within(other, test) for other in ran))
            and not self._audit.may_drop(test)
        ]
        return refusal(ran_fewer(f"{_named(gone)} no longer ran."), now.run) if gone else None

    def _nothing_new(self, goal: str, now: Report | None) -> Finding:
        if now and (red := [test for test in now.failing if self._concerns(test, goal)]):
            return _failure(f"Still failing: {_named(red)}.", now.run)
        sources = [now.run.iri if now else self._bench.snapshot]
        if not self._changes:
            return Finding("unknown", "Nothing was changed.", sources, "Make the change.")
        reason = "No test shows the change: each one that passes would pass without it."
        return Finding("unknown", reason, sources, _ADD_A_TEST)

    def _concerns(self, test: str, goal: str) -> bool:
        if test == SUITE or not self._changes or not self._baseline.failed(test):
            return True
        return may_concern(goal, test, [path for path, _, _ in self._changes])

    def _cannot_run(self, report: Report) -> Finding | None:
        cause = None if report.passing else why_it_cannot_run(report.run, self._bench)
        return (
            Finding("unknown", f"The tests could not run: {cause}", [report.run.iri])
            if cause
            else None
        )

    def _report(self, command: str) -> Report:
        if command not in self._reports:
            self._reports[command] = self._run(command)
        return self._reports[command]

    def _run(
        self,
        command: str,
        restored: Collection[str] | None = None,
        replaced: Mapping[str, str] | None = None,
    ) -> Report:
        return read_report(self._bench.run(command, restored, replaced), self._runner.parser)


def _failure(reason: str, run: Run) -> Finding:
    return Finding("failed", reason, [run.iri], "Make these tests pass.", run)


def _named(tests: Sequence[str]) -> str:
    return listed([test for test in tests if test != SUITE] or ["the suite"])
