"""Each level as a LangGraph graph. Check and its loop back to Do are part of every one."""

from langgraph.graph import END, START, StateGraph

from woodox.ontology.nodes import Task
from woodox.runtime.phases import Phases, State

# The cycle budget ends every loop, so LangGraph's own limit must never come first.
_NO_LIMIT = 1_000_000


def run_topology(task: Task, phases: Phases) -> None:
    graph = StateGraph(State)
    has_plan = task.level == "L2"
    if has_plan:
        graph.add_node("plan", phases.plan).add_edge("plan", "admit")
    graph.add_node("admit", phases.admit).add_node("do", phases.do)
    graph.add_node("check", phases.check).add_node("act", phases.act)
    back_to_plan = ["plan"] if has_plan else []
    graph.add_edge(START, "plan" if has_plan else "admit")
    graph.add_conditional_edges("admit", phases.after_admit, [*back_to_plan, "do"])
    graph.add_edge("do", "check")
    graph.add_conditional_edges("check", phases.after_check, [*back_to_plan, "admit", "act"])
    graph.add_edge("act", END)
    graph.compile().invoke({"task": task.iri}, {"recursion_limit": _NO_LIMIT})
