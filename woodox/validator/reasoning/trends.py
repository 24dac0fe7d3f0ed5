"""A rise that goes down, a fall that goes up, and a change of the wrong percentage."""

import re
from collections.abc import Iterator

from woodox.validator.claims import Judged
from woodox.validator.reasoning.numerals import FIGURE, Number, read_number, shown
from woodox.validator.reasoning.steps import Step

_UP = r"rose|rises?|risen|increase[ds]?|grew|grown|climbed|jumped|went up|增长|增加|上升|上涨|提高"
_DOWN = r"fell|fallen|falls?|decrease[ds]?|drop(?:ped|s)?|declined?|went down|下降|减少|下跌|降低"
_SHARE = r"[0-9]{1,6}(?:\.[0-9]{1,6})?%"
_TRENDS = (
    re.compile(
        rf"\b(?P<verb>{_UP}|{_DOWN})(?: (?:by )?(?P<share>{_SHARE}),?)? from (?P<old>{FIGURE})"
        rf"(?P<unit> [a-z]+)? to (?P<new>{FIGURE})(?(unit)(?P=unit)\b|(?! ?[a-z/-]))"
        rf"(?:(?:,| \() ?an? (?:(?:{_UP}|{_DOWN}) of (?=\d)|(?={_SHARE} (?:{_UP}|{_DOWN})))"
        rf"(?P<later>{_SHARE}))?",
        re.IGNORECASE,
    ),
    re.compile(
        rf"[从由] ?(?P<old>{FIGURE}) ?(?P<unit>[\u4e00-\u9fff]{{0,2}}?)"
        rf"(?P<verb>{_UP}|{_DOWN})[到至] ?"
        rf"(?P<new>{FIGURE}) ?(?P=unit)(?![\w/])(?:，(?:{_UP}|{_DOWN})了?(?P<share>{_SHARE}))?"
    ),
)
# A place in a ranking rises as its number falls.
_RANKING = re.compile(r"\b(?:rank\w*|place|position|chart|seed|priority)|排名|名次|位", re.I)
_YEAR = re.compile(r"(?:1[6-9]|20)\d\d")


def false_trends(step: Step) -> Iterator[Judged]:
    if not step.wording or _RANKING.search(step.plain):
        return
    for trend in (match for pattern in _TRENDS for match in pattern.finditer(step.plain)):
        old, new = read_number(trend["old"]), read_number(trend["new"])
        # "From 5 to 4 million" gives its scale once.
        shares_scale = trend["old"][-1].isdigit() and not trend["new"][-1].isdigit()
        if shares_scale or _YEAR.fullmatch(trend["old"]) or old.value == new.value:
            continue
        change = f"From {trend['old']} to {trend['new']} is a"
        rises = new.value > old.value
        share = trend["share"] or trend.groupdict().get("later")
        if rises != bool(re.fullmatch(_UP, trend["verb"], re.IGNORECASE)):
            reason = f"{change} {'rise, not a fall' if rises else 'fall, not a rise'}."
            yield step.contradicted(reason, trend.span())
        elif share and old.value and not old.is_percent and _is_off(old, new, read_number(share)):
            percent = shown(round(abs(new.value / old.value - 1) * 100, 2))
            yield step.contradicted(f"{change} change of {percent}%, not {share}.", trend.span())


def _is_off(old: Number, new: Number, share: Number) -> bool:
    """The percentage may have been worked out before the figures were rounded."""
    ratio = new.value / old.value
    slack = share.grain + (new.grain + old.grain * ratio) / old.value / 2
    return abs(abs(ratio - 1) - share.value) > slack
