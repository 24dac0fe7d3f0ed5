"""A statement made twice: once negated, or with another value."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from woodox.text import one_line
from woodox.validator.claims import Judged
from woodox.validator.reasoning.numerals import FIGURE, Number, read_number
from woodox.validator.reasoning.steps import HIDDEN, Step

_CONTRACTIONS = {"cannot": "can not", "can't": "can not", "won't": "will not", "n't": " not"}
_NEGATION = re.compile(r"\b(?:not|never)\b|没(?=有)|没有?|不(?![同仅但过少错断])|未(?!来)")
_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+|[-+<>=%$€£¥]")
_SILENT = {"the", "a", "an", "do", "does", "did", "了", "已", "经"}
_ENDING = re.compile(r"(?<=[a-z]{2})(?:ed|es|e|(?<!s)s)$")
_TENSED = {"was": "past", "were": "past", "has": "hav"}
# "Some pass" and "some do not pass" are both true; "it" may be two things; an order is no claim.
_INDEFINITE = re.compile(
    r"\b(?:some\w*|many|several|most|few|often|may|could|either|or|other\w*|another|only)\b"
    r"|^(?:an?|one|this|that|these|those|there|do|don't)\b|有些|有的|有时|一些|部分|可能|或|^[这那]"
)
_PRONOUN = re.compile(r"(?:it|its|they|he|she|we|i|you|this|that)\b|[它他她我你您这该]")
_QUANTITY = re.compile(
    r"(?P<subject>[^,:;，：；]{2,60}?)(?: (?:is|are|was|were|costs?|weighs?|measures?|totals?|has"
    r"|contains|(?:was )?(?:born|died|founded|built|opened|published) in) "
    r"|(?:[是为有]|[建生立]于) ?)"
    rf"(?P<value>-?{FIGURE})(?P<unit>(?: [a-z]+){{0,2}}| ?[\u4e00-\u9fff]{{0,4}})",
    re.IGNORECASE,
)
_RUNNING = re.compile(
    r"\b(?:result|sum|product|remainder|difference|value|[a-z])$|结果|[和积差值]$"
)
_REQUEST = re.compile(
    r"(?:please |请)?(?:(?:fix|make|change|update|add|remove|set|correct|implement)\b|修|把|将)",
    re.I,
)
_RECENT = 50


class _Fact(NamedTuple):
    """`value` is a quantity's, or whether a statement is affirmed."""

    about: tuple[str, ...]
    value: Number | bool
    step: Step

    def clashes_with(self, other: "_Fact") -> bool:
        if isinstance(self.value, Number) and isinstance(other.value, Number):
            return not self.value.agrees_with(other.value)
        return self.value != other.value


def restatements(steps: Sequence[Step], premises: Sequence[Sequence[Step]]) -> Iterator[Judged]:
    given = _given(premises)
    recent: list[_Fact] = []
    for step in steps:
        if step.moves_on:
            given, recent = {}, []
        facts = list(_facts(step))
        for fact in facts:
            earlier = next((e for e in reversed(recent) if e.about == fact.about), None)
            if earlier and fact.clashes_with(earlier):
                yield step.contradicted(f'It contradicts "{one_line(earlier.step.text)}" above.')
            elif (stated := given.get(fact.about)) and fact.clashes_with(stated):
                yield step.contradicted(
                    f'It contradicts the premise "{one_line(stated.step.text)}"'
                )
        wording = step.wording.lower()
        recent = [*(fact for fact in recent if _outlasts(fact, wording)), *facts][-_RECENT:]


def _given(premises: Sequence[Sequence[Step]]) -> dict[tuple[str, ...], _Fact]:
    """What the premises agree on. An answer may correct a question, or change what it asks to."""
    if any(len(steps) < 10 and _REQUEST.match(s.plain) for steps in premises for s in steps):
        return {}
    stated = defaultdict(list)
    for steps in premises:
        if steps and not steps[-1].plain.endswith(("?", "？")):
            for fact in (fact for step in steps for fact in _facts(step)):
                stated[fact.about].append(fact)
    return {
        about: facts[0]
        for about, facts in stated.items()
        if not any(map(facts[0].clashes_with, facts))
        and not _PRONOUN.match(facts[0].step.plain.lower())
    }


def _facts(step: Step) -> Iterator[_Fact]:
    wording = step.wording.lower()
    if not wording or HIDDEN in wording or _INDEFINITE.search(wording) or wording[-1] in ":：":
        return
    for short, full in _CONTRACTIONS.items():
        wording = wording.replace(short, full)
    affirmed, negations = _NEGATION.subn(" ", wording)
    words = _stems(affirmed)
    if negations < 2 and len(words) >= (2 if wording.isascii() else 3):
        yield _Fact(words, not negations, step)
    quantity = None if negations else _QUANTITY.fullmatch(wording)
    if quantity and not _RUNNING.search(quantity["subject"]):
        left, right = quantity.span("value")
        frame = re.sub(r"[-\d.,]+|thousand|[mb]illion|万|亿", "", quantity["value"])
        about = (*_stems(wording[:left]), "#", *_stems(frame + wording[right:]))
        yield _Fact(about, read_number(quantity["value"]), step)


def _stems(wording: str) -> tuple[str, ...]:
    words = _WORD.findall(wording)
    return tuple(_TENSED.get(w) or _ENDING.sub("", w) for w in words if w not in _SILENT)


def _outlasts(fact: _Fact, wording: str) -> bool:
    """Whether a later sentence keeps to a fact's subject. If not, "the price" may be another's."""
    is_holding = isinstance(fact.value, Number) and ("hav" in fact.about or "有" in fact.about)
    if is_holding or _PRONOUN.match(fact.step.wording.lower()):
        return False
    size = 1 if fact.about[0].isascii() else 2
    return bool(_PRONOUN.match(wording)) or _stems(wording[:40])[:size] == fact.about[:size]
