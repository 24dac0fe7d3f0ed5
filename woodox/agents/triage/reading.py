"""By rule where the rules can tell, otherwise by the model, and failing that by default."""

from pydantic import BaseModel

from woodox.agents.desk import Desk
from woodox.agents.listing import file_listing
from woodox.agents.prompts import opening
from woodox.agents.runner import CLOSED_SCHEMA, Runner
from woodox.agents.triage.kinds import kind_of
from woodox.agents.triage.openings import is_chore
from woodox.agents.triage.rules import Ruling, level_of
from woodox.agents.triage.words import Words
from woodox.ontology.nodes import GoalKind, Level
from woodox.text import clip, inert, one_line


class Classification(BaseModel):
    model_config = CLOSED_SCHEMA

    kind: GoalKind
    level: Level


def classify(desk: Desk, fixed: Level | None) -> tuple[GoalKind, Level, str]:
    """The goal's kind and level, and who chose the level on what cue."""
    words = Words.of(desk.graph.task.goal)
    has_checks, has_tools = bool(desk.settings.check), bool(desk.own_tools)
    # The kind only chooses the proof, so it can stay open where the proof is given.
    kind = kind_by_rule(words, has_checks) or ("other" if has_checks or fixed == "L0" else None)
    if desk.settings.has_outside_agent and not fixed:
        kind = kind or classify(desk, "L1")[0]
        return kind, "L1", "The agent makes its own plan, and has its own tools."
    level, cue, is_sure = (
        Ruling(fixed, "")
        if fixed
        else level_of(words, kind, desk.bench.files(), has_checks=has_checks, has_tools=has_tools)
    )
    reading = None if kind and is_sure else _ask(desk)
    # A fix and a feature need the strictest proof, so a wrong default completes nothing falsely.
    kind = kind or (reading.kind if reading else "fix" if level == "L6" else "feature")
    cue = inert(one_line(cue))
    if fixed:
        return kind, level, "Level fixed by the user."
    if is_sure:
        return kind, level, f"Classified by rule: {cue}."
    if reading is None:
        return kind, level, f"Classified by default: {cue}."
    # A wrong L0 leaves Do with no tools.
    needs_tools = kind != "question" or has_checks or has_tools
    level = "L1" if reading.level == "L0" and needs_tools else reading.level
    return kind, level, "Classified by the model: no rule could tell."


def kind_by_rule(words: Words, has_checks: bool) -> GoalKind | None:
    # So that checks which passed from the start do not prove a chore done.
    return "feature" if has_checks and is_chore(words.request) else kind_of(words)


def _ask(desk: Desk) -> Classification | None:
    settings = desk.settings
    if settings.has_outside_agent and not (settings.model or settings.base_url):
        return None
    # A small model calls every question L0, and reads jobs no better than the default does.
    if desk.is_led("supervisor"):
        return None
    listing = file_listing(desk, desk.context_tokens("supervisor"))
    goal = clip(desk.graph.task.goal, 2000)
    messages = opening("supervisor", goal=goal, files=listing, articles=settings.article)
    runner = Runner(desk, "supervisor")
    # If not even this fits, the task is about to be refused, with the least that Do would need.
    return runner.structured(messages, Classification) if runner.fits(messages) else None
