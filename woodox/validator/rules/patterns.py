"""Regular expressions from users, bounded in both size and time."""

import re
from functools import lru_cache

import regex

from woodox.text import one_line
from woodox.validator.effort import demand_time

SECONDS = 0.5
_LONGEST = 20_000
_LARGEST_UNROLLED = 100_000
_REPEAT = re.compile(r"([)\s]?)(?:\{([\d\s]+)|\+)")


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError, with the cause, for a pattern that is broken or too large."""
    demand_time()
    if len(pattern) > _LONGEST or _unrolled_size(pattern) > _LARGEST_UNROLLED:
        raise ValueError(f"the pattern '{one_line(pattern, 40)}' is too large; simplify it")
    try:
        return regex.compile(pattern, regex.IGNORECASE)
    except (regex.error, RecursionError, KeyError) as error:
        raise ValueError(f"'{one_line(pattern, 40)}' is not a pattern: {error}") from None


def search(pattern: regex.Pattern[str], text: str) -> regex.Match[str] | None:
    """Raises TimeoutError, which a caller must never take for "no match"."""
    demand_time()
    try:
        return pattern.search(text, timeout=SECONDS)
    except MemoryError:
        raise TimeoutError from None


def _unrolled_size(pattern: str) -> int:
    """An upper estimate. Compiling has no timeout, and writes out each required repeat."""
    size = 1
    for after_group, digits in _REPEAT.findall(pattern):
        count = int("".join(digits.split()) or 1) + 1
        size = size * count if after_group else size + count
    return size
