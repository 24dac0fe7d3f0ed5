"""Numbers as people write them, with the precision that they show."""

import re
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

_NAMES = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen"
    "|fifteen|sixteen|seventeen|eighteen|nineteen|twenty"
)
_HAN_DIGITS = "零一二三四五六七八九"
_SCALES: dict[str, Fraction | int] = {
    "%": Fraction(1, 100),
    "percent": Fraction(1, 100),
    "dozen": 12,
    "hundred": 100,
    "k": 10**3,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
    "千": 10**3,
    "万": 10**4,
    "亿": 10**8,
    "万亿": 10**12,
}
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
_PARTS = re.compile(rf"(-?)[$€£¥￥]?({_DIGITS}|{_NAMES}|[{_HAN_DIGITS}两十]+) ?(.*)")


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
    scale = Fraction(_SCALES.get(suffix, 1))
    grain = scale / 10 ** len(digits.partition(".")[2])
    return Number(_value(digits) * (-scale if sign else scale), grain, scale < 1)


def _value(digits: str) -> Fraction:
    if digits[-1].isdigit():
        return Fraction(digits.replace(",", ""))
    if digits.isascii():
        return Fraction(_NAMES.split("|").index(digits))
    tens, ten, ones = digits.replace("两", "二").rpartition("十")
    return Fraction(10 * _HAN_DIGITS.find(tens or "一") * bool(ten) + _HAN_DIGITS.find(ones))


def shown(value: Fraction) -> str:
    if value.denominator == 1 and abs(value) < 10**40:
        return f"{value.numerator:,}"
    digits = min(len(str(abs(int(value)))) + 5, 20)
    return f"{Context(prec=digits).divide(Decimal(value.numerator), value.denominator):,g}"
