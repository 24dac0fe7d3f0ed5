"""Each level as a LangGraph graph. Check and its loop back to Do are part of every one."""

from collections.abc import Callable
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph

from woodox.ontology.nodes import Phase
from woodox.runtime.phases import Phases

# The cycle budget ends every loop, so LangGraph's own limit must never come first.
_NO_LIMIT = 1_000_000
_LEADS_TO: dict[Phase, list[str]] = {
    "plan": ["admit"],
    "admit": ["plan", "do"],
    "do": ["plan", "check"],
    "check": ["plan", "admit", "act"],
    "act": ["admit", END],
}


class State(TypedDict):
    """The rest is in the log, as the task's latest checkpoint."""

    next: str


def run_topology(level: str, phases: Phases) -> None:
    names = [name for name in _LEADS_TO if name != "plan" or level == "L2"]
    graph = StateGraph(State)
    for name in names:
        graph.add_node(name, _node(phases))
        ways = [way for way in _LEADS_TO[name] if way in (*names, END)]
        graph.add_conditional_edges(name, _next, ways)
    # A resumed task may enter anywhere.
    graph.add_conditional_edges(START, _next, list(map(str, names)))
    graph.compile().invoke({"next": phases.standing.phase}, {"recursion_limit": _NO_LIMIT})


def _node(phases: Phases) -> Callable[..., Any]:
    def run(state: State) -> State:
        return {"next": phases.advance() or END}

    return run


def _next(state: State) -> str:
    return state["next"]
