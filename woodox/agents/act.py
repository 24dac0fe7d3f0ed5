"""Act: freezes the frame, and writes the task's status, summary and diff."""

import contextlib

from pydantic import BaseModel

from woodox.agents.answer_check import misstates_the_run
from woodox.agents.conversation import result_limit
from woodox.agents.desk import Desk
from woodox.agents.inheritance import own_changes
from woodox.agents.prompts import opening
from woodox.agents.runner import CLOSED_SCHEMA, Runner
from woodox.errors import BudgetSpent, ModelError, OutOfTime
from woodox.memory.projection import project
from woodox.ontology.nodes import Event, Status, now
from woodox.text import clip, listed, one_line, with_lf

_SUMMARY_CHARACTERS = 240
_OPENINGS = {
    "completed": "Done",
    "unverified": "Unverified",
    "blocked": "Answer withheld",
    "cancelled": "Cancelled",
}


class Summary(BaseModel):
    model_config = CLOSED_SCHEMA

    summary: str


def summarise(desk: Desk, status: Status) -> str:
    written = None
    # A small model describes a diff wrongly too often to be quoted beside a proof.
    if desk.graph.task.level in ("L2", "L5") and status == "completed" and not desk.is_led("act"):
        written = _summary_by_model(desk, diff) if (diff := _diff(desk)) else None
    return desk.secrets.mask(written or _summary_by_rule(desk, status))


def close_task(
    desk: Desk, status: Status, reason: str, answer: str, summary: str, *, resumable: bool
) -> None:
    graph, mask, diff = desk.graph, desk.secrets.mask, _diff(desk)
    frame = desk.frame() if graph.task.frame else None
    with graph.together():
        graph.add(Event(kind="task-end", text=status))
        if frame:
            graph.amend(frame, frozen=True)
        graph.amend_task(
            status=status,
            reason=mask(reason),
            summary=one_line(summary, _SUMMARY_CHARACTERS),
            output=mask(answer),
            diff=graph.blob(diff) if diff else None,
            ended_at_time=now(),
            resumable=resumable or None,
            awaits=None,
        )


def _diff(desk: Desk) -> str:
    return desk.secrets.mask(with_lf(desk.versions.diff()))


def _summary_by_model(desk: Desk, diff: str) -> str | None:
    runner = Runner(desk, "act")
    task = project(desk.graph, "act", runner.context_tokens // 4)
    messages = opening(
        "act", task=task, diff=clip(diff, result_limit(runner.context_tokens, "run"))
    )
    # Proven work is not lost for want of a sentence.
    with contextlib.suppress(ModelError, BudgetSpent, OutOfTime):
        written = runner.structured(messages, Summary)
        if written and not misstates_the_run(desk, written.summary):
            return written.summary.strip()
    return None


def _summary_by_rule(desk: Desk, status: Status) -> str:
    """Made of facts: Do's own account may claim what Check could not confirm."""
    goal = one_line(desk.graph.task.goal, 120).rstrip(".")
    own = {version["path"] for version in own_changes(desk.graph.log, desk.graph.task.iri)}
    paths = [path for path, _, _ in desk.versions.changes() if path in own]
    changed = f"changed {listed(paths, 3)}" if paths else "changed nothing"
    if (
        status != "failed"
        and not paths
        and desk.graph.task.frame
        and desk.frame().goal_kind == "question"
    ):
        return f"{_OPENINGS[status] if status != 'completed' else 'Answered'}: {goal}"
    return f"{_OPENINGS.get(status, 'Not done')}: {goal} ({changed})."
