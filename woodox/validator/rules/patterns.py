"""Regular expressions from users, bounded in both size and time."""

import re
import sys
from functools import lru_cache

import regex

from woodox.text import one_line
from woodox.validator.effort import demand_time

SECONDS = 0.5
_LONGEST = 20_000
_LARGEST_UNROLLED = 200_000
_MOST_BYTES = 2**20
_REPEAT = re.compile(r"([)\s]?)(?:\{([\d\s]+)|\+)")


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError, with the cause, for a pattern that is broken or too large."""
    demand_time()
    too_large = ValueError(f"the pattern '{one_line(pattern, 40)}' is too large; simplify it")
    if len(pattern) > _LONGEST or _unrolled_size(pattern) > _LARGEST_UNROLLED:
        raise too_large
    try:
        compiled = regex.compile(pattern, regex.IGNORECASE, cache_pattern=False)
    except (regex.error, RecursionError, KeyError) as error:
        raise ValueError(f"'{one_line(pattern, 40)}' is not a pattern: {error}") from None
    if sys.getsizeof(compiled) > _MOST_BYTES:
        raise too_large
    return compiled


def search(pattern: regex.Pattern[str], text: str) -> regex.Match[str] | None:
    """Raises TimeoutError, which a caller must never take for "no match"."""
    demand_time()
    try:
        return pattern.search(text, timeout=SECONDS)
    except MemoryError:
        raise TimeoutError from None


def _unrolled_size(pattern: str) -> int:
    """An upper estimate. Compiling has no timeout, and writes out each required repeat."""
    size = len(pattern)
    for after_group, digits in _REPEAT.findall(pattern):
        count = int("".join(digits.split()) or 1) + 1
        size = size * count if after_group else size + count
    return size
