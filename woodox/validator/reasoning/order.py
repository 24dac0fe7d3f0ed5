"""An order or a ranking that breaks the premises, or the answer's own earlier steps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from woodox.text import listed, one_line
from woodox.validator.claims import Judged
from woodox.validator.reasoning.counts import roster
from woodox.validator.reasoning.lineup import At, Constraint, can_line_up, names_in
from woodox.validator.reasoning.rankings import Ranking, name_of, rankings
from woodox.validator.reasoning.steps import Step

MAX_RANKINGS = 300
MAX_CONTRADICTIONS = 10
_MAX_CONSTRAINTS = 40
_MAX_GROUPS = 50


class _Said(NamedTuple):
    constraint: Constraint
    step: Step


class _Orders:
    """What is known of each order. It never holds a contradiction."""

    def __init__(self, groups: list[set[str]]) -> None:
        self._groups = groups
        self._said: defaultdict[tuple[str, str], list[_Said]] = defaultdict(list)

    def add(self, ranking: Ranking, step: Step) -> list[Step] | None:
        """If the ranking cannot hold, the fewest steps that rule it out."""
        said = self._about(ranking)
        if len(said) >= _MAX_CONSTRAINTS or any(s.constraint == ranking.constraint for s in said):
            return None
        new = _Said(ranking.constraint, step)
        size = self._size([*said, new])
        if _possible([*said, new], size):
            said.append(new)
            return None
        is_newcomer = new.constraint[0] not in names_in([each.constraint for each in said])
        if is_newcomer and size is None and isinstance(new.constraint, At):
            return None  # It may be first in another field.
        needed = list(said)
        for each in reversed(said):
            fewer = [other for other in needed if other is not each]
            if not _possible([*fewer, new], size):
                needed = fewer
        return [each.step for each in needed]

    def _about(self, ranking: Ranking) -> list[_Said]:
        """Being first goes with finishing first, if that is the only verb so far."""
        verbs = [verb for scale, verb in self._said if scale == ranking.scale]
        verb = verbs[0] if len(verbs) == 1 and not ranking.verb else ranking.verb
        return self._said[ranking.scale, verb]

    def _size(self, said: list[_Said]) -> int | None:
        names = names_in([each.constraint for each in said])
        return next((len(group) for group in self._groups if names <= group), None)


def broken_orders(steps: Sequence[Step], premises: Sequence[Sequence[Step]]) -> Iterator[Judged]:
    claimed = {step: list(rankings(step.wording)) for step in steps}
    scales = {ranking.scale for found in claimed.values() for ranking in found}
    if not scales:
        return
    given = [step for premise in premises for step in premise]
    groups = [set(map(name_of, names)) for step in (*given, *steps) if (names := roster(step))]
    orders = _Orders(groups[:_MAX_GROUPS])
    stated = [(r, step) for step in given for r in rankings(step.wording) if r.scale in scales]
    # Premises that disagree prove nothing.
    if any(orders.add(*each) is not None for each in stated[:MAX_RANKINGS]):
        orders = _Orders(groups[:_MAX_GROUPS])
    read = broken = 0
    for step, found in claimed.items():
        if _starts_anew(step, found):
            orders = _Orders(groups[:_MAX_GROUPS])
        for ranking in found:
            if (read := read + 1) > MAX_RANKINGS or broken >= MAX_CONTRADICTIONS:
                return
            if (against := orders.add(ranking, step)) is not None:
                broken += 1
                yield step.contradicted(_reason(against, step))
                break


def _starts_anew(step: Step, found: list[Ranking]) -> bool:
    """After a change or under a new heading, the order may be another."""
    is_heading = not found and len(step.text) < 30 and step.text[-1] not in ".!?。！？"
    return step.moves_on or is_heading


def _possible(said: list[_Said], size: int | None) -> bool:
    return can_line_up([each.constraint for each in said], size)


def _reason(against: list[Step], step: Step) -> str:
    quoted = list(dict.fromkeys(f'"{one_line(s.text)}"' for s in against if s != step))
    if not quoted:
        return "No order of the things named fits all that this sentence says."
    return f"This order cannot hold together with {listed(quoted)}"
