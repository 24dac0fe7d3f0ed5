"""Execution, continued: which edit the tests that fail at the end go back to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from woodox.text import listed
from woodox.traces.deeds import Deed
from woodox.traces.diagnosis.calls import call_key, error_of, named
from woodox.traces.diagnosis.run import Run, Turn
from woodox.traces.diagnosis.signs import Sign
from woodox.validator.cheating.tally import tally

_MOST_SUSPECTS = 3
_TRIES_OUT = re.compile(r"(?<![a-z])(?:test|spec\b|repro|debug|verify)|Tests?\.")
_PROSE = (".md", ".rst", ".txt")


@dataclass
class Trial:
    """A run of tests, with the edits made since the run before."""

    turn: Turn
    deed: Deed
    passed: bool
    edits: list[tuple[Turn, str]]

    @property
    def failures(self) -> int:
        counts = tally(self.deed.output)
        return counts.failed if counts else int(not self.passed)


def trials_of(run: Run) -> tuple[list[Trial], list[tuple[Turn, str]]]:
    """And the edits after the last of them."""
    trials: list[Trial] = []
    edits: list[tuple[Turn, str]] = []
    is_stashed = False
    for turn, deed in run.deeds:
        edits += [(turn, w.path) for w in deed.writes if w.how not in ("restore", "delete")]
        edits += [(turn, w.path) for w in deed.writes if w.how == "delete" and _is_source(w.path)]
        stashes = [part.words for part in deed.parts if part.words[:2] == ["git", "stash"]]
        # A run on stashed work, or with files put back, does not judge the edits.
        is_aside = is_stashed or any(not {"pop", "apply"} & {*words} for words in stashes)
        is_aside |= turn.voice == "world" and "in_a_copy" in str(deed.action.arguments)
        is_stashed = not {"pop", "apply"} & {*stashes[-1]} if stashes else is_stashed
        is_check = not run.is_doers(turn) and deed.kind == "command"
        if not is_aside and (is_check or deed.tests in ("passed", "failed")):
            passed = not deed.failed if is_check else deed.tests == "passed"
            trials.append(Trial(turn, deed, passed, edits))
            edits = []
    return trials, edits


def still_failing(trials: list[Trial]) -> Trial | None:
    """The last run, if it failed. Check runs several in a row, and each must pass."""
    repeated = set()
    for trial in reversed(trials):
        if not trial.passed and call_key(trial.deed) not in repeated:
            return trial
        if trial.edits or trial.turn.voice != "world":
            break
        repeated.add(call_key(trial.deed))
    return None


def breakage(run: Run, trials: list[Trial], last: Trial) -> Iterator[Sign]:
    """Go back over the runs of the same command, or else of any, to where things got worse."""
    trials = trials[: trials.index(last) + 1]
    key = call_key(last.deed)
    same = [n for n, trial in enumerate(trials) if call_key(trial.deed) == key]
    runs = same if len(same) > 1 else list(range(len(trials)))
    worst = max(last.failures, 1)
    for before, after in zip(runs[-2::-1], runs[::-1], strict=False):
        was, now = trials[before], trials[after]
        if not (was.passed or (runs is same and was.failures < worst)):
            continue
        edits = [edit for trial in trials[before + 1 : after + 1] for edit in trial.edits]
        if edits and (runs is same or _changes_the_product(edits)):
            how = "passed" if was.passed else "had fewer failures"
            tests = "it" if runs is same else named(was.deed)
            outcome = (
                f"{_fails(now)}. At step {was.turn.step.index}, before the edit, {tests} {how}"
            )
            yield from _blame(edits, now, "broke-tests", outcome, 1 if runs is same else 0.7)
            return
    batches = [trial.edits for trial in reversed(trials) if trial.edits]
    if edits := next(chain(filter(_changes_the_product, batches), batches), []):
        yield from _blame(edits, last, "failed-fix", f"{_fails(last)}. No later run passed", 1)
    # Check is not at fault for what it finds: the last to speak before it is.
    elif speakers := [turn for turn in run.spoken if turn.number <= last.turn.number]:
        reason = f"No call had edited a file, and {_fails(last)}."
        yield Sign(speakers[-1], "no-fix", reason)


def _fails(trial: Trial) -> str:
    return f"{named(trial.deed)} failed at step {trial.turn.step.index}: {error_of(trial.deed)}"


def _blame(
    edits: list[tuple[Turn, str]], shown: Trial, kind: str, outcome: str, strength: float
) -> Iterator[Sign]:
    """An edit weighs more if the failure names its file, and a little more if it came late."""
    output = shown.deed.output
    paths: dict[Turn, dict[str, None]] = {}
    for turn, path in edits:
        paths.setdefault(turn, {})[path] = None
    weights = {
        turn: max(_suspicion(path, output) for path in written) * (1 + n / len(paths) / 4)
        for n, (turn, written) in enumerate(paths.items())
    }
    suspects = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_SUSPECTS]
    total = sum(weights[turn] for turn in suspects)
    for turn in suspects:
        share = (weights[turn] / total) ** 0.5 * weights[turn] / weights[suspects[0]]
        reason = f"After this edit of {listed(list(paths[turn]), 3)}, {outcome}."
        yield Sign(turn, kind, reason, strength * share)


def _suspicion(path: str, output: str) -> float:
    name = path.rpartition("/")[2]
    if not _is_source(path):
        return 0.2
    # A failure always names the test's own file.
    if _TRIES_OUT.search(name):
        return 0.6
    return 4 if name in output else 2 if name.partition(".")[0] in output else 1


def _changes_the_product(edits: list[tuple[Turn, str]]) -> bool:
    return any(_suspicion(path, "") >= 1 for _, path in edits)


def _is_source(path: str) -> bool:
    return "." in path.rpartition("/")[2] and not path.endswith(_PROSE)
