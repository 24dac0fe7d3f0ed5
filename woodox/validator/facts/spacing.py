"""White space that means nothing: a wrapped line, or an odd space between words."""

import re
import unicodedata

from woodox.validator.facts.words import HAN

_BREAK = re.compile(r"(\r?\n)")
_ODD_SPACE = re.compile(r"(?<=\S)[^\S\r\n]+")
_WIDE = f"{HAN}，、；：（）"
_BESIDE_WIDE = re.compile(rf"(?<=[{_WIDE}]) (?![A-Za-z`])|(?<![A-Za-z`]) (?=[{_WIDE}])")
_QUOTE_MARK = re.compile(r"\s*>+ ?")
_STOP = re.compile(r"[.!?。！？][\"'”’)）*_]{0,3}$")
_LAST_STOP = re.compile(r"[.!?][\"'”’)*_]{0,3}(?:\s|$)|[。！？]|[:：]$")
_NO_PROSE = re.compile(r"[#|]|```|~~~|[-=]{3}|[\w.\[\]]{1,60} ?=|.*[{};|]$|[-\d:/ ]{10,}$")
_ITEM = re.compile(r"[-*+–>]\s|[•·✅✓✔]|\(?[A-H][.)] |[A-Z][\w ]{0,20}: |\w{1,8}：")
_NUMBERED = re.compile(r"\d{1,3}(?:[.)]\s|[、）])")
_UNFINISHED = re.compile(
    r"(?:[,，、]|(?<!\S)(?:an?|the|and|or|but|of|in|on|at|to|for|by|with|from|than|that|is|are|was"
    r"|were|has|have|had|not))$"
)
_OPENER = re.compile(r"(?:The|An?|It|Its|They|Th[ie]se?|There|He|She|We|I|You|All|No|In|If)\b")
_TITLE_WORDS, _TITLE_CHARACTERS = 3, 6
_FULL_LINE = 60


def single_spaced(text: str) -> str:
    """One sentence with its accents composed, one space between words, and none in Chinese."""
    return _BESIDE_WIDE.sub("", " ".join(unwrapped(unicodedata.normalize("NFC", text)).split()))


def unwrapped(text: str) -> str:
    """With plain spaces for odd ones and for line breaks within a sentence. No character moves."""
    pieces = _BREAK.split(_ODD_SPACE.sub(lambda odd: " " * len(odd[0]), text))
    reaches_stop = False
    for below in range(len(pieces) - 1, 0, -2):
        upper, lower = pieces[below - 2], pieces[below]
        if (above := _QUOTE_MARK.match(upper)) and (mark := _QUOTE_MARK.match(lower)):
            upper, lower = upper[above.end() :], lower[mark.end() :].rjust(len(lower))
        reaches_stop = reaches_stop or bool(_LAST_STOP.search(lower.rstrip()))
        if _runs_on(upper.strip(), lower.strip(), reaches_stop=reaches_stop):
            pieces[below - 1 : below + 1] = " " * len(pieces[below - 1]), lower
        else:
            reaches_stop = False
    return "".join(pieces)


def _runs_on(upper: str, lower: str, *, reaches_stop: bool) -> bool:
    """Prose comes to a full stop. Logs, code and terse lists do not, and keep their lines."""
    end = upper[-8:]
    if not upper or not lower or end.endswith((":", "：", "**")) or _ITEM.match(lower):
        return False
    if _NO_PROSE.match(upper) or _NO_PROSE.match(lower) or _STOP.search(end):
        return False
    if _UNFINISHED.search(end) and reaches_stop:
        return not (_NUMBERED.match(upper) and _NUMBERED.match(lower))
    if _NUMBERED.match(lower):
        return False
    if lower[0].islower():
        return reaches_stop or len(upper) >= _FULL_LINE
    if lower[0].isupper():
        return reaches_stop and len(upper.split()) > _TITLE_WORDS and not _OPENER.match(lower)
    return reaches_stop and (len(upper) > _TITLE_CHARACTERS or upper.isascii())
