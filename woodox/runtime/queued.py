"""A task in a server's queue, as the log has it: running, and set up under a server's seal."""

from contextlib import suppress
from pathlib import Path

from woodox.errors import Conflict, UsageError, WoodoxError
from woodox.memory.log import Log
from woodox.memory.owners import owning
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Event, Execution, Status, Submission, Task, now
from woodox.runtime.executions import last_set_up, new_execution, server_mark
from woodox.runtime.result import is_imported
from woodox.runtime.steering import answer_to
from woodox.settings.keyring import Keyring
from woodox.settings.schema import Settings
from woodox.text import one_line
from woodox.tools.secrets import without_own_secrets


def sealed_settings(store: Store, task: Task, settings: Settings) -> Execution:
    try:
        Keyring().seal(served := server_mark(store, task.iri))
    except UsageError as error:
        raise WoodoxError(f"The server has no key to seal a task with. {error}") from error
    turn = new_execution(settings, {}, (), Path(task.workspace), served)
    return turn.changed(seconds=0, ended_at_time=turn.created_at)


def put_back(store: Store, graph: TaskGraph, settings: Settings, submission: Submission) -> None:
    """For the owner of a task that is down."""
    with graph.together():
        graph.add(sealed_settings(store, graph.task, settings))
        graph.add(submission)
        reopen(graph, graph.task.workspace)


def reopen(graph: TaskGraph, workspace: str) -> None:
    closed = dict.fromkeys(("resumable", "ended_at_time", "diff"))
    words = dict.fromkeys(("reason", "summary", "output"), "")
    graph.amend_task(status="running", workspace=workspace, **closed, **words)


def is_queued(store: Store, log: Log, task: str) -> bool:
    """Whether a server is to run it, or runs it."""
    if (node := log.node(task)) is None or node["status"] != "running" or is_imported(node):
        return False
    with suppress(ValueError, TypeError, LookupError, AttributeError):  # A clone may hold anything.
        return last_set_up(log, task).served == server_mark(store, task)
    return False


def stood_as(graph: TaskGraph) -> Status | None:
    """How a task stood when it was told to go on. None if it has yet to begin."""
    log, task = graph.log, graph.task
    if (submitted := log.latest(task.iri, "wx:Submission")) is None:
        return task.status
    if not ((moved := log.latest(task.iri, "wx:Checkpoint")) or task.snapshot):
        return None
    if task.status != "running" or (moved and moved.position > submitted.position):
        return task.status
    return Task.model_validate(log.node(task.iri, submitted.position)).status


def fail_queued(store: Store, log: Log, task: str, reason: str) -> None:
    """End a task that the server cannot run. It can be resumed, once the cause is gone."""
    with suppress(Conflict), owning(store, task):
        if is_queued(store, log, task):
            with (graph := TaskGraph.reopen(log, task)).together():
                graph.add(Event(kind="task-end", text="failed"))
                graph.amend_task(
                    status="failed",
                    reason=without_own_secrets(reason),
                    summary=f"Failed: {one_line(graph.task.goal, 120)}",
                    resumable=True,
                    ended_at_time=now(),
                )


def answered_by(log: Log, task: str) -> str | None:
    """Who has answered, through a server, the question over which a task is paused."""
    node = log.node(task) or {}
    question = log.node(node.get("awaits", "")) if node.get("status") == "paused" else None
    answer = answer_to(log, question["task"], question["@id"]) if question else None
    return answer.by if answer else None


def was_just_answered(log: Log, task: str) -> bool:
    """Whether the last that a server was told of the task was to approve or deny."""
    submitted = log.latest(task, "wx:Submission")
    words = filter(None, (log.latest(iri, "wx:Intervention") for iri in log.family(task)))
    last = max(words, default=None)
    if last is None or (submitted and submitted.position > last.position):
        return False
    return last.document["kind"] in ("approve", "deny") and "by" in last.document
