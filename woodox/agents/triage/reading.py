"""By rule where the rules can tell, and otherwise by the model."""

from pydantic import BaseModel

from woodox.agents.desk import Desk
from woodox.agents.listing import file_listing
from woodox.agents.prompts import opening
from woodox.agents.runner import CLOSED_SCHEMA, Runner
from woodox.agents.triage.rules import kind_of, level_of
from woodox.ontology.nodes import GoalKind, Level
from woodox.text import clip


class Classification(BaseModel):
    model_config = CLOSED_SCHEMA

    kind: GoalKind
    level: Level


def classify(desk: Desk, fixed: Level | None) -> tuple[GoalKind, Level, str]:
    goal, has_checks = desk.graph.task.goal, bool(desk.settings.check)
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
