"""Finding the places in a text that a check is about."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from woodox.validator.assertions.passage import Passage
from woodox.validator.assertions.profile import Check
from woodox.validator.rules.patterns import SECONDS, compile_pattern, search

Vocabulary = Mapping[str, Sequence[str]]
_WORD = re.compile(r"(?<!\(\?)(?<!\(\?P)<([a-z][a-z_-]*)>")
_SECONDS_A_CHECK = 4 * SECONDS


class Finding(NamedTuple):
    kind: str
    """The key in `when` that found it."""
    value: str
    """The pattern's group `value`, or else all that it matched."""
    who: str
    sentence: str


class Finder:
    def __init__(self, name: str, check: Check, words: Vocabulary) -> None:
        self.name = name
        self.check = check
        self.shape = _compiled([rf"\A(?:{check.shape})\Z"], words)
        self._when = [
            (kind, _compiled([pattern], words))
            for kind, patterns in check.when.items()
            for pattern in patterns
        ]
        self._unless = _compiled(check.unless, words)
        self._unless_before = _compiled(check.unless_before, words)

    def find(self, passage: Passage) -> Iterator[Finding]:
        """Raises TimeoutError if the patterns take too long."""
        deadline = time.monotonic() + _SECONDS_A_CHECK
        for kind, pattern in self._when:
            for match in _matches(pattern, passage.text):
                if time.monotonic() > deadline:
                    raise TimeoutError
                if not self._is_excused(passage, match.start()):
                    groups = match.groupdict()
                    value = (groups.get("value") or match[0]).strip()
                    sentence = passage.sentence_at(match.start())
                    yield Finding(kind, value, groups.get("who") or "", sentence)

    def _is_excused(self, passage: Passage, position: int) -> bool:
        return bool(
            search(self._unless_before, passage.clause_before(position))
            or search(self._unless, passage.sentence_at(position))
            or search(self._unless, passage.heading_over(position))
        )


def _matches(pattern: regex.Pattern[str], text: str) -> list[regex.Match[str]]:
    try:
        return list(pattern.finditer(text, timeout=SECONDS))
    except MemoryError:
        raise TimeoutError from None


def _compiled(patterns: Sequence[str], words: Vocabulary) -> regex.Pattern[str]:
    def spelled_out(name: re.Match[str]) -> str:
        if name[1] not in words:
            raise ValueError(f"there is no list {name[0]} in `words`")
        return _any_of(words[name[1]])

    # ASCII, so that `\b` also falls between a Chinese character and an English word.
    return compile_pattern("(?a)" + _WORD.sub(spelled_out, _any_of(patterns)))


def _any_of(patterns: Sequence[str]) -> str:
    return f"(?:{'|'.join(patterns)})" if patterns else "(?!)"
