"""Finding the calculations in a sentence: sides that can be worked out, joined by relations."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from woodox.validator.claims import Span
from woodox.validator.reasoning.expressions import Term, evaluate
from woodox.validator.reasoning.numerals import NUMBER, Number, read_number
from woodox.validator.reasoning.steps import HIDDEN

_IS = r"(?:is|are|was|=) "
_ROUGHLY = r"(?:about|approximately|approx\.|roughly|around|nearly|almost)"
_RELATIONS = {
    "≈": rf"≈|≅|\\approx|= ?~|(?:{_IS}|equals ){_ROUGHLY}(?: equal to)?|大?约(?:等于|为|是)",
    "≥": r"≥|>=",
    "≤": r"≤|<=",
    ">": rf">|{_IS}(?:greater|larger|bigger|more|higher) than|exceeds|大于|高于",
    "<": rf"<|{_IS}(?:less|smaller|fewer|lower) than|小于|低于",
    "=": r"=|(?:is equal to|equals?)\b|等于",
    "is": r"(?:is|are|makes|gives|comes to)\b|是|为|得",
}
_OPERATORS = {
    "+": r"\+|plus\b|加上?",
    "^": r"\^|\*\*|to the power of",
    "-": r"[-–]|minus\b|减去?",
    "*": r"[*×·]|\\times|\\cdot|(?<=[\d)])x(?=[\d(])|(?<=[\w)%] )x(?= [\d($€£¥])|times\b"
    r"|multiplied by|乘以?|(?:(?<=% )|(?<=percent ))of\b|的(?= ?[\d.]{1,9}%)",
    "/": r"[/÷]|\\div|divided by|除以",
    "(": r"[(\[]",
    ")": r"[)\]]",
}
_KINDS = {
    "foreign": r"\d{4}-\d\d?-\d\d?\b|\d\d?[/-]\d\d?[/-]\d{4}|\d\d?/\d\d?/\d\d\b"
    r"|\d++(?::\d+)+|0\d+",
    "number": NUMBER,
    **_RELATIONS,
    **_OPERATORS,
    "word": r"[a-z_][a-z_0-9]*|[\u4e00-\u9fff]",
    "other": rf"\d[\d.,]*|{HIDDEN}+|\S",
}
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _KINDS.values()), re.IGNORECASE)
_KIND_OF_GROUP = ("", *_KINDS)
_PAIRING = re.compile(r"\b(sum|product) of $", re.IGNORECASE)
# After these, a number is a label or an argument, and not the start of a sum.
_CLAIMS_WHAT_FOLLOWS = re.compile(
    r"(?:(?<!total )(?<!cost )(?<!price )(?<!profit )(?<!area )(?<!value )(?<!result )\bof"
    r"|\b(?:to|by|over|than|from|between|and a|mod|modulo|log|ln|sqrt|root|sin|cos|tan|twice"
    r"|half|double|negative|choose|x?or|not|squared|cubed|step|day|week|option|item|case|question|part"
    r"|table|figure|line|row|level|round)"
    r"|\b[b-z]|\d[,.]?|[第的负之倍√|&#_~^!²³°'\\{}\ufffc]) {0,3}$"
    r"|[a-z0-9.:]$",
    re.IGNORECASE,
)
_CHANGES_WHAT_PRECEDES = re.compile(
    r"[a-z0-9]|[.,:][0-9]| {0,3}(?:[!²³½¼¾⅓⅔√π|&^_…\\{\ufffc]\S|[²³½¼¾⅓⅔√π|&…又倍分点成的多]|\.\.\."
    r"|(?:more|less|fewer|greater|larger|smaller|higher|lower|short|squared|cubed|factorial|over"
    r"|out of|to|or|and (?:a|\d)|point|halves|thirds?|quarters?|\w+ths?|pi|(?![mgsh])[a-z])\b)",
    re.IGNORECASE,
)
_NEXT_WORD = re.compile(
    r" {0,3}(?!(?:and|so|but|which|in|for|because)\b)"
    r"([a-z]{1,20}|[\u4e00-\u9fff]{1,2})",
    re.IGNORECASE,
)


class _Token(NamedTuple):
    kind: str
    start: int
    end: int


class Side(NamedTuple):
    """`relation` joins it to the side before."""

    relation: str
    span: Span
    terms: list[Term]
    value: Fraction
    units: list[str]

    @property
    def numbers(self) -> list[Number]:
        return [term for term in self.terms if isinstance(term, Number)]

    @property
    def is_figure(self) -> bool:
        return len(self.numbers) == 1


def chains(text: str) -> Iterator[list[Side]]:
    """Each has two sides or more."""
    tokens = _tokens(text)
    for is_math, run in groupby(tokens, lambda t: t.kind not in ("word", "other", "foreign")):
        if is_math:
            yield from (chain for chain in _chains(text, list(run)) if len(chain) > 1)


def _tokens(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    for match in _TOKEN.finditer(text):
        kind = _KIND_OF_GROUP[match.lastindex or 0]
        if match[0] == "and" and tokens and tokens[-1].kind == "number":
            start = tokens[-1].start
            if pairing := _PAIRING.search(text, max(start - 12, 0), start):
                kind = "+" if pairing[1].lower() == "sum" else "*"
        if kind in _RELATIONS or (kind in _OPERATORS and kind != "("):
            _mark_unit(text, tokens)
        tokens.append(_Token(kind, *match.span()))
    return tokens


def _mark_unit(text: str, tokens: list[_Token]) -> None:
    """A word between a number and a sign is that number's unit: 3 apples + 4 apples."""
    for size in (1, 2):
        if len(tokens) > size and tokens[-size - 1].kind == "number":
            start, end = tokens[-size].start, tokens[-1].end
            is_word = size == 1 or not (text[start].isascii() or text[end - 1].isascii())
            is_unit = not _CHANGES_WHAT_PRECEDES.match(text, tokens[-size - 1].end)
            if is_word and is_unit and all(token.kind == "word" for token in tokens[-size:]):
                tokens[-size:] = [_Token("unit", start, end)]
                return


