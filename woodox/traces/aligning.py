"""Two sequences in step with each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

Pair = tuple[int | None, int | None]

# A window takes a bit for each pair of its items.
_WINDOW = 10_000


def aligned(a: Sequence[str], b: Sequence[str]) -> Iterator[Pair]:
    """Each place in either, once and in order. Between equal items, the others go side by side."""
    x = y = 0
    for i, j in _matches(a, b):
        yield from zip_longest(range(x, i), range(y, j))
        yield i, j
        x, y = i + 1, j + 1
    yield from zip_longest(range(x, len(a)), range(y, len(b)))


def _matches(a: Sequence[str], b: Sequence[str]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence. `difflib` would take cubic time where calls repeat."""
    i = j = 0
    while i < len(a) and j < len(b):
        end_a, end_b = min(i + _WINDOW, len(a)), min(j + _WINDOW, len(b))
        spare = _spare(a[i:end_a], b[j:end_b])
        while i < end_a and j < end_b:
            if a[i] == b[j]:
                yield i, j
                i, j = i + 1, j + 1
            elif spare[end_a - 1 - i] >> (end_b - 1 - j) & 1:
                j += 1
            else:
                i += 1


def _spare(a: Sequence[str], b: Sequence[str]) -> list[int]:
    """The table of a bit-parallel LCS, counted from the ends.

    Bit j of row i is set if the tails that begin at i and j share as much without b's item.
    """
    places: dict[str, int] = defaultdict(int)
    for j, item in enumerate(reversed(b)):
        places[item] |= 1 << j
    rows, row = [], (full := (1 << len(b)) - 1)
    for item in reversed(a):
        found = row & places[item]
        rows.append(row := ((row + found) | (row - found)) & full)
    return rows
