"""The supervisor: classifies a task and frames it as 5W2H."""

from pathlib import Path
from typing import Any

from woodox.agents.desk import Desk
from woodox.agents.governance.limits import limits_of
from woodox.agents.inheritance import inherited_leave
from woodox.agents.triage.reading import classify
from woodox.encoding import read_input
from woodox.ontology.nodes import Criterion, Frame, GoalKind, Level
from woodox.settings.sources import nearest
from woodox.validator.proof.criteria import criteria_for
from woodox.validator.proof.judges import leave_in
from woodox.validator.proof.runners import discover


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
    kind, level, how = classify(desk, desk.settings.level)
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
    settings, task = desk.settings, desk.graph.task
    return {
        "why": tuple(criterion.iri for criterion in criteria),
        **limits_of(desk, level),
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
