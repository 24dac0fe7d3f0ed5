"""Recomputing an answer's sums. A sum is wrong only if no usual way of reading it holds."""

import math
import operator
import re
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from woodox.text import one_line
from woodox.validator.claims import Judged
from woodox.validator.reasoning.equations import Side, chains
from woodox.validator.reasoning.numerals import Number, shown
from woodox.validator.reasoning.steps import HIDDEN, Step

_COMPARISONS = {">": operator.gt, "<": operator.lt, "≥": operator.ge, "≤": operator.le}
_MAY_RELATE = re.compile(r"[0-9]|\b(?:plus|minus|times|by|than)\b|[加减乘除于]", re.IGNORECASE)
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:mod|modulo|modular|remainder|left over|binary|octal|hex\w*|base[- ]\d+|xor"
    r"|bitwise|boolean|overflow\w*|wraps?|concatenat\w+|strings?|versions?|releases?"
    r"|o'clock|[ap]\.?m)\b"
    r"|余|进制|取模|异或|版本|字符串|\b1 ?\+ ?1 ?(?:>|大于) ?2|一加一大于二",
    re.IGNORECASE | re.ASCII,
)
# A score, a range, a date or a size, as much as a difference, a quotient or a product.
_PAIR = re.compile(r"[^\s+*/x–-]+(?:[/x–-][^\s+*/x–-]+)+")
_PAIR_CUE = re.compile(
    r"\b(?:scor\w+|won|lost|beat|record|rang\w+|ages?|pages?|lines|dates?|rat(?:ed|ing)|on)\b"
    r"|比分|范围|日期",
    re.IGNORECASE,
)
_NAMED = re.compile(r"[A-Z][\w.+#]* $")
MEASURE = re.compile(
    r"(?:[kmgt]i?b|[kmc]?[mgl]|ms|sec|second|min|minute|hr|hour|day|week|month|year|mile|mph|foot"
    r"|feet|ft|inch|inche|yard|(?:kilo|centi|milli|mega|giga)?(?:met(?:er|re)|gram|lit(?:er|re)|byte)"
    r"|bit|pound|lb|ounce|oz|ton|cup|gallon|cent|dollar|euro|usd|eur|pair|point)s?$"
    r"|[秒天周月年米克斤吨升元角分]|小时|千[克米]|公[里斤]|[厘毫]米|美元|个月"
)
_CONVERSIONS = (2, 7, 8, 12, 16, 24, 60, 100, 365, 1000, 1024, 3600, 10**6, 1024**2)
_MONEY = re.compile(r"[$€£¥￥]")
_FILLER = re.compile(
    r"\b(?:so|thus|therefore|hence|then|and|first|next|finally|now|yes|indeed|note|that|let's|we"
    r"|have|get|calculate|compute|the|sum|product|of|answer|result|is|step \d+|(?-i:[A-Zxyz]) =)"
    r"(?!\w)|所以|因此|那么|然后|答案|结果|计算|是|\W",
    re.IGNORECASE,
)


class Recomputed(NamedTuple):
    wrong: list[Judged]
    confirmed: list[Judged]


def recompute(step: Step) -> Recomputed:
    text = step.plain
    if not step.asserted or not _MAY_RELATE.search(text) or _OTHER_ARITHMETIC.search(text):
        return Recomputed([], [])
    wrong, rest, position, outcomes = [], [], 0, []
    for chain in chains(text):
        links = [(left, right, _holds(text, left, right)) for left, right in pairwise(chain)]
        outcomes += [holds for _, _, holds in links]
        for left, right, holds in links:
            if holds is False and not (right is not chain[-1] and _runs_on(left, right)):
                span = (left.span[0], right.span[1])
                wrong.append(step.contradicted(_reason(step.text, left, right), span))
        rest += [text[position : chain[0].span[0]], *(u for side in chain for u in side.units)]
        position = chain[-1].span[1]
    is_whole = (
        outcomes and all(outcomes) and not _FILLER.sub("", " ".join([*rest, text[position:]]))
    )
    confirmed = Judged(step.text, step.span, "supported", "Recomputed, and it holds.")
    return Recomputed(wrong, [confirmed] if is_whole and HIDDEN not in text else [])


def _holds(text: str, left: Side, right: Side) -> bool | None:
    """None where the writer may have meant something else."""
    if compare := _COMPARISONS.get(right.relation):
        if compare(left.value, right.value):
            return True
        is_named = _NAMED.search(text, max(left.span[0] - 20, 0), left.span[0])
        is_version = is_named and left.is_figure and not _FILLER.match(is_named[0])
        same_kind = left.numbers[0].is_percent == right.numbers[0].is_percent
        doubtful = is_version or _is_pair(text, left) or _is_pair(text, right) or not same_kind
        return None if doubtful or _mixes_units(text, left, right) else False
    if left.is_figure and right.is_figure and (left.relation != "=" or right.relation != "="):
        return None
    if _is_close(left.value, right):
        return True
    if right.relation == "is" and not _is_plainly_a_sum(text, left, right):
        return None
    if _mixes_units(text, left, right) or _may_be_no_sum(text, left, right):
        return None
    return None if any(_is_near(value, left, right) for value in _readings(left, right)) else False


