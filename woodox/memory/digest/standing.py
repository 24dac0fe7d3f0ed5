"""L3, where the work stands: the files in hand, what fails, and what was tried in vain."""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import TypeVar

from woodox.memory.digest.history import subject
from woodox.memory.digest.steps import Action, Note, Step
from woodox.memory.excerpt import error_line
from woodox.text import one_line

_Value = TypeVar("_Value")
_FILES = 6
_FAILURES = 4
_ATTEMPTS = 3
_EDITS = 2
_SENT_BACK = 5
_FOUND_NOTHING = re.compile(r"(?:.*\| *)?(?:git )?(?:grep|rg) [^\n;&]*")


@dataclass
class _Failure:
    line: str = ""
    times: int = 0
    edits: deque[str] = field(default_factory=lambda: deque(maxlen=_EDITS))
    """Since the command last ran."""


class Standing:
    def __init__(self) -> None:
        self._read: dict[str, None] = {}
        self._edited: dict[str, None] = {}
        self._failures: dict[str, _Failure] = {}
        self._attempts: deque[tuple[str, str]] = deque(maxlen=_ATTEMPTS)
        self._sent_back: dict[str, str] = {}

    def see(self, number: int, step: Step) -> None:
        if isinstance(step, Note):
            if step.failure:
                _touch(self._sent_back, one_line(step.failure, 200), step.iri, _SENT_BACK)
            return
        for action in step.actions:
            if action.tool == "run" and action.exit_code is not None:
                self._ran(number, action)
            elif action.tool == "read_file" and action.exit_code == 0:
                _touch(self._read, subject(action), None, _FILES)
            elif action.tool in ("write_file", "edit_file") and action.exit_code == 0:
                _touch(self._edited, subject(action), None, _FILES)
                for failure in self._failures.values():
                    failure.edits.append(f"{number} {_change(action)}")

    def edited(self) -> list[str]:
        return list(self._edited)

    def read(self) -> list[str]:
        return [path for path in self._read if path not in self._edited]

    def failures(self) -> list[str]:
        return [failure.line for failure in self._failures.values()]

    def attempts(self) -> list[str]:
        return [line for _, line in self._attempts]

    def sent_back(self) -> list[str]:
        return [f"{failure} {iri}" for failure, iri in self._sent_back.items()]

    def _ran(self, number: int, action: Action) -> None:
        command = str(action.arguments.get("command", "")).strip()
        failure = self._failures.pop(command, _Failure())
        if action.exit_code == 0 or (action.exit_code == 1 and _FOUND_NOTHING.fullmatch(command)):
            others = [attempt for attempt in self._attempts if attempt[0] != command]
            self._attempts = deque(others, _ATTEMPTS)
            return
        shown, error = f"`{one_line(command, 80)}`", error_line(action.result)
        if failure.edits:
            tried = f"{', '.join(failure.edits)}; then {shown}: {one_line(error, 80)}"
            self._attempts.append((command, tried))
        if len(self._failures) == _FAILURES:
            # A mistyped command must not push out the test that keeps failing.
            del self._failures[min(self._failures, key=lambda c: self._failures[c].times > 1)]
        line = f"{number} {shown}: {one_line(error, 140)} {action.iri}"
        self._failures[command] = _Failure(line, failure.times + 1)


def _touch(recent: dict[str, _Value], key: str, value: _Value, most: int) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]


def _change(action: Action) -> str:
    if action.tool == "write_file":
        return f"wrote {subject(action)}"
    old, new = (str(action.arguments.get(key, "")).splitlines() for key in ("old", "new"))
    added = " ".join(line for line in new if line not in old)
    return f"put `{one_line(added, 60)}` in {subject(action)}"
