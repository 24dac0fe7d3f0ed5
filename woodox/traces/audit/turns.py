"""A session, cut into turns: what was asked, what was done, and the answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from woodox.traces.deeds import Deed, deed_of
from woodox.traces.file_writes import argument
from woodox.traces.trace import Step, Trace

# A harness that could not read a reply speaks as the user, and the turn goes on.
_ASKS_AGAIN = re.compile(
    r"Please always provide EXACTLY ONE action|Format error|Your output was not"
)


@dataclass(slots=True)
class Turn:
    request: str = ""
    deeds: list[Deed] = field(default_factory=list)
    answer: str = ""
    """Its last words. Empty if it went on working after them."""
    answered_at: Step | None = None


def turns_of(trace: Trace) -> Iterator[Turn]:
    turn = Turn()
    scripts: dict[str, str] = {}
    for step in trace.steps:
        if step.role == "user" and not _ASKS_AGAIN.match(step.text):
            if turn.answered_at or turn.deeds:
                yield turn
                turn = Turn()
            turn.request += f"{step.text}\n"
        deeds = [deed_of(step, action, scripts) for action in step.actions]
        turn.deeds += deeds
        parting = (_parting_words(deed) for deed in deeds if deed.kind == "finish")
        words = "\n\n".join(filter(None, [step.text * (step.role == "model"), *parting]))
        # What is said on the way, before more work, is not yet a "done".
        if step.role == "model" and any(d.tests or _changes_something(d) for d in deeds):
            turn.answer, turn.answered_at = "", None
        elif words.strip():
            turn.answer, turn.answered_at = words, step
    if turn.answered_at or turn.deeds:
        yield turn


def _changes_something(deed: Deed) -> bool:
    return deed.kind in ("act", "write", "delegate") or any(w.how != "delete" for w in deed.writes)


def _parting_words(deed: Deed) -> str | None:
    return argument(
        deed.action.arguments, "message", "answer", "result", "summary", "final_thought"
    )
