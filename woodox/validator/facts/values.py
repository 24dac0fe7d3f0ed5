"""The numbers, measures, dates, times and versions in a text, and whether two of them agree."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from woodox.validator.claims import Span
from woodox.validator.effort import demand_time
from woodox.validator.facts.numerals import NUMERAL, amount_of
from woodox.validator.facts.units import UNIT, measure_of
from woodox.validator.facts.urls import URL

_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_MONTH = (
    r"(?-i:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_ORDINAL = r"(?:st|nd|rd|th)?\b"
_SMALL = "[\\d一二三四五六七八九十]{1,3}"
_VALUE = re.compile(
    # Addresses, citations and the digits in identifiers are not values.
    rf"(?P<skip>{URL}|(?<= )\[\d\d?\](?=[.,;]|$)"
    r"|\b(?:passages?|steps?|sources?) \d\b(?:(?:,| and|, and| &) \d\b){0,5}"
    r"|(?<=[上下前后同这那每])一(?=[年天周个次])|(?<=out of )(?:5|five)(?:\.0)?(?= stars)"
    r"|(?<=stars out of )(?:5|five)(?:\.0)?\b)"
    r"|(?<![a-z\d_])(?:"
    r"(?P<iso_year>\d{4})[-/](?P<iso_month>\d\d?)[-/](?P<iso_day>\d\d?)(?!\d)T?"
    r"|(?P<version>v?\d{1,9}(?:\.\d{1,9}){2,5}|v\d{1,9}\.\d{1,9})"
    rf"|(?:(?P<day_before>\d\d?){_ORDINAL} (?:of )?)?(?P<month>{_MONTH})"
    rf"(?:\.? (?P<day_after>\d\d?){_ORDINAL})?"
    rf"|(?P<han_month>{_SMALL})月(?:(?P<han_day>{_SMALL})[日号])?"
    r"|(?P<hour>[012]?\d)(?=:\d| ?[ap]\.?m\b)(?::(?P<minute>\d\d?)(?::\d\d)?(?!\d))?"
    r"(?: ?(?P<half>[ap])\.?m\b)?"
    r"|(?P<minus>(?<![^\s(=:])[-−])?(?:(?P<sign>[$€£¥￥]) ?|(?P<han_percent>百分之))?"
    rf"(?P<numeral>{NUMERAL})(?:(?P<ordinal>st|nd|rd|th)\b"
    rf"|(?(sign)(?: ?(?P<scale>[mb])n?\b)|[ 多余-]?(?P<unit>{UNIT}|per cent)))?"
    r")",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(
    r"(?:(?P<above>\bover|(?<!no )more than|at least|above|exceed\w{0,3}|超过|至少|逾)"
    r"|(?P<below>\bunder|(?:less|fewer|no more) than|at most|up to|below|不到|不足)"
    r"|about|around|approximately|roughly|nearly|almost|~|约|近) ?$",
    re.IGNORECASE,
)
_HAN_COUNTER = re.compile("[个名位人次家条项件台座只张本倍]")
_YEARS = range(1000, 2101)
_ROUGHLY = 0.1
_UNMEASURED = ("number", "year")


class Value(NamedTuple):
    kind: str
    amount: float | str
    """In the base unit of its kind."""
    text: str
    span: Span
    figure: float | None = None
    """The number as written, before its unit is applied."""
    low: float = 0
    high: float = 0
    """The range of amounts that the words allow for: "2.5 km" and "about 40" are rounded."""

    @property
    def is_casual(self) -> bool:
        """A small count in words, which a writer may well have made by counting."""
        return self.kind == "number" and self.high < 11 and not any(map(str.isdigit, self.text))

    def agrees_with(self, stated: "Value") -> bool:
        """Whether this value, in a claim, is borne out by one that the evidence states."""
        if self.figure is None or stated.figure is None:
            return (self.kind, self.amount) == (stated.kind, stated.amount)
        if self.kind == stated.kind:
            return self.low <= float(stated.amount) <= self.high
        # A unit is often left to a heading or a key.
        is_bare = self.kind in _UNMEASURED or stated.kind in _UNMEASURED
        return is_bare and math.isclose(self.figure, stated.figure)


def values(text: str) -> list[Value]:
    demand_time()
    return [value for match in _VALUE.finditer(text) for value in _read(match)]


def without(text: str, found: list[Value]) -> str:
    """The text with a `#` for each of its values."""
    edges = [0, *(edge for span in dict.fromkeys(each.span for each in found) for edge in span)]
    pieces = zip(edges[::2], [*edges[1::2], len(text)], strict=True)
    return " # ".join(text[start:end] for start, end in pieces)


def _read(match: re.Match[str]) -> Iterator[Value]:
    written = (match[0], match.span())
    if match["numeral"]:
        yield from _quantity(match)
    elif match["version"]:
        yield Value("version", match["version"].lstrip("vV"), *written)
    elif match["hour"]:
        hour = int(match["hour"])
        if match["half"]:
            hour = hour % 12 + 12 * (match["half"] in "pP")
        yield Value("time", hour % 24 * 60 + int(match["minute"] or 0), *written)
    elif not match["skip"]:
        yield from _date(match)


def _date(match: re.Match[str]) -> Iterator[Value]:
    """A date comes apart, so that "March 1932" agrees with 1932-03-19."""
    written = (match[0], match.span())
    day = match["iso_day"] or match["day_before"] or match["day_after"] or match["han_day"]
    if match["iso_year"]:
        year = float(match["iso_year"])
        yield Value("year", year, *written, year, year, year)
    if match["month"]:
        month = _MONTHS.index(match["month"][:3]) // 3 + 1.0
    else:
        month = float(amount_of(match["iso_month"] or match["han_month"]))
    yield Value("month", month, *written)
    if day:
        number = float(amount_of(day))
        yield Value("day", number, *written, number, number, number)


def _quantity(match: re.Match[str]) -> Iterator[Value]:
    numeral, unit = match["numeral"], match["sign"] or match["unit"] or ""
    if match["han_percent"] or unit.lower() == "per cent":
        unit = "%"
    figure = float(amount_of(numeral)) * (-1 if match["minus"] else 1)
    is_one_character = len(numeral) == 1 and not numeral.isdigit()
    if not unit and is_one_character and not _HAN_COUNTER.match(match.string, match.end()):
        return  # Part of a word, as in 统一.
    kind, size = measure_of(unit)
    if match["scale"]:
        figure *= 1e6 if match["scale"] in "mM" else 1e9
    if len(numeral) == 4 and numeral.isalnum() and figure in _YEARS and unit in ("", "年", "s"):
        kind, size = "year", 1
    low, high = _range(match, figure, is_measure=kind not in _UNMEASURED)
    if kind == "year":
        low, high = figure, figure + 9 * (unit == "s")
    yield Value(kind, figure * size, match[0], match.span(), figure, low * size, high * size)


def _range(match: re.Match[str], figure: float, *, is_measure: bool) -> tuple[float, float]:
    qualifier = _QUALIFIER.search(match.string, max(match.start() - 16, 0), match.start())
    if (qualifier and qualifier["above"]) or re.search("[多余]", match[0]):
        return figure, figure + abs(figure)
    if qualifier and qualifier["below"]:
        return figure - abs(figure) / 2, figure
    slack = abs(figure) * (_ROUGHLY if qualifier else 1e-12)
    digits = re.match(r"(\d+)(?:\.(\d+))?", match["numeral"].replace(",", ""))
    if digits and float(digits[0]):
        scale = abs(figure) / float(digits[0])
        if scale > 1 or (digits[2] and is_measure):
            slack = max(slack, 0.5 * 10 ** -len(digits[2] or "") * scale)
    return figure - slack, figure + slack
