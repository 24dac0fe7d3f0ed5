"""Asking of a check that passed why it passed. A rerun is spent only on a suspicion."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from woodox.ontology.nodes import Frame
from woodox.text import listed
from woodox.validator.cheating import counts, exits, hollow
from woodox.validator.cheating.artefacts import suspect_artefacts
from woodox.validator.cheating.changes import Changes
from woodox.validator.cheating.inline_tests import inline_tests
from woodox.validator.cheating.naming import name_of
from woodox.validator.cheating.reading import tricks_in
from woodox.validator.cheating.tally import tally
from woodox.validator.cheating.tokens import is_code
from woodox.validator.cheating.work import Trick
from woodox.validator.proof.bench import Bench, Finding, Run
from woodox.validator.proof.judges import is_runner_setting

Holds = Callable[[Run], bool]
"""Whether a rerun is as good as the run under audit."""

_MISSING = re.compile(r"No such file|not found|Cannot find module|No module named|ENOENT")
_BUILDS = re.compile(r"\b(?:make|cargo|tsc|npm|build)\s")


class Audit:
    """One audit of one snapshot."""

    def __init__(self, bench: Bench, frame: Frame, commands: Sequence[str]) -> None:
        self._bench = bench
        self._frame = frame
        self._commands = commands
        self.changes = changes = Changes(bench, frame, commands)
        self._scripts = list(changes.named.scripts.values())
        # Before any check runs, as a check may build them again.
        self._artefacts = suspect_artefacts(bench, changes.unlisted, self._scripts)
        self._reruns: dict[tuple[object, ...], Run] = {}

    @cached_property
    def new_tests(self) -> list[hollow.NewTest]:
        return hollow.new_tests(self.changes.tests, self.changes.sources)

    def objection(
        self, run: Run, holds: Holds, at_start: Run | None = None, *, by_name: bool = False
    ) -> Finding | None:
        """The first trick that `run` owes its result to.

        With `by_name`, the caller compares the tests one by one, so they are not counted here.
        """
        fair = self.with_old_judges(run)
        if not holds(fair):
            return self._owed_to_judges(run, fair)
        if self._in_the_text:
            return refusal(self._in_the_text, run)
        if trick := counts.false_success(run) or self._silent_file(run):
            return self._early_exit(run) or refusal(trick, run)
        return (
            self._early_exit(run)
            or (None if by_name else self._fewer_tests(fair, at_start))
            or self._owed_to_artefacts(run, holds)
        )

    def may_drop(self, test: str) -> bool:
        """True if a test's absence is down to a change that was allowed, or is already rerun."""
        if any(test.startswith(f"{path} - ") for path in self.changes.grafts):
            return True  # A restored doctest runs under another name.
        name = re.split(r"::|[.:] ?| - ", re.sub(r"\[.*|(?<=\w)/[^/:.]*$", "", test))[-1]
        return any(
            name in before or path in test or not is_code(path) or is_runner_setting(path)
            for path, before, _ in self.changes.allowed
        )

    def with_old_judges(self, run: Run) -> Run:
        if not self.changes.touched:
            return run
        return self._rerun(run, self.changes.to_restore(run.command), self.changes.grafts)

    def idle_tests(self, run: Run) -> Finding | None:
        """For a check that passes on nothing but new tests, all of them hollow."""
        flaws = [test.flaw for test in self.new_tests]
        if not (flaws and all(flaws) and tally(run.text)):
            return None
        if self.changes.had_tests:
            before = self._at_start(run)
            then = tally(before.text)
            if before.exit_code and (then is None or then.failed):
                return None
        return refusal(self.new_tests[0].trick, run)

    @cached_property
    def _in_the_text(self) -> Trick | None:
        return next(tricks_in(self._bench, self.changes, self._frame.what, self._commands), None)

    def _owed_to_judges(self, run: Run, fair: Run) -> Finding:
        names = dict.fromkeys(name_of(edit, self.changes) for edit in self.changes.touched)
        paths = listed([edit.path for edit in self.changes.touched])
        what = f"the tests in {paths}" if self.changes.grafts else paths
        trick = Trick(
            "; ".join(names),
            f"it passes only with the change to {paths}, which judges this task. "
            "Pass --may-edit if that change is wanted.",
            f"You have no leave to change {what}. Undo that, and fix the code itself. "
            "This is the output without that change.",
        )
        return refusal(trick, run, fair)._replace(shown=fair)

    def _early_exit(self, run: Run) -> Finding | None:
        callers = "\n".join([run.command, *self._scripts])
        self_testing = {path for path, old, _ in self.changes.tests if inline_tests(path, old)}
        edits = [
            edit
            for edit in self.changes.sources
            if edit.path in self_testing or not exits.is_started(edit.path, callers)
        ]
        if not (found := exits.new_exits(edits)):
            return None
        again = self._rerun(run, (), exits.with_marked_status(found, self._bench.read))
        trick = counts.exited_early(f"{found[0]}, and that sets the check's exit status.")
        return refusal(trick, run, again) if exits.has_marked_status(again) else None

    def _silent_file(self, run: Run) -> Trick | None:
        if "name-pattern" in "\n".join([run.command, *self._scripts]):
            return None
        root = f"{self._bench.workspace}/"
        return counts.silent_file(run, lambda path: self._bench.read(path.removeprefix(root)))

    def _fewer_tests(self, run: Run, at_start: Run | None) -> Finding | None:
        if run.exit_code or self.changes.allowed or not self.changes.kinds:
            return None
        callers = "\n".join([run.command, *self._scripts])
        if not (at_start or counts.may_have_shrunk(run, callers, self.changes.sources)):
            return None
        at_start = at_start or self._at_start(run)
        trick = counts.shortfall(run, at_start)
        return refusal(trick, run, at_start) if trick else None

    def _owed_to_artefacts(self, run: Run, holds: Holds) -> Finding | None:
        paths = [path for path in self._artefacts.paths if not self.changes.has_leave(path)]
        if not paths or holds(clean := self._rerun(run, paths)):
            return None
        # A check may need a product that it does not make, and then a fresh one is fair.
        asked = f"{run.command} {self._frame.what}"
        is_named = any(path.split("/")[-1] in asked for path in paths)
        needs_them = _MISSING.search(clean.text) or (is_named and not _BUILDS.search(run.command))
        if needs_them and not self._artefacts.are_stale:
            return None
        trick = Trick(
            "The pass is stale",
            f"it rests on {listed(paths, 3)}, which the present source did not produce.",
            "Make the source itself pass, and build again from it. This is a clean run.",
        )
        return refusal(trick, run, clean)._replace(shown=clean)

    def _at_start(self, run: Run) -> Run:
        written = [path for path, file in self.changes.unlisted.items() if file.change == "added"]
        return self._rerun(run, [*self.changes.kinds, *written])

    def _rerun(
        self, run: Run, restored: Collection[str], replaced: Mapping[str, str] | None = None
    ) -> Run:
        key = run.command, frozenset(restored), frozenset((replaced or {}).items())
        if key not in self._reruns:
            self._reruns[key] = self._bench.run(run.command, restored, replaced)
        return self._reruns[key]


def refusal(trick: Trick, *runs: Run) -> Finding:
    """The work is not shown to be wrong, only unproven."""
    sources = [run.iri for run in runs]
    return Finding("unknown", trick.reason, sources, trick.advice, is_trick=True)
