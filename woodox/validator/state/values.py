"""What a clause says of a variable that is a number or a text."""

import re
from fractions import Fraction
from typing import NamedTuple

from woodox.validator.reasoning.numerals import NUMBER, Number, read_number
from woodox.validator.state.clauses import SPEAKERS, Clause
from woodox.validator.state.lemmas import lemma_set

_NUMBER = re.compile(rf"-?{NUMBER}", re.IGNORECASE)
_COUNTERS = lemma_set("count num number total amount n")
_LINKS = SPEAKERS | lemma_set(
    "as in on of to set using contains holds shows stands at account only left remaining changed"
    " updated switched upgraded dollars euros subscribed 改 剩"
)
# Within a family, one value rules out the others.
_FAMILIES = [
    lemma_set(family)
    for family in (
        "free basic starter standard plus pro premium business enterprise trial",
        "pending shipped delivered cancelled refunded",
        "admin owner editor viewer guest",
        "dark light",
    )
]
_UPGRADES = lemma_set("upgrade switch subscribe change buy")
_NAMED_VALUE = re.compile(
    r"(?:\b(?:is|to) (?:the )?[\"“`*]*(?-i:[A-Z0-9\"“`])|\b(?:set to|current \w+ is|are on the) "
    r"|\bis \S+@|[是为](?![^，。]{0,20}的$))",
    re.IGNORECASE,
)
_VALUE_WORDS = 4


class Stated(NamedTuple):
    agrees: bool
    value: float | str | None = None
    """The value that the clause gives, where one can be copied from it."""


def stated_number(clause: Clause, words: frozenset[str], value: float) -> Stated | None:
    subject = words - _COUNTERS or words
    figures = [word for word in clause.words if _NUMBER.fullmatch(word) and word not in words]
    rest = {*clause.words} - subject - _COUNTERS - _LINKS - {*figures, "item", "any"}
    if clause.mood != "statement" or rest or not (subject - {"item"} or subject) <= {*clause.words}:
        return None
    if clause.negated and not figures and re.search(r"\b(?:no|any)\b|没有", clause.text):
        figures = ["0"]
    elif clause.negated:
        return None
    if len(figures) != 1:
        return None
    said, held = read_number(figures[0]), Fraction(str(value))
    readings = (held, held / 100) if said.is_percent else (held,)
    agrees = any(said.agrees_with(Number(reading, Fraction(0))) for reading in readings)
    number = int(said.value) if said.value.denominator == 1 else float(said.value)
    return Stated(agrees, None if said.is_percent else number)


def stated_text(clause: Clause, words: frozenset[str], held: frozenset[str]) -> Stated | None:
    """`held` is the lemmas of the variable's value."""
    family = next((family for family in _FAMILIES if held & family), frozenset())
    said = frozenset(clause.words) - words - (_LINKS - held - family)
    is_named = words <= {*clause.words} or ("user" in clause.words and said <= family)
    if clause.mood != "statement" or not (is_named and said and held):
        return None
    # "The Free plan is ..." is about a plan, not about this user's.
    if (
        family
        and "plan" in words
        and not {"you", "user"} & {*clause.words}
        and "plan" in clause.words[1:]
    ):
        return None
    if said == held - words - (_LINKS - held):
        return Stated(not clause.negated)
    if clause.negated or said & held or ("ship" in said and "deliver" in held):
        return None
    copied = re.search(r"(?:\b(?:is|to)(?: now)? |[是为])(?!.*(?:\bto |[是为]))(.+)", clause.text)
    if len(said) == 1 and said <= family:
        spelled = (word for word in re.findall(r"\w+", clause.text) if lemma_set(word) == said)
        return Stated(False, next(spelled, min(said)).lower())
    is_value = _NAMED_VALUE.search(clause.text) and len(said) <= _VALUE_WORDS
    if is_value and not _may_be_the_same(said, held):
        return Stated(False, copied[1].strip('"“”`') if copied else None)
    return None


def _may_be_the_same(said: frozenset[str], held: frozenset[str]) -> bool:
    """A code or a translation may name one value: "zh" and Chinese, Beijing and 北京."""
    short, long = sorted((" ".join(sorted(said)), " ".join(sorted(held))), key=len)
    if not (short.isascii() and long.isascii()):
        return short.isascii() or long.isascii()
    is_code = len(short) <= 2 or (len(short) == 3 and " " in long)
    return (is_code and short.isalpha()) or long.startswith(short)


def asks_for_value(clause: Clause, words: frozenset[str], held: frozenset[str]) -> bool:
    """Whether the clause tells the user to move to the value that they have."""
    if clause.mood != "request" or clause.negated or not _UPGRADES & {*clause.words[:1]}:
        return False
    target = re.split(r" to | for |[以来才]", clause.text.partition(" to ")[2] or clause.text)[0]
    return bool(held) and lemma_set(target) - words - _UPGRADES - _LINKS - lemma_set("请") == held
