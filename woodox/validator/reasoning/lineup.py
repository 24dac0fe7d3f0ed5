"""Whether things can stand in one line, given what is said of their order."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple


class Before(NamedTuple):
    first: str
    second: str


class At(NamedTuple):
    """Places count from 1 at the front, and from -1 at the back."""

    name: str
    place: int


Constraint = Before | At


def names_in(constraints: Sequence[Constraint]) -> set[str]:
    return {part for each in constraints for part in each if isinstance(part, str)}


def can_line_up(constraints: Sequence[Constraint], size: int | None) -> bool:
    """`size` is the length of the line, if that is known."""
    ahead: dict[str, set[str]] = {name: set() for name in names_in(constraints)}
    for first, second in (each for each in constraints if isinstance(each, Before)):
        ahead[second].add(first)
    try:
        order = list(TopologicalSorter(ahead).static_order())
    except CycleError:
        return False
    places = [each for each in constraints if isinstance(each, At)]
    room = len(order) + 2 * max((abs(at.place) for at in places), default=0)
    sizes = [size] if size else range(room, len(order) - 1, -1)
    return any(_fits(order, ahead, places, each) for each in sizes)


def _fits(order: list[str], ahead: dict[str, set[str]], places: list[At], size: int) -> bool:
    """Scheduling of unit jobs: narrow each name's window, then seat the most urgent first."""
    earliest, latest = dict.fromkeys(order, 1), dict.fromkeys(order, size)
    for name, place in places:
        seat = place if place > 0 else size + 1 + place
        earliest[name], latest[name] = max(earliest[name], seat), min(latest[name], seat)
    for name in order:
        earliest[name] = max([earliest[name], *(earliest[other] + 1 for other in ahead[name])])
    for name in reversed(order):
        for other in ahead[name]:
            latest[other] = min(latest[other], latest[name] - 1)
    taken: set[int] = set()
    for name in sorted(order, key=latest.__getitem__):
        free = next((s for s in range(earliest[name], latest[name] + 1) if s not in taken), None)
        if free is None:
            return False
        taken.add(free)
    return True
