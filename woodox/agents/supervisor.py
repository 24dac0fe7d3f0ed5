"""The supervisor: classifies a task and frames it as 5W2H."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from woodox.agents.classify import kind_of, level_of
from woodox.agents.desk import Desk
from woodox.agents.inheritance import inherited_leave
from woodox.agents.listing import file_listing
from woodox.agents.prompts import opening
from woodox.agents.runner import CLOSED_SCHEMA, Runner
from woodox.encoding import read_input
from woodox.ontology.nodes import Criterion, Frame, GoalKind, Level, now
from woodox.settings.sources import nearest
from woodox.text import clip
from woodox.validator.proof.criteria import criteria_for
from woodox.validator.proof.judges import leave_in
from woodox.validator.proof.runners import discover


class Classification(BaseModel):
    model_config = CLOSED_SCHEMA

    kind: GoalKind
    level: Level


def house_rules(workspace: Path) -> str | None:
    """Each AGENTS.md from the repository's root down to the workspace."""
    top = (nearest(".git", workspace) or workspace / ".git").parent
    folders = [folder for folder in (workspace, *workspace.parents) if folder.is_relative_to(top)]
    texts = [
        read_input(path).strip()
        for folder in reversed(folders)
        for path in sorted(folder.iterdir())
        # A link may not bring a file from elsewhere on the machine into the prompt.
        if path.name.lower() == "agents.md"
        and path.is_file()
        and path.resolve().is_relative_to(top)
    ]
    return "\n\n".join(texts).strip() or None


def frame_task(desk: Desk, rules: str | None) -> None:
    kind, level, how = _classify(desk)
    if level == "L2" and not desk.settings.level and desk.is_led("do"):
        level, how = "L1", f"{how} A led model takes one step at a time, so it gets no plan."
    criteria = _criteria(desk, kind, level)
    frame = Frame(
        what=desk.graph.task.goal,
        goal_kind=kind,
        where=desk.graph.task.workspace,
        how=how,
        house_rules=rules and desk.secrets.mask(rules),
        **_from_settings(desk, criteria, level),
    )
    with desk.graph.together():
        for node in (*criteria, frame):
            desk.graph.add(node)
        desk.graph.amend_task(frame=frame.iri, level=level)


def reframe(desk: Desk) -> bool:
    """Thaw a resumed task's frame, with the settings now in force. True if its criteria change."""
    graph, frame, old = desk.graph, desk.frame(), desk.criteria()
    level = desk.settings.level or graph.task.level
    new = _criteria(desk, frame.goal_kind, level)
    commands = [{criterion.command for criterion in criteria} for criteria in (old, new)]
    differ = commands[0] != commands[1] or (level == "L0") != (graph.task.level == "L0")
    with graph.together():
        for criterion in new if differ else ():
            graph.add(criterion)
        values = _from_settings(desk, new if differ else old, level)
        graph.amend(frame, frozen=False, where=graph.task.workspace, **values)
        graph.amend_task(level=level)
    return differ


def _criteria(desk: Desk, kind: GoalKind, level: Level) -> list[Criterion]:
    has_tests = kind == "document" and discover(desk.bench) is not None
    # With no tools nothing can change, so only the answer is left to judge.
    kind = "question" if level == "L0" else kind
    return criteria_for(kind, desk.settings.check, has_tests=has_tests)


def _from_settings(desk: Desk, criteria: list[Criterion], level: Level) -> dict[str, Any]:
    settings, task, seconds = desk.settings, desk.graph.task, desk.monitor.seconds_left()
    return {
        "why": tuple(criterion.iri for criterion in criteria),
        "who": "no-tools" if level == "L0" else "read-write",
        "when": None if seconds is None else now() + timedelta(seconds=seconds),
        "may_edit": (
            *settings.may_edit,
            *leave_in(task.goal),
            *inherited_leave(desk.graph.log, task),
        ),
        "session": settings.session,
        "max_steps": settings.max_steps,
        "max_cycles": settings.max_cycles,
        "max_tokens": settings.max_tokens,
        "max_cost": settings.max_cost,
    }


def _classify(desk: Desk) -> tuple[GoalKind, Level, str]:
    goal, fixed, has_checks = desk.graph.task.goal, desk.settings.level, bool(desk.settings.check)
    files, has_tools = desk.bench.files(), bool(desk.own_tools)
    # The kind only chooses the proof, so it can stay open where the proof is given.
    kind = kind_of(goal) or ("other" if has_checks or fixed == "L0" else None)
    level = fixed or (
        level_of(goal, kind, files, has_checks=has_checks, has_tools=has_tools) if kind else None
    )
    if kind and level:
        return kind, level, "Level fixed by the user." if fixed else "Classified by rule."
    listing = file_listing(desk, desk.context_tokens("supervisor"))
    messages = opening("supervisor", goal=clip(goal, 2000), files=listing)
    runner = Runner(desk, "supervisor")
    # If not even this fits, the task is about to be refused, with the least that Do would need.
    reading = runner.structured(messages, Classification) if runner.fits(messages) else None
    if reading is None:
        return kind or "feature", fixed or "L1", "The model gave no usable reading; the default."
    kind = kind or reading.kind
    # A small model calls too much general knowledge, and a wrong L0 leaves Do with no tools.
    trust_l0 = kind == "question" and not (has_checks or has_tools or desk.is_led("supervisor"))
    level = "L1" if reading.level == "L0" and not trust_l0 else reading.level
    return kind, fixed or level, "Classified by the model."
