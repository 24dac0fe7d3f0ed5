"""Which steps stay whole at a fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from woodox.memory.digest.chat import Message, cost
from woodox.memory.digest.shrink import shrunk
from woodox.memory.digest.steps import Note, Step, Turn

_TURNS = 4
_NOTES = 4
_READS = 5
_FILE_TURNS = 12
_RANGE_TURNS = 5
_MOST_WITH_READS = 42_000
_RECORD_TOKENS = 1000
"""What older steps leave free for the record."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A step that is in the prompt."""

    step: Step
    serial: int
    number: int
    """How many turns there had been, with this one."""
    messages: Sequence[Message]
    tokens: int
    names: frozenset[str]


def tokens_of(entries: Sequence[Entry]) -> int:
    return sum(entry.tokens for entry in entries)


def wanted(entries: Sequence[Entry]) -> list[Entry]:
    """The steps that an agent needs whole, the most needed first."""
    aged = [(entries[-1].number - entry.number, entry) for entry in reversed(entries)]
    notes = [e for age, e in aged if age < _TURNS and isinstance(e.step, Note)][:_NOTES]
    turns = [e for age, e in aged if age < _TURNS and isinstance(e.step, Turn)]
    recent = sorted(notes + turns, key=lambda entry: -entry.serial)
    chosen = list(dict.fromkeys([*_latest(entries), *recent]))
    for entry in _reads(aged):
        if entry not in chosen and tokens_of([*chosen, entry]) <= _MOST_WITH_READS:
            chosen.append(entry)
    return chosen


def kept(entries: Sequence[Entry], room: int) -> list[Entry]:
    """As many of the wanted steps as fit, in the order in which they came."""
    latest = _latest(entries)
    chosen = latest if tokens_of(latest) <= room else _squeezed(latest, room * 7 // 8)
    spare = room - tokens_of(chosen) - min(room // 8, _RECORD_TOKENS)
    for entry in wanted(entries)[len(latest) :]:
        if entry.tokens <= spare:
            chosen.append(entry)
            spare -= entry.tokens
    return sorted(chosen, key=lambda entry: entry.serial)


def _latest(entries: Sequence[Entry]) -> list[Entry]:
    """The last turn, and the last note if it came after."""
    turns = [entry for entry in entries if isinstance(entry.step, Turn)]
    return turns[-1:] + [entry for entry in entries[-1:] if isinstance(entry.step, Note)]


def _reads(aged: Sequence[tuple[int, Entry]]) -> list[Entry]:
    """The latest read of each file in hand: an edit must quote it, and reading again thrashes."""
    reads: dict[tuple[str, ...], Entry] = {}
    for age, entry in aged:
        for action in entry.step.actions if isinstance(entry.step, Turn) else ():
            path, *lines = (str(action.arguments.get(k) or "") for k in ("path", "start", "end"))
            is_fresh = age < (_RANGE_TURNS if any(lines) else _FILE_TURNS)
            if action.tool == "read_file" and action.exit_code == 0 and is_fresh:
                reads.setdefault((path, *lines), entry)
    return list(reads.values())[:_READS]


def _squeezed(entries: Sequence[Entry], room: int) -> list[Entry]:
    """Share the room equally, a small step leaving what it does not need to a large one."""
    squeezed = []
    for done, entry in enumerate(sorted(entries, key=lambda entry: entry.tokens)):
        share = room // (len(entries) - done)
        if messages := entry.messages if entry.tokens <= share else shrunk(entry.step, share):
            squeezed.append(replace(entry, messages=messages, tokens=cost(messages)))
            room -= squeezed[-1].tokens
    return squeezed