def _is_close(value: Fraction, result: Side) -> bool:
    """Equal, or rounded as it should be."""
    gap, grain = abs(value - result.value), result.numbers[0].grain
    if result.is_figure and (result.relation == "≈" or grain != 1):
        return gap * 2 <= grain
    return gap == 0


def _is_near(value: Fraction, left: Side, right: Side) -> bool:
    gap = abs(value - right.value)
    if right.relation == "≈" and gap <= abs(value) / 10:
        return True
    if left.is_figure and not right.is_figure:
        return gap < left.numbers[0].grain
    has_decimals = any(number.grain < 1 for number in right.numbers)
    if not right.is_figure:
        return gap == 0 or (has_decimals and "/" in left.terms and gap <= abs(value) / 50)
    grain = right.numbers[0].grain
    cut_short = gap < grain if "/" in left.terms or grain != 1 else gap * 2 <= grain
    return cut_short or (has_decimals and gap <= abs(value) / 10**14)


def _readings(left: Side, right: Side) -> list[Fraction]:
    values = [left.value]
    if right.numbers[-1].is_percent and not left.numbers[0].is_percent:
        values.append(left.value / 100)  # 20 / 50 * 100 = 40%
    if right.is_figure and right.numbers[0].grain > 1:
        values += [left.value * 10**power for power in (3, 4, 6, 8, 9)]  # 2 + 3 = 5 million
    match left.terms:
        case [Number(base), "+" | "-" as sign, Number(share, _, True)]:
            values.append(base * (1 + share if sign == "+" else 1 - share))
        case [Number(first), "^", Number(second)]:
            values.append(Fraction(int(first) ^ int(second)))
    if not left.units and any(map(MEASURE.match, right.units)):
        values += [left.value * f**power for f in map(Fraction, _CONVERSIONS) for power in (1, -1)]
    return values


def _runs_on(left: Side, right: Side) -> bool:
    """A running total, as typed into a calculator: 3 + 4 = 7 * 2 = 14."""
    first = right.terms[0]
    return isinstance(first, Number) and not right.is_figure and first.value == left.value


def _is_pair(text: str, side: Side) -> bool:
    return bool(_PAIR.fullmatch(text, *side.span)) and side.terms[0] != "("


def _may_be_no_sum(text: str, left: Side, right: Side) -> bool:
    if left.is_figure:
        return _is_pair(text, right) or bool(right.units) or len(right.numbers) == 2
    if "*" in left.terms and text.startswith("!", right.span[1]) and 0 < right.value <= 20:
        return math.factorial(int(right.value)) == left.value
    if not _is_pair(text, left):
        return False
    is_range = "-" in left.terms and left.value < 0 <= right.value
    cue = _PAIR_CUE.search(text, max(left.span[0] - 40, 0), right.span[1])
    return is_range or bool(right.units) or bool(cue)


def _is_plainly_a_sum(text: str, left: Side, right: Side) -> bool:
    """The verb may only describe: a 2 x 4 is 8 feet long."""
    in_words = re.search(r"[a-z]{2}|[加减乘除的]", text[slice(*left.span)])
    return right.is_figure and not _is_pair(text, left) and bool(in_words or not right.units)


def _mixes_units(text: str, left: Side, right: Side) -> bool:
    """Whether a conversion may hide between the sides: 2 hours + 30 minutes = 150 minutes."""
    units = {unit.rstrip("s") or unit for unit in (*left.units, *right.units)}
    if not all(map(str.isascii, units)):
        units = {unit if MEASURE.fullmatch(unit) else unit[0] for unit in units}
    multiplies = any(sign in left.terms for sign in "*/") and not {"+", "-"} & {*left.terms}
    if multiplies:
        units = set(filter(MEASURE.match, units))
    return len(units) > 1 or len(set(_MONEY.findall(text, left.span[0], right.span[1]))) > 1


def _reason(text: str, left: Side, right: Side) -> str:
    first, second = (one_line(text[slice(*side.span)]) for side in (left, right))
    if right.relation in _COMPARISONS:
        truth = "equal to" if left.value == right.value else "less than"
        return f"{first} is {'greater than' if left.value > right.value else truth} {second}."
    if right.is_figure:
        value = f"{shown(left.value * 100)}%" if right.numbers[0].is_percent else shown(left.value)
        return f"{first} is {value}, not {second}."
    return f"{first} is {shown(left.value)}, but {second} is {shown(right.value)}."
