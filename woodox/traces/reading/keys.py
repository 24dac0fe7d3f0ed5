"""Keys for runs whose source gives them no id."""

import hashlib
import zlib
from collections.abc import Sequence

from woodox.text import shared_length
from woodox.traces.formats.rows import outcome_of
from woodox.traces.trace import Extra, Step, Trace

_NAMING_COLUMNS = (
    *("id", "instance_id", "task_id", "question_ID", "traj_id", "trajectory_id", "run_id"),
    *("session_id", "conversation_id", "trial", "attempt", "epoch", "seed", "model", "model_name"),
)
_MARK_SIZE = 4


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:32]


def unique(given: str, *context: object) -> str | None:
    """A provider's id is long and random. A short one, as from a local server, needs context."""
    return given if len(given) >= 20 else digest(given, *context) if given else None


def _said(step: Step) -> str:
    """A step without its results, which may be written later."""
    calls = [(action.call_id, action.arguments) for action in step.actions if action.call_id]
    return f"{step.text}{calls}" if calls else step.text


def _opening_length(steps: list[Step], is_named: bool) -> int:
    """To the first reply. With no id or time to go by, to the first call: greetings are alike."""
    replies = (n for n, step in enumerate(steps, 1) if step.role == "model")
    first = next(replies, len(steps))
    if is_named or any(step.at for step in steps[:first]):
        return first
    return next((n for n, step in enumerate(steps, 1) if step.actions), first)


class Keys:
    """A run is known by its row's ids and its opening, which stay the same as it grows.

    Of two runs that open alike and then part, the later one is also known by where it parts.
    """

    def __init__(self) -> None:
        self._marks: dict[str, bytes] = {}
        self.parents: dict[str, str] = {}
        """For each file that a run referred to, the key of that run."""

    def of(self, trace: Trace, rows: Sequence[Extra] = ()) -> str:
        said = [_said(step) for step in trace.steps]
        names = [(n, row[n]) for row in (trace.extra, *rows) for n in _NAMING_COLUMNS if n in row]
        opening = trace.steps[: _opening_length(trace.steps, is_named=bool(names))]
        key = digest(names, *said[: len(opening)], *(step.at for step in opening))
        # Rows with an outcome are each a run, though a model may well do the same twice.
        if any(outcome_of(row) is not None for row in (trace.extra, *rows)):
            said.append(digest(trace.extra, *rows))
        marks = b"".join(zlib.crc32(text.encode()).to_bytes(_MARK_SIZE) for text in said)
        while True:
            other = self._marks.setdefault(key, marks)
            if marks.startswith(other) or other.startswith(marks):
                self._marks[key] = max(marks, other, key=len)
                return key
            parting = shared_length(marks, other) // _MARK_SIZE
            key = digest(key, parting, said[parting])
