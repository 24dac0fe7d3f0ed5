"""A count that does not match the list that it announces."""

import re
from collections.abc import Iterator, Sequence

from woodox.validator.claims import Judged
from woodox.validator.reasoning.arithmetic import MEASURE
from woodox.validator.reasoning.numerals import NUMBER, SPELLED, read_number
from woodox.validator.reasoning.steps import HIDDEN, Step

_LEAD_IN = re.compile(
    rf"(?P<count>(?<![\w.,$/-])[0-9]{{1,2}}|(?<=[\u4e00-\u9fff])[0-9]{{1,2}}|{SPELLED})"
    r"(?: (?:(?!of |the )[a-z]+ ){0,2}(?P<noun>[a-z]+s|people|children)(?: (?:are|were))?"
    r"| ?(?P<classed>[个种项条位名点步类][\u4e00-\u9fff]{0,6}))(?:，分别是[:：]?|[:：])",
    re.IGNORECASE,
)
_PARTIAL = re.compile(
    r"\b(?:includ\w+|such as|e\.g|etc|examples?|among|some|least|most|more|over|about|up to"
    r"|other\w*|of (?:the|these|its)|across|between|per|each|with|from|in \w+ \w+s:)|\.\.\.|…"
    r"|等|例如|比如|其中|至少|多|第|每",
    re.IGNORECASE,
)
# "I changed 3 files:" may go on to list the changes. These can only list what they count.
_ANNOUNCES = re.compile(
    r"\b(?:(?:here|there) are|following|(?:steps|reasons|ways|options|tips|stages|phases|points"
    r"|types|kinds|factors|benefits|causes|choices):$)|以下|如下|有|分为",
    re.IGNORECASE,
)
_NUMBER = re.compile(NUMBER, re.IGNORECASE)
_SEPARATOR = re.compile(r", (?:and |or )?| and |[、，]|以及|和")
_CLAUSE = re.compile(r"[:;()：；]|\b(?:which|who|that|is|are|was|were|all|both|for|to|in)\b|是|的")
_BULLET = re.compile(r"([ \t]*)(?:[-*+•] |\d{1,3}(?:[.)] |、))(.*)")
_LINE = re.compile(r"[^\r\n]+")
_ITEM_WORDS = 4
_LIST_CHARACTERS = 20_000
_MAX_LISTS = 200


def miscounts(text: str, steps: Sequence[Step]) -> Iterator[Judged]:
    announced = [(step, lead) for step in steps if (lead := _lead_in(step))]
    for step, lead in announced[:_MAX_LISTS]:
        count = read_number(lead["count"]).value
        tail = step.wording[lead.end() :]
        items = _inline_items(tail) if tail else _bullets(text, step)
        if len(items) > 1 and count > 1 and len(items) != count:
            yield step.contradicted(f"It announces {count} items, and lists {len(items)}.")


def roster(step: Step) -> list[str]:
    """The whole of a group that a sentence counts and names."""
    if not (lead := _LEAD_IN.search(step.wording)):
        return []
    items = _inline_items(step.wording[lead.end() :])
    return items if len(items) == read_number(lead["count"]).value else []


def _lead_in(step: Step) -> re.Match[str] | None:
    if ":" not in step.plain and "：" not in step.plain and "分别是" not in step.plain:
        return None
    wording = step.wording
    if not (lead := _LEAD_IN.search(wording)) or _PARTIAL.search(wording):
        return None
    is_only_number = len(_NUMBER.findall(wording, 0, lead.end())) == 1
    is_measure = MEASURE.match((lead["noun"] or "").lower()) and lead["noun"] != "points"
    is_length = lead["noun"] in ("words", "sentences", "stars", "times", "lines", "characters")
    return lead if is_only_number and not is_measure and not is_length else None


def _inline_items(tail: str) -> list[str]:
    """Nothing where "and" may join the halves of one item, or an item may stand for several."""
    items = [item.strip() for item in _SEPARATOR.split(tail)]
    joints = _SEPARATOR.findall(tail)
    is_plain = all(joint in (", ", "、") for joint in joints[:-1]) and "，" not in joints
    are_short = all(0 < len(item.split()) <= _ITEM_WORDS for item in items)
    are_single = not any(_NUMBER.match(item) and not item.isdigit() for item in items)
    return items if is_plain and are_short and are_single and not _CLAUSE.search(tail) else []


def _bullets(text: str, lead_in: Step) -> list[str]:
    start = lead_in.span[1]
    own = _BULLET.match(text[max(start - _LIST_CHARACTERS, 0) : start].rpartition("\n")[2])
    items: list[str] = []
    indent = ""
    for line in _LINE.finditer(text, start, start + _LIST_CHARACTERS):
        bullet = _BULLET.match(line[0])
        if bullet and not items:
            if own and own[0].startswith(line[0][: bullet.start(2)]):
                return []  # The lead-in is one of these items.
            indent, marker = bullet[1], line[0].lstrip()[0].isdigit()
        if bullet and bullet[1] == indent and line[0].lstrip()[0].isdigit() == marker:
            items.append(bullet[2])
        elif line[0].strip() and not (items and (line[0].startswith((indent + " ", "\t")))):
            if _may_resume(text, line.start(), len(items)):
                return []
            break
    else:
        if len(text) > start + _LIST_CHARACTERS:
            return []
    are_names = all(len(item.split()) == 1 and item.isascii() for item in items)
    is_open = any(_NUMBER.match(item) or item.startswith(("...", "…", "etc")) for item in items)
    announces = _ANNOUNCES.search(lead_in.wording.replace(HIDDEN, ""))
    return items if (announces or are_names) and not is_open else []


def _may_resume(text: str, position: int, listed: int) -> bool:
    """Whether the list goes on after a paragraph or a block of code."""
    rest = text[position : position + _LIST_CHARACTERS]
    return rest.startswith(("```", "- ", "* ")) or bool(re.search(rf"\n{listed + 1}[.)、]", rest))
