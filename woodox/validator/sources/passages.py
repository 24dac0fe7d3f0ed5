"""Cutting documents into passages, and finding those that bear on a claim."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

_PASSAGE_CHARACTERS = 800
_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?]\s|[。！？]"), re.compile(r"[\s，；]"))
_TERM = re.compile(r"([\u3400-\u9fff]+)|[^\W_\u3400-\u9fff]+")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|s|e)$")
_COMMON = re.compile(
    r"an?|the|is|are|was|were|be|been|of|in|on|at|to|for|by|with|from|as|and|or|it|its|this|that"
    r"|has|have|had|not|no|s"
)
# A passage must hold this share of a claim's terms: one stray word is no evidence.
_LEAST_SHARE = 0.25
_POSTINGS_PER_CLAIM = 50_000


def passages(text: str) -> Iterator[str]:
    """Cut at a line's end if one is near, else at a sentence's, else at a word's."""
    start = 0
    while start < len(text):
        end = start + _PASSAGE_CHARACTERS
        if end < len(text):
            half = start + _PASSAGE_CHARACTERS // 2
            cuts = (cut for mark in _BREAKS for cut in [*mark.finditer(text, half, end)][-1:])
            end = next((cut.end() for cut in cuts), end)
        if passage := text[start:end].strip():
            yield passage
        start = end


def terms(text: str) -> set[str]:
    """Word stems, and each pair of neighbouring Chinese characters."""
    found: set[str] = set()
    for match in _TERM.finditer(unicodedata.normalize("NFKC", text).casefold()):
        if run := match[1]:
            found.update(run[n : n + 2] for n in range(max(len(run) - 1, 1)))
        elif not _COMMON.fullmatch(match[0]):
            found.add(_ENDING.sub("", match[0]))
    return found


class Index:
    """Holds only the `wanted` terms, since the claims are known before the documents are read."""

    def __init__(self, texts: Iterable[str], wanted: set[str]) -> None:
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._size = 0
        for text in texts:
            for term in terms(text) & wanted:
                self._holders[term].append(self._size)
            self._size += 1

    def closest(self, query: set[str], limit: int) -> list[int]:
        """The positions of the texts that share the most of the query's rare terms."""
        scores: defaultdict[int, float] = defaultdict(float)
        shared: Counter[int] = Counter()
        budget = _POSTINGS_PER_CLAIM
        for holders in sorted(filter(None, map(self._holders.get, sorted(query))), key=len):
            weight = math.log(1 + self._size / len(holders))
            for position in holders[:budget]:
                scores[position] += weight
                shared[position] += 1
            budget = max(budget - len(holders), 0)
        enough = min(len(query) * _LEAST_SHARE, 3)
        relevant = [position for position in scores if shared[position] >= enough]
        return sorted(relevant, key=lambda position: -scores[position])[:limit]
