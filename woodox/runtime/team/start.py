"""How a part begins: its task, and the state of its copy."""

from woodox.agents.desk import Desk
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Node, Note, Snapshot, Step, Task
from woodox.runtime.team.merger import show_conflict


def first_nodes(whole: Task, step: Step) -> tuple[Task, list[Node]]:
    task = Task(
        iri=step.subtask or "",
        goal=step.text,
        workspace=whole.workspace,
        level=step.level or "L1",
        parent=whole.iri,
        carries_out=step.iri,
        follows=step.follows,
        was_informed_by=whole.iri,
    )
    return task, [Note(text=step.brief or "Go on.")] if step.follows else []


def start_where_whole_did(graph: TaskGraph) -> None:
    """An attempt is judged as its whole will be, with any work that failed before it."""
    whole = graph.get(graph.task.parent, Task)
    is_attempt = graph.get(graph.task.carries_out, Step).purpose == "attempt"
    if is_attempt and whole.start_snapshot != whole.snapshot:
        began = graph.get(whole.start_snapshot, Snapshot)
        with graph.together():
            start = graph.add(Snapshot(workspace_hash=began.workspace_hash))
            graph.amend_task(start_snapshot=start.iri, snapshot=start.iri)


def prepare_copy(desk: Desk, step: Step) -> None:
    graph = desk.graph
    if graph.task.base_snapshot is None:
        graph.amend_task(base_snapshot=desk.versions.take().iri)
    if step.purpose == "resolution":
        while step.disposition != "conflicting":  # A second try derives from the first.
            step = graph.get(step.was_derived_from[0], Step)
        show_conflict(desk, graph.get(step.subtask, Task))
        desk.versions.take()
