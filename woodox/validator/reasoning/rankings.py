"""Reading what a sentence says of an order: comparisons, places and ranked lists."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from woodox.validator.reasoning.lineup import At, Before, Constraint
from woodox.validator.reasoning.numerals import read_number
from woodox.validator.reasoning.steps import HIDDEN, unconnected

PLACE = "first"
# Each scale's words: those for its front, and those for its back. Other adjectives stand alone.
_SCALES = (
    ("first before early above ahead top 前 早", "last after late below behind bottom 后 晚"),
    ("left leftmost 左", "right rightmost 右"),
    ("old elder eldest 老 旧", "new young 新 年轻"),
    ("tall", "short"),
    ("high 高", "low 低 矮"),
    ("big large 大", "small 小"),
    ("heavy 重", "light 轻"),
    ("fast quick 快", "slow 慢"),
    ("expensive pricy costly 贵", "cheap 便宜"),
    ("good better best 好", "bad worse worst 差"),
    ("多", "少"),
    ("长", "短"),
)
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_NTH = rf"(?:{_ORDINALS}|[1-9](?:st|nd|rd|th))"
_HAN_NTH = r"[1-9一二三四五六七八九十]"
_DEGREE = r"(?:(?:most|least) [a-z]+|[a-z]+est|best|worst|(?:left|right)most|last)"
_HAN_DEGREE = r"(?:便宜|年轻|[前后早晚左右老旧新高低矮大小重轻快慢贵好差多少长短])"
_SUBJECT = (
    r"(?P<a>.{1,40}?) (?:is|are|was|were|must be|has to be"
    r"|(?P<verb>[a-z]+ed|came|ran|runs|sits|sat))"
)
_CLAUSES = [
    re.compile(pattern)
    for pattern in (
        rf"{_SUBJECT} (?P<way>(?:more|less) [a-z]+|[a-z]+er|worse) than (?P<b>.+)",
        rf"{_SUBJECT} (?:to the )?(?P<way>left|right|ahead|before|after|above|below|behind)"
        r"(?: of)? (?P<b>.+)",
        rf"{_SUBJECT} (?:the )?(?:(?P<nth>{_NTH})[- ](?:to[- ])?)?(?P<way>{_DEGREE})(?: one)?",
        rf"{_SUBJECT} (?:the |in )?(?P<nth>{_NTH})(?: place| from the (?P<way>[a-z]+))?",
        rf"(?:the )?(?P<nth>{_NTH})(?: place| one)?(?: is| was| must be| comes|:) (?P<a>.+)",
        rf"(?P<a>.{{1,12}}?)比(?P<b>.{{1,12}}?)[更还]?(?P<way>{_HAN_DEGREE})",
        r"(?P<a>.{1,12}?)排?在(?P<b>[^最]{1,12}?)[的之]?(?P<way>[左右前后])[边面侧]?",
        rf"(?P<a>.{{1,12}}?)[是在]?(?:最|第(?P<nth>{_HAN_NTH}))(?P<way>{_HAN_DEGREE})[的边面]?",
        rf"(?P<a>.{{1,12}}?)(?:是|排名?|排在|获得)第(?P<nth>{_HAN_NTH})[名位]?",
        rf"第(?P<nth>{_HAN_NTH})[名位个]?是(?P<a>.{{1,12}})",
    )
]
_DIRECTION = re.compile(
    r"\bfrom (?:the )?(?P<way>(?:most |least )?[a-z]+) to (?:the )?(?P<end>(?:most |least )?[a-z]+)"
    rf"(?:[:,]| is:?| are:?) "
    rf"|从(?P<han>{_HAN_DEGREE})到{_HAN_DEGREE}(?:依次|排列|的顺序)*[是为：:]+"
)
_JOINT = re.compile(r"[,;，；、]| (?:and|but|so|because)(?= )")
# Under a condition, an order may be another: "for small inputs, A is faster".
_QUALIFIED = re.compile(
    r"(?:^|, )(?:for|in|on|at|when|with|under|during|among|by \w+,)\b|时，|^在|^对"
)
_NO_NAME = re.compile(
    r"\b(?:not|no|never|any|some|or|in|on|at|for|when|with|than|by|to|this|that|which|there|can|may"
    rf"|one|it|they|he|she)\b|[不没或它他她这:：{HIDDEN}]"
)
_NAME_WORDS = 3


class Ranking(NamedTuple):
    """`verb` is empty for "is". Who arrived first need not have finished first."""

    scale: str
    verb: str
    constraint: Constraint


def _stem(word: str) -> str:
    root = re.sub(r"(?<=[a-z]{3})(?:est|er|e)$", "", word)
    return re.sub(r"(.)\1$", r"\1", re.sub("i$", "y", root))


_POLES = {
    _stem(word): (front.split()[0], sign)
    for front, back in _SCALES
    for words, sign in ((front, 1), (back, -1))
    for word in words.split()
}


def rankings(wording: str) -> Iterator[Ranking]:
    wording = wording.lower()
    direction = _DIRECTION.search(wording)
    lead = wording[: direction.start()] if direction else wording
    if _QUALIFIED.search(lead):
        return
    yield from _clauses(lead, (PLACE, 1))
    if direction and (pole := _front(direction)):
        listing = wording[direction.end() :]
        names = [
            name_of(part) for part in re.split(r"[,，、]| and |和| > ", listing) if part.strip()
        ]
        if found := list(_clauses(listing, pole)):
            yield from found
        elif all(names):
            pairs = pairwise(names[:: pole[1]])
            yield from (Ranking(pole[0], "", Before(*pair)) for pair in pairs)


def name_of(phrase: str) -> str:
    """Empty unless the phrase plainly names one thing."""
    name = re.sub(r"^(?:the|an?) ", "", unconnected(phrase.lower()))
    return "" if len(name.split()) > _NAME_WORDS or _NO_NAME.search(name) else name


def _front(direction: re.Match[str]) -> tuple[str, int] | None:
    if direction["han"]:
        return _pole(direction["han"])
    way, end = direction["way"], direction["end"]
    scale, sign = _pole(f"{way} {end.split()[-1]}" if way in ("most", "least") else way)
    return (scale, sign) if _pole(end) == (scale, -sign) else None


def _pole(way: str) -> tuple[str, int]:
    degree, _, word = way.rpartition(" ")
    scale, sign = _POLES.get(_stem(word), (_stem(word), 1))
    return scale, -sign if degree in ("less", "least") else sign


def _clauses(wording: str, counted_from: tuple[str, int]) -> Iterator[Ranking]:
    subject, is_bare = "", True
    for clause in map(unconnected, _JOINT.split(wording)):
        match = next(filter(None, (pattern.fullmatch(clause) for pattern in _CLAUSES)), None)
        # In "second and third are A and B", no name has a place of its own.
        is_shared, is_bare = not is_bare, not re.fullmatch(_NTH, clause)
        if not match or is_shared:
            continue
        parts = match.groupdict("")
        subject = subject if parts["a"] in ("it", "they", "he", "she") else name_of(parts["a"])
        scale, sign = _pole(parts["way"]) if parts.get("way") else counted_from
        verb = parts.get("verb", "")
        if subject and "b" not in parts:
            yield Ranking(scale, verb, At(subject, sign * _place(parts["nth"])))
        elif subject and (other := name_of(parts["b"])) and other != subject:
            yield Ranking(scale, verb, Before(*(subject, other)[::sign]))


def _place(nth: str) -> int:
    if nth in (ordinals := _ORDINALS.split("|")):
        return ordinals.index(nth) + 1
    return int(read_number(nth[0]).value) if nth else 1
