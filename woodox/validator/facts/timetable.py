"""Hours that a claim gives for a run of days, against a timetable with a line for each day."""

import re
from collections.abc import Sequence

from woodox.validator.facts.evidence import Passage, Reading

_WEEK = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_DAY = r"\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:[a-z]{0,3}days?)?\b"
_RUN = re.compile(rf"{_DAY}(?:(?: (?:to|through|thru|until) | ?[-–] ?){_DAY})?")
_SPANS = {
    r"\b(?:every day|daily|(?:seven|7) days a week)\b": _WEEK,
    r"\bweekdays\b": _WEEK[:5],
    r"\bweekends?\b": _WEEK[5:],
}
_EXCEPTION = re.compile(r"\b(?:closed|except\w*|var(?:y|ies|ying)|most|extended|longer)\b", re.I)


def misquoted(claim: Reading, passages: Sequence[Passage]) -> list[Passage]:
    """The lines for days that the claim covers, whose hours it does not give."""
    hours = _hours(claim)
    if len(hours) < 2 or _EXCEPTION.search(claim.text):
        return []
    lines = [(days, each) for each in passages if len(_hours(each)) == 2 and (days := _days(each))]
    # Several timetables may be given, and the claim may be about any of them.
    right = {day for days, line in lines if _hours(line) <= hours for day in days}
    wrong = _days(claim) - right
    return [line for days, line in lines if days & wrong]


def _hours(text: Reading) -> set[float | str]:
    return {value.amount for value in text.values if value.kind == "time"}


def _days(text: Reading) -> set[str]:
    days = {day for span, some in _SPANS.items() if re.search(span, text.text) for day in some}
    for first, last in _RUN.findall(text.text):
        start = _WEEK.index(first)
        days.update((_WEEK * 2)[start : (_WEEK * 2).index(last or first, start) + 1])
    return days
