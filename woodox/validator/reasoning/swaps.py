"""Who holds what, as things change hands."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from woodox.validator.claims import Judged
from woodox.validator.facts import words
from woodox.validator.reasoning.steps import HIDDEN, Step

_TIME = re.compile(
    r"\b(?P<start>(?:at|in) the (?:start|beginning|outset)(?: of (?:the|an?) \w+)?|at first"
    r"|initially|originally)\b|(?P<han_start>一?开始时?|起初|最初|原来)"
    r"|\b(?P<end>(?:at|in|by) the end(?: of the \w+)?|after all (?:the |of the )?\w+)\b"
    r"|(?P<han_end>最终|结束时)"
    r"|\b(?:first|then|next|later|finally|lastly|now|after(?:wards?| that)?|so)\b"
    r"|首先|然后|接着|随后|最后|现在|之后",
    re.IGNORECASE,
)
_NAME = rf"(?:\b[A-Z]\w*(?: [A-Z]\w*)?|[{words.HAN}]{{1,4}}?)"
_SWAPS = r"(?:swap(?:s|ped)?|trad(?:es?|ed)|switch(?:es|ed)?|exchang(?:es?|ed))"
_GOODS = r"(?: (?:their|his|her))?(?: (?!with\b|and\b|again\b)(?P<goods>[a-z]+))?"
_SWAP = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<a>{_NAME}) and (?P<b>{_NAME}) +{_SWAPS}{_GOODS}(?: again)?",
        rf"(?P<a>{_NAME}) +{_SWAPS}{_GOODS} with (?P<b>{_NAME})(?: again)?",
        rf"(?P<a>{_NAME})[和与跟](?P<b>{_NAME})(?:互相|相互)?(?:交换|互换|对调)了?(?P<goods>\w*)",
    )
]
_HOLDING = re.compile(
    rf"(?P<who>{_NAME})(?:: ?|：|有|拿着|拿到|持有|坐在| +(?:has|had|holds|held|owns|owned|gets|got"
    r"|wears|wore|plays|sits|sat|(?:starts|started|ends up|ended up) with"
    r"|(?:is|was) (?:[a-z]+ing|in|on|at|assigned|left with)) )(?P<what>[^:：]+)"
)
_JOINT = re.compile(
    rf"[,;，；]|[:：](?= ?{_NAME}(?:[:：]| [a-z]))| while | and (?={_NAME}(?::| [a-z]))"
)
_PAIR = re.compile(rf"({_NAME}) and (?={_NAME} +{_SWAPS})")
_STARTS, _ENDS = {"start", "han_start"}, {"end", "han_end"}
_MOST_SWAPS = 100

Holdings = dict[str, str]


class _Swap(NamedTuple):
    pair: frozenset[str]
    goods: str


class _Telling(NamedTuple):
    """What one sentence says. `is_all` means that it says nothing else."""

    swaps: list[_Swap]
    holdings: list[tuple[str, str]]
    is_all: bool


class _Moment(NamedTuple):
    after: frozenset[str]
    holdings: Holdings


def tracked(steps: Sequence[Step], premises: Sequence[Sequence[Step]]) -> Iterator[Judged]:
    """A verdict on each step that says who holds what, where some text tells the whole story."""
    told = [(step, _telling(step)) for step in steps]
    if not any(telling.holdings for _, telling in told):
        return
    story = next(filter(None, map(_story, [*premises, steps])), None)
    if not story:
        return
    for step, telling in told:
        if any(swap.pair not in (moment.after for moment in story) for swap in telling.swaps):
            return  # The answer takes the story further.
        if judged := _judged(step, telling, story):
            yield judged


def _telling(step: Step) -> _Telling:
    swaps, holdings, is_all = [], [], True
    wording = _PAIR.sub(rf"\1{HIDDEN}", _TIME.sub("", step.wording))
    for part in _JOINT.split(wording):
        clause = part.replace(HIDDEN, " and ", 1).strip(" :：").removeprefix("and ").strip()
        if swap := next(filter(None, (pattern.fullmatch(clause) for pattern in _SWAP)), None):
            swaps.append(_Swap(frozenset(swap.group("a", "b")), swap["goods"] or ""))
        elif (held := _HOLDING.fullmatch(clause)) and not words.is_negative(clause):
            holdings.append((held["who"], held["what"].strip()))
        elif clause:
            is_all = False
    return _Telling(swaps, holdings, is_all and HIDDEN not in step.wording)


def _story(steps: Sequence[Step]) -> list[_Moment] | None:
    """The holdings at the start and after each swap, unless something else may have moved them."""
    start: Holdings = {}
    story = [_Moment(frozenset(), start)]
    setting: set[str] = set()
    if not any(re.search(f"{_SWAPS}|换|对调", step.text) for step in steps):
        return None
    for step in steps:
        swaps, holdings, is_all = _telling(step)
        is_opening = len(story) == 1
        if is_opening and not swaps:
            setting |= _marks(step.text)
        if is_opening and holdings and not (swaps and start):
            if any(who in start for who, _ in holdings):
                return None
            start.update(holdings)
            setting |= _marks(" ".join(start.values()))
        elif not is_all and any(who in step.text for who in start) and _may_move(step):
            return None
        for pair, goods in swaps:
            held = story[-1].holdings
            if len(pair & held.keys()) != 2 or not _marks(goods) <= setting:
                return None
            first, second = pair
            story.append(_Moment(pair, held | {first: held[second], second: held[first]}))
    return story if 1 < len(story) <= _MOST_SWAPS else None


def _may_move(step: Step) -> bool:
    """A question or one of its options moves nothing. Any other mention of a holder may."""
    return not step.text.endswith(("?", "？")) and bool(step.plain.strip(HIDDEN))


def _judged(step: Step, telling: _Telling, story: list[_Moment]) -> Judged | None:
    start = story[0].holdings
    named = [(who, _thing(what, start)) for who, what in telling.holdings if who in start]
    claimed = [(who, thing) for who, thing in named if thing]
    if not claimed:
        return None
    # A sentence that spans two moments is right at neither.
    times = {time.lastgroup for time in _TIME.finditer(step.wording)}
    if len(dict(claimed)) < len(claimed) or (times & _STARTS and (telling.swaps or times & _ENDS)):
        return None
    if telling.swaps:
        moments = [each for each in story if each.after == telling.swaps[-1].pair]
    else:
        moments = story[:1] if times & _STARTS else story[-1:] if times & _ENDS else []
    wrong = [[who for who, it in claimed if each.holdings[who] != it] for each in moments or story]
    if all(wrong):
        who = wrong[-1][0]
        truth = (moments or story)[-1].holdings[who]
        return step.contradicted(f'By the swaps that are stated, {who} has "{truth}".')
    is_whole = telling.is_all and len(claimed) == len(telling.holdings)
    if is_whole and (moments or not wrong[-1]):
        return Judged(step.text, step.span, "supported", "It follows from the swaps.")
    return None


def _thing(phrase: str, holdings: Holdings) -> str | None:
    """The one thing that a phrase may be short for."""
    marks = _marks(phrase)
    fitting = {thing for thing in holdings.values() if marks and marks <= _marks(thing)}
    return fitting.pop() if len(fitting) == 1 else None


def _marks(phrase: str) -> set[str]:
    characters = re.findall(rf"\d+|\b[A-Z]\b|(?![一个只本的了])[{words.HAN}]", phrase)
    return {*characters, *(term for term in words.terms(phrase) if term.isascii())}
