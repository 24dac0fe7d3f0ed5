"""Where two runs of one task parted."""

from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from woodox.text import one_line, plain, shared_length
from woodox.traces.diagnosis.calls import call_key, steady
from woodox.traces.diagnosis.run import Run, Turn, run_of
from woodox.traces.trace import Trace

_SHOWN = 200
_BEFORE_THE_DIFFERENCE = 60
# Aligning is quadratic where calls repeat, so it looks no further than this past the parting.
_MOST_ALIGNED = 1000


class Move(NamedTuple):
    """A call; or a message, between runs that call no tools."""

    step: int
    agent: str
    call: str
    iri: str | None
    output: str = ""
    exit_code: int | None = None
    folders: tuple[str, ...] = ()

    @property
    def result(self) -> str:
        ending = f"\n[exit {self.exit_code}]" if self.exit_code else ""
        return steady(plain(self.output), *self.folders).strip() + ending

    def ends_like(self, other: "Move") -> bool:
        """Most results are the same as they stand, and to steady one is slow."""
        is_same = (self.output, self.exit_code) == (other.output, other.exit_code)
        return is_same or self.result == other.result


class Divergence(NamedTuple):
    kind: Literal["call", "result", "answer"]
    a: Move | None
    b: Move | None
    """None for a run that had ended."""

    def texts(self) -> list[str]:
        """What differs, from a little before the first character that does."""
        field = "result" if self.kind == "result" else "call"
        pair: list[str] = [getattr(move, field, "") for move in self[1:]]
        start = shared_length(*pair) - _BEFORE_THE_DIFFERENCE
        is_cut = start > _BEFORE_THE_DIFFERENCE
        return [one_line(f"…{text[start:]}" if is_cut else text, _SHOWN) for text in pair]

    def to_dict(self) -> dict[str, Any]:
        sides = {
            side: move and {**_shown(move), "difference": text}
            for side, move, text in zip("ab", self[1:], self.texts(), strict=True)
        }
        return {"kind": self.kind, **sides}


class Parting(NamedTuple):
    shared: int
    """How many calls the two have in common at their start."""
    divergence: Divergence | None
    earlier_result: Divergence | None
    """The first of the shared calls whose results differ, which may be why they parted."""
    rejoined: Divergence | None
    """The first call after the parting that both made."""
    moves: tuple[list[Move], list[Move]]
    answers: tuple[Move | None, Move | None]
    is_by_words: bool

    @property
    def calls(self) -> tuple[int, int]:
        return len(self.moves[0]), len(self.moves[1])


def parting_of(first: Trace, second: Trace) -> Parting:
    runs = run_of(first), run_of(second)
    by_words = all(run.is_talk or not run.deeds for run in runs)
    # A fork's first steps name its origin's workspace, so each run loses both.
    folders = (first.workspace, second.workspace) if first.workspace and second.workspace else ()
    a, b = (_moves(run, folders, by_words) for run in runs)
    shared = shared_length([move.call for move in a], [move.call for move in b])
    pairs = zip(a[:shared], b[:shared], strict=True)
    result = next((Divergence("result", x, y) for x, y in pairs if not x.ends_like(y)), None)
    last_a, last_b = (_answer(run, folders) for run in runs)
    parting = Parting(shared, result, None, None, (a, b), (last_a, last_b), by_words)
    rest_a, rest_b = (moves[shared : shared + _MOST_ALIGNED] for moves in (a, b))
    if rest_a or rest_b:
        divergence = Divergence("call", next(iter(rest_a), None), next(iter(rest_b), None))
        calls_a, calls_b = ([move.call for move in rest] for rest in (rest_a, rest_b))
        x, y, size = SequenceMatcher(None, calls_a, calls_b).get_matching_blocks()[0]
        rejoined = Divergence("call", rest_a[x], rest_b[y]) if size else None
        return parting._replace(divergence=divergence, earlier_result=result, rejoined=rejoined)
    if not result and (last_a and last_a.call) != (last_b and last_b.call):
        return parting._replace(divergence=Divergence("answer", last_a, last_b))
    return parting


def _moves(run: Run, folders: tuple[str, ...], by_words: bool) -> list[Move]:
    if by_words:
        return [_said(turn, f"{turn.agent}: {turn.step.text}", folders) for turn in run.spoken]
    return [
        Move(
            turn.step.index,
            turn.agent,
            call_key(deed, *folders),
            deed.action.iri,
            deed.action.result or "",
            deed.action.exit_code,
            folders,
        )
        for turn, deed in run.deeds
        if run.is_doers(turn)
    ]


def _answer(run: Run, folders: tuple[str, ...]) -> Move | None:
    for turn in reversed(run.spoken):
        if turn.step.text.strip():
            return _said(turn, turn.step.text, folders)
    return None


def _said(turn: Turn, text: str, folders: tuple[str, ...]) -> Move:
    return Move(turn.step.index, turn.agent, steady(text.strip(), *folders), turn.step.iri)


def _shown(move: Move) -> dict[str, Any]:
    return {"step": move.step, "agent": move.agent} | {
        key: one_line(getattr(move, key), _SHOWN) for key in ("call", "result")
    }
