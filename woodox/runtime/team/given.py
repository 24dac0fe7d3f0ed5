"""Steps that no model plans: a workflow's, or those of a plug-in's topology."""

from collections.abc import Sequence

from woodox.agents.desk import Desk
from woodox.agents.topologies import topology_of
from woodox.agents.workflow import WorkflowStep
from woodox.agents.workflow_file import read_workflow
from woodox.errors import UsageError


def given_steps(desk: Desk) -> Sequence[WorkflowStep]:
    task = desk.graph.task
    if workflow := desk.workflow():
        return workflow.steps
    if (steps := topology_of(task).steps) is None:
        return ()
    try:
        return read_workflow({"goal": task.goal, "steps": list(steps(task.goal))}).steps
    except Exception as error:  # A plug-in may raise anything.
        raise UsageError(f"The topology {task.topology} gave no usable steps. {error}") from error
