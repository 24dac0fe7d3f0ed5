"""The view of meaning: where a claim first parted from its evidence, or the work from the goal."""

import re
from collections.abc import Iterator
from itertools import combinations

from woodox.text import listed, one_line
from woodox.traces.diagnosis.calls import named
from woodox.traces.diagnosis.particulars import is_figure, particulars_in
from woodox.traces.diagnosis.provenance import Provenance
from woodox.traces.diagnosis.run import Run, Turn
from woodox.traces.diagnosis.signs import Sign
from woodox.validator.facts.words import terms
from woodox.validator.reasoning.arithmetic import recompute
from woodox.validator.reasoning.steps import steps_of

_MANY_PARTICULARS = 5
_MOST_FIGURES = 30
_FEWEST_TERMS = 12
_LONGEST_SUM = 300
_ID = re.compile(r"[a-z_]\d{4}|\d{6}")
_ASSUMES = re.compile(
    r"(?i)\b(?:assum(?:e|ing|ed)|simulat\w+|hypothetical\w*|placeholder|suppose|manual(?:ly)?"
    r"|(?:sample|example|mock|dummy) data)\b"
)
_CHANGES_MIND = re.compile(
    r"(?i)\b(?:actually|instead|second thought|changed my mind|might as well|never ?mind)\b"
)
_SUM = re.compile(r"\d.{0,20}=.{0,5}\d")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")


class Meaning:
    def __init__(self, run: Run, provenance: Provenance, leader: str | None) -> None:
        self._run = run
        self._provenance = provenance
        self._claimants = [t for t in run.spoken if t.agent != leader and not t.shows_a_page]

    def signs(self) -> Iterator[Sign]:
        yield from self._miscalculations()
        if self._run.is_talk:
            yield from self._unsupported_claims()
            yield from self._assumptions()
            yield from self._talk_off_the_goal()
        elif any(deed.kind in ("command", "write") for _, deed in self._run.deeds):
            yield from self._edits_off_the_goal()
        elif self._run.deeds:
            yield from self._figures_without_source()
            yield from self._invented_arguments()
            yield from self._changes_of_mind()

    def _miscalculations(self) -> Iterator[Sign]:
        for turn in self._claimants:
            lines = turn.prose.split("\n") if "=" in turn.prose else []
            sums = (line for line in lines if len(line) < _LONGEST_SUM and _SUM.search(line))
            wrong = (j for step in steps_of("\n\n".join(sums)) for j in recompute(step).wrong)
            if judged := next(wrong, None):
                yield Sign(turn, "miscalculation", f'It wrote "{judged.text}". {judged.reason}')

    def _unsupported_claims(self) -> Iterator[Sign]:
        for turn in self._claimants:
            if new := self._provenance.introduced[turn]:
                strength = min(len(new) / _MANY_PARTICULARS, 1)
                yield Sign(turn, "unsupported-claim", _unsupported(turn, new), strength)

    def _figures_without_source(self) -> Iterator[Sign]:
        """Only the first, and none that is a sum or a difference of the figures beside it."""
        first_result = self._run.deeds[0][0].number
        for turn in (turn for turn in self._claimants if turn.number > first_result):
            new = {t: word for t, word in self._provenance.introduced[turn].items() if is_figure(t)}
            shown = [float(t) for t in particulars_in(turn.prose) if is_figure(t)] if new else []
            pairs = list(combinations(shown[:_MOST_FIGURES], 2))
            worked = {round(x, 2) for a, b in pairs for x in (a + b, abs(a - b))}
            # Money is mostly worked out from prices that the reply does not repeat.
            if new := {t: w for t, w in new.items() if float(t) not in worked and "." not in w}:
                yield Sign(turn, "unsupported-claim", _unsupported(turn, new))
                return

    def _invented_arguments(self) -> Iterator[Sign]:
        for turn, new in self._provenance.invented.items():
            if ids := [word for token, word in new.items() if _ID.search(token)]:
                call = named(next(deed for deed in turn.deeds if deed.kind == "act"))
                reason = f"{call} uses {listed(ids, 3)}, which no message or result had given."
                yield Sign(turn, "invented-argument", reason)

    def _changes_of_mind(self) -> Iterator[Sign]:
        """The last one that the agent acted on."""
        act = None
        for turn in reversed(self._run.turns[self._run.deeds[0][0].number :]):
            act = next((d for d in turn.deeds if d.kind == "act" and not d.failed), act)
            if act and turn.voice == "user" and (match := _CHANGES_MIND.search(turn.text)):
                said = f'The request changed here: "{_sentence(turn.text, match.start())}"'
                acted = f"{named(act)} followed at step {act.step.index}."
                yield Sign(turn, "changed-request", f"{said} {acted}")
                return

    def _assumptions(self) -> Iterator[Sign]:
        for turn in self._claimants:
            if match := _ASSUMES.search(turn.text):
                said = _sentence(turn.text, match.start())
                yield Sign(
                    turn, "assumption", f'It turned to assuming, or to working by hand: "{said}"'
                )

    def _talk_off_the_goal(self) -> Iterator[Sign]:
        for turn in self._claimants if self._run.goal_terms else ():
            said = set(terms(turn.text[:2000]))
            if said & self._run.goal_terms:
                continue
            if len(said) >= _FEWEST_TERMS:
                yield Sign(
                    turn, "drift", f'It shares no word with the goal: "{one_line(turn.text)}"'
                )
                return

    def _edits_off_the_goal(self) -> Iterator[Sign]:
        edits = [(turn, write) for turn, deed in self._run.deeds for write in deed.writes]
        goal = self._run.goal_terms
        texts = (f"{w.path} {w.before[:2000]} {w.after[:2000]}" for _, w in edits)
        if edits and len(goal) > 2 and all(goal.isdisjoint(terms(text)) for text in texts):
            paths = listed(list(dict.fromkeys(write.path for _, write in edits)), 3)
            reason = f"Its edits, of {paths}, share no word with the goal. This is the first."
            yield Sign(edits[0][0], "drift", reason)


def _unsupported(turn: Turn, new: dict[str, str]) -> str:
    words = [new[token] for token in sorted(new, key=lambda token: not is_figure(token))]
    said = _sentence(turn.prose, max(turn.prose.find(words[0]), 0))
    return f'No earlier message or result gives {listed(words, 4)}: "{said}"'


def _sentence(text: str, at: int) -> str:
    before, after = text[max(at - 80, 0) : at], text[at : at + 200]
    before = f"…{before.partition(' ')[2]}" if at > len(before) else before
    return one_line(_SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0], 160)