def _chains(text: str, run: list[_Token]) -> Iterator[list[Side]]:
    cuts = [n for n, token in enumerate(run) if token.kind in _RELATIONS]
    if not cuts:
        return
    chain: list[Side] = []
    for left, right in zip([-1, *cuts], [*cuts, len(run)], strict=True):
        tokens = run[left + 1 : right]
        if left < 0:
            tokens = _opening(text, tokens)
        elif right == len(run):
            tokens = _closing(text, tokens)
        relation = run[left].kind if left >= 0 else ""
        if side := _side(text, relation, tokens):
            if right == len(run) and (word := _NEXT_WORD.match(text, side.span[1])):
                side.units.append(word[1].lower())
            chain.append(side)
        elif relation != "=" or right == len(run) or run[right].kind != "=":
            yield chain
            chain = []
    yield chain


def _opening(text: str, tokens: list[_Token]) -> list[_Token]:
    """The first side, unless it is the tail of something that we cannot read."""
    if aside := _aside(tokens):
        return aside
    if not tokens:
        return []
    start = tokens[0].start
    before = text[max(start - 14, 0) : start]
    if _CLAIMS_WHAT_FOLLOWS.search(before) and not (_PAIRING.search(before) or before[-1] == ":"):
        return []
    is_sign = tokens[0].kind in ("+", "-")
    if is_sign and (text[start + 1 : start + 2] == " " or before[-1:].isalnum()):
        return []
    return tokens


def _aside(tokens: list[_Token]) -> list[_Token]:
    """What follows a bracket that is left open: seven (3 + 4 = 7)."""
    depth = 0
    for n in reversed(range(len(tokens))):
        if (depth := depth + _depth(tokens[n : n + 1])) > 0:
            return [] if n and tokens[n - 1].kind in _OPERATORS else tokens[n + 1 :]
    return []


def _closing(text: str, tokens: list[_Token]) -> list[_Token]:
    """The last side, unless it is the head of something that we cannot read."""
    if tokens and (tokens[-1].kind, _depth(tokens)) in (("(", 1), (")", -1)):
        is_factor = tokens[-1].kind == "(" and text[tokens[-1].start - 1] != " " and text.isascii()
        return [] if is_factor else tokens[:-1]
    return [] if not tokens or _CHANGES_WHAT_PRECEDES.match(text, tokens[-1].end) else tokens


def _depth(tokens: list[_Token]) -> int:
    return sum((token.kind == "(") - (token.kind == ")") for token in tokens)


def _side(text: str, relation: str, tokens: list[_Token]) -> Side | None:
    terms: list[Term] = []
    units = []
    for n, (kind, start, end) in enumerate(tokens):
        if kind == "(" and n and tokens[n - 1][::2] in (("number", start), (")", start)):
            terms.append("*")
        if kind == "unit":
            units.append(text[start:end].lower())
        else:
            terms.append(read_number(text[start:end]) if kind == "number" else kind)
    if (value := evaluate(terms)) is None:
        return None
    return Side(relation, (tokens[0].start, tokens[-1].end), terms, value, units)
