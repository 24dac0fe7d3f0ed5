"""The view of execution: errors, retries and exit codes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from woodox.text import one_line
from woodox.traces.deeds import Deed
from woodox.traces.diagnosis.breakage import breakage, still_failing, trials_of
from woodox.traces.diagnosis.calls import call_key, error_in, error_of, named
from woodox.traces.diagnosis.run import Run, Turn
from woodox.traces.diagnosis.signs import Failure, Sign
from woodox.traces.file_writes import argument

_RETRIES = 3
# These exit 1 to say "no".
_PROBES = {"grep", "rg", "egrep", "diff", "cmp", "test", "[", "which", "find", "ls", "rm"}
_FOUND_NOTHING = re.compile(r"(?i)error|not found|no \w+ found|failed|unable")
_PREAMBLE = re.compile(r"\Aexit ?code.*\n(?:Code output:)?")
_GOODBYE = re.compile(r"(?i)\bthank|\bbye\b|that(?:'|’| i)s all|\bstop\b|interrupted")
_ASKS = re.compile(r"(?i)\?|\b(?:please|go ahead|proceed|yes)\b")


class Execution:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._trials, later_edits = trials_of(run)
        self._failing = still_failing(self._trials)
        self._is_edited_since = bool(later_edits)
        self.ends_proven = bool(self._trials) and not self._failing and not later_edits
        """Its last tests passed, and it edited nothing after them."""

    def failure(self) -> Failure | None:
        if (trial := self._failing) and not self._is_edited_since:
            return Failure(trial.turn, f"Its last tests failed: {error_of(trial.deed)}.")
        if not self._run.deeds or self._run.is_talk:
            return None
        turn, deed = self._run.deeds[-1]
        if _gives_up(deed):
            return Failure(turn, "It gave up.")
        if _has_failed(deed):
            return Failure(turn, f"Its last call failed: {error_of(deed)}.")
        return None

    def signs(self) -> Iterator[Sign]:
        if self._run.is_talk:
            yield from self._code_that_gave_nothing()
            yield from self._crashes()
            return
        if self._failing:
            # An edit that no run has judged may have mended it.
            doubt = 0.4 if self._is_edited_since else 1
            signs = breakage(self._run, self._trials, self._failing)
            yield from (sign._replace(strength=sign.strength * doubt) for sign in signs)
        if not self.ends_proven:
            yield from self._errors_left_standing()
            yield from self._ending()

    def _errors_left_standing(self) -> Iterator[Sign]:
        """Failed calls that no later call of the same sort made good."""
        standing: dict[str, list[tuple[Turn, Deed]]] = defaultdict(list)
        for turn, deed in self._run.deeds:
            if not deed.failed:
                standing.pop(_sort(deed), None)
            elif _has_failed(deed) and not (deed.tests or _gives_up(deed) or turn.voice == "world"):
                standing[_sort(deed)].append((turn, deed))
        for failed in standing.values():
            last = failed[-1][1]
            alike = [(t, d) for t, d in failed if error_of(d) == error_of(last)]
            turn, deed = alike[0]
            reason = f"{named(deed)} failed: {error_of(deed)}."
            if len(alike) >= _RETRIES:
                again = (
                    f"It failed in the same way {len(alike)} times, up to step {last.step.index}."
                )
                yield Sign(turn, "retry", f"{reason} {again}")
            else:
                # Agents try many commands and look-ups in passing. A change was meant to happen.
                matters = deed.kind in ("act", "write") or last is self._run.deeds[-1][1]
                yield Sign(turn, "error", f"{reason} It never succeeded.", 1 if matters else 0.25)

    def _ending(self) -> Iterator[Sign]:
        for turn, deed in self._run.deeds[-1:]:
            if _gives_up(deed):
                why = argument(deed.action.arguments, "reason") or "it gave no reason."
                yield Sign(turn, "gave-up", f"It gave up: {one_line(why, 200)}")
        last = self._run.turns[-1]
        is_unanswered = last.voice == "user" and self._run.spoken and _ASKS.search(last.text)
        if is_unanswered and not _GOODBYE.search(last.text[-60:]):
            yield Sign(last, "cut-off", f'The run ends with no reply to "{one_line(last.text)}"')

    def _code_that_gave_nothing(self) -> Iterator[Sign]:
        """The first such code matters most: what follows is mostly an attempt to get round it."""
        count = 0
        for turn, deed in self._run.deeds:
            output = _PREAMBLE.sub("", deed.output).strip()
            is_empty = output in ("", "[]", "{}", "None") and "install" not in call_key(deed)
            if deed.failed:
                reason = f"Its code failed at step {deed.step.index}: {error_of(deed)}."
            elif is_empty or _FOUND_NOTHING.search(output[:200]):
                shown = one_line(output) or "no output"
                reason = f"Its code ran at step {deed.step.index}, but gave no result: {shown}"
            else:
                continue
            yield Sign(turn, "error", reason, 1 / (count := count + 1))

    def _crashes(self) -> Iterator[Sign]:
        for turn in self._run.spoken:
            if "Traceback (most recent call last)" in turn.prose:
                yield Sign(turn, "crash", f"It ended in an error: {error_in(turn.prose)}")


def _gives_up(deed: Deed) -> bool:
    return deed.action.tool == "give_up"


def _has_failed(deed: Deed) -> bool:
    is_probe = bool(deed.parts) and deed.parts[-1].program in _PROBES
    return deed.failed and not (is_probe and deed.action.exit_code == 1)


def _sort(deed: Deed) -> str:
    if deed.kind == "command":
        return next((part.program for part in deed.parts if part.program != "cd"), "")
    return "write" if deed.kind == "write" else deed.action.tool
