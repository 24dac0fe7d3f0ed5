"""Who leads a talk among agents, and what each of the others was told to do."""

from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from woodox.traces.diagnosis.run import Run, Turn

_LED_SHARE = 0.8
# Anything shorter only passes the word on.
_SHORTEST_ORDER = 40


class Errand(NamedTuple):
    order: Turn
    reply: Turn


def leader_of(run: Run) -> str | None:
    """The most central speaker, if it opens the talk and the others speak only at its word."""
    handovers = [(a.agent, b.agent) for a, b in pairwise(run.spoken)]
    if not handovers or not any(turn.voice == "user" for turn in run.turns):
        return None
    centrality: dict[str, float] = nx.degree_centrality(nx.MultiDiGraph(handovers))
    first = run.spoken[0].agent
    callers = [caller for caller, called in handovers if called != first]
    is_central = all(centrality[first] > centrality[other] for other in centrality.keys() - {first})
    is_obeyed = callers and callers.count(first) >= _LED_SHARE * len(callers)
    return first if is_central and is_obeyed else None


def errands_of(run: Run, leader: str | None) -> list[Errand]:
    errands, order = [], None
    for turn in run.spoken:
        if turn.agent != leader and order:
            errands.append(Errand(order, turn))
        elif turn.agent == leader and (len(turn.text) >= _SHORTEST_ORDER or not order):
            order = turn
    return errands
