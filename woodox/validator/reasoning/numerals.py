"""Numbers as people write them, with the precision that they show."""

import re
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from woodox.validator.facts.numerals import amount_of

_NAMES = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen"
    "|fifteen|sixteen|seventeen|eighteen|nineteen|twenty"
)
SPELLED = (
    rf"(?<![a-z])(?<![a-z]-)(?:{_NAMES})(?![a-z]|-[a-z])|(?<![零一二两三四五六七八九十百千万])"
    r"(?:[二三四五六七八九]?十[一二三四五六七八九]?|[零一二两三四五六七八九])"
    r"(?![零一二两三四五六七八九十百点])"
)
_DIGITS = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,12}|[0-9]{1,40})(?:\.[0-9]{1,40})?|\.[0-9]{1,40}"
_SCALE = (
    r" ?%| (?:percent|dozen|hundred|thousand|[mb]illion|trillion)\b|k\b"
    r"| ?(?:万亿|万|亿|千(?![克米瓦]))"
)
# Neither pattern captures, and both need re.IGNORECASE.
FIGURE = rf"(?<![0-9])[$€£¥￥]?(?:{_DIGITS})(?![0-9]|[.,][0-9])(?:{_SCALE})?"
NUMBER = rf"(?:{FIGURE}|(?:{SPELLED})(?:{_SCALE})?)"
_PARTS = re.compile(rf"(-?)[$€£¥￥]?({_DIGITS}|{_NAMES}|[零一二两三四五六七八九十]+) ?(.*)")


class Number(NamedTuple):
    """`grain` is the worth of the last digit shown: 0.01 for 3.14, and 100,000 for 1.2 million."""

    value: Fraction
    grain: Fraction
    is_percent: bool = False

    def agrees_with(self, other: "Number") -> bool:
        """Whether one may be the other, rounded."""
        return abs(self.value - other.value) * 2 <= max(self.grain, other.grain)


def read_number(written: str) -> Number:
    """`written` matches NUMBER, after a minus sign or none."""
    parts = _PARTS.fullmatch(written.casefold().replace("ı", "i").replace("\u0307", ""))
    assert parts
    sign, digits, suffix = parts.groups()
    scale = Fraction(1, 100) if suffix in ("%", "percent") else amount_of(f"1 {suffix}")
    grain = scale / 10 ** len(digits.partition(".")[2])
    return Number(amount_of(digits) * (-scale if sign else scale), grain, scale < 1)


def shown(value: Fraction) -> str:
    if value.denominator == 1 and abs(value) < 10**40:
        return f"{value.numerator:,}"
    digits = min(len(str(abs(int(value)))) + 5, 20)
    return f"{Context(prec=digits).divide(Decimal(value.numerator), value.denominator):,g}"
