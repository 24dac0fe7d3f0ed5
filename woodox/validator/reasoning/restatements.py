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
    r"|^(?:an?|one|this|that|these|those|do|don't)\b|有些|有的|有时|一些|部分|可能|或|^[这那]"
)
_PRONOUN = re.compile(r"(?:it|its|they|he|she|we|i|you|this|that|there)\b|[它他她我你您这该]")
_QUANTITY = re.compile(
    r"(?P<subject>[^,:;，：；]{2,60}?)(?: (?:is(?: at)?|are|was|were|costs?|weighs?|measures?"
    r"|totals?|has|contains|(?:was )?(?:born|died|founded|built|opened|published) in) "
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
_RECENT = 20


class _Fact(NamedTuple):
    """`value` is a quantity's, or whether a statement is affirmed.

    A fleeting fact holds for one step only: "it" moves on, and what someone has may be spent.
    """

    about: tuple[str, ...]
    value: Number | bool
    step: Step
    is_fleeting: bool

    def restates(self, other: "_Fact") -> bool:
        subject, *rest = self.about
        is_same_kind = isinstance(self.value, bool) == isinstance(other.value, bool)
        refers_back = subject in ("it", "它") and other.about[-len(rest) :] == tuple(rest)
        is_next = 0 <= self.step.span[0] - other.step.span[1] <= 1
        return is_same_kind and (self.about == other.about or (refers_back and is_next))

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
        facts = _facts(step)
        for n, fact in enumerate(facts):
            earlier = next(filter(fact.restates, reversed([*recent, *facts[:n]])), None)
            if earlier and fact.clashes_with(earlier):
                yield step.contradicted(f'It contradicts "{one_line(earlier.step.text)}" above.')
            elif (stated := given.get(fact.about)) and fact.clashes_with(stated):
                yield step.contradicted(
                    f'It contradicts the premise "{one_line(stated.step.text)}"'
                )
        recent = [*_outlasting(recent, step), *facts][-_RECENT:]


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


def _facts(step: Step) -> list[_Fact]:
    halves = re.split(r", (?:but|yet) |，但是?", step.wording.lower(), maxsplit=1)
    return [fact for half in halves for fact in _clause_facts(half, step)]


def _clause_facts(wording: str, step: Step) -> Iterator[_Fact]:
    if not wording or HIDDEN in wording or _INDEFINITE.search(wording) or wording[-1] in ":：":
        return
    for short, full in _CONTRACTIONS.items():
        wording = wording.replace(short, full)
    affirmed, negations = _NEGATION.subn(" ", wording)
    words, of_pronoun = _stems(affirmed), bool(_PRONOUN.match(wording))
    if negations < 2 and len(words) >= (2 if wording.isascii() else 3):
        yield _Fact(words, not negations, step, of_pronoun)
    quantity = None if negations else _QUANTITY.fullmatch(wording)
    if quantity and not _RUNNING.search(quantity["subject"]):
        left, right = quantity.span("value")
        frame = re.sub(r"[-\d.,]+|thousand|[mb]illion|万|亿", "", quantity["value"])
        about = (*_stems(wording[:left]), "#", *_stems(frame + wording[right:]))
        is_held = "hav" in about or "有" in about
        yield _Fact(about, read_number(quantity["value"]), step, of_pronoun or is_held)


def _stems(wording: str) -> tuple[str, ...]:
    words = _WORD.findall(wording)
    return tuple(_TENSED.get(w) or _ENDING.sub("", w) for w in words if w not in _SILENT)


def _outlasting(facts: list[_Fact], step: Step) -> list[_Fact]:
    """The facts whose subject a later step keeps to. Past that, "the price" may be another's."""
    lasting = [fact for fact in facts if not fact.is_fleeting]
    opening = step.wording[:40].lower()
    if not lasting or _PRONOUN.match(opening):
        return lasting
    subject = _stems(opening)[: 1 if opening.isascii() else 2]
    return [fact for fact in lasting if subject and fact.about[: len(subject)] == subject]
