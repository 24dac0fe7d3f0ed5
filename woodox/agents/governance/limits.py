"""The parts of a frame that bound Do: who, when, where and how."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from woodox.agents.desk import Desk
from woodox.agents.governance.constitution import rules_in
from woodox.agents.governance.stated import Stated, limits_stated_in
from woodox.errors import UsageError
from woodox.ontology.nodes import Level, now
from woodox.settings.schema import Settings
from woodox.tools.permissions import OF_TOPOLOGIES, tool_of


def limits_of(desk: Desk, level: Level) -> dict[str, Any]:
    """As properties of a `Frame`. A setting beats the goal's words and a resumed task's frame."""
    settings, seconds = desk.settings, desk.monitor.seconds_left()
    ends = (settings.deadline, None if seconds is None else now() + timedelta(seconds=seconds))
    frame = desk.frame() if desk.graph.task.frame else None
    if frame and frame.who != "no-tools":
        given = Stated(frame.who == "read-only", frame.scope, frame.forbidden)
    else:
        given = limits_stated_in(desk.graph.task.goal, desk.bench.files())
    access = settings.access or ("read-only" if given.is_read_only else "read-write")
    articles = (*(frame.constitution if frame else ()), *settings.article)
    return {
        "who": "no-tools" if level == "L0" else access,
        "when": min(filter(None, ends), default=None),
        "scope": settings.scope or given.scope,
        "forbidden": tuple(dict.fromkeys((*settings.forbid, *given.forbidden))),
        "constitution": tuple(dict.fromkeys(articles)),
    }


def demand_enforceable(settings: Settings, tools: Collection[str]) -> None:
    """Refuse a limit that could not hold, before the task is stored."""
    if settings.deadline and settings.deadline <= now():
        raise UsageError(
            f"The deadline, {settings.deadline:%Y-%m-%d %H:%M %z}, has passed. "
            "Give a later --deadline, with its date if it is not today."
        )
    names = [name for name in dict.fromkeys((*tools, *OF_TOPOLOGIES)) if name != "give_up"]
    choice = f"The tools that can be barred: {', '.join(names)}."
    for name in settings.forbid:
        if name not in names:
            raise UsageError(f"--forbid cannot be '{name}'. {choice}")
    for rule in (rule for article in settings.article for rule in rules_in(article)):
        if tool_of(rule) not in (*names, "*"):
            raise UsageError(
                f"An --article cannot deny '{rule}'. End it in [deny TOOL:GLOB]. {choice}"
            )
