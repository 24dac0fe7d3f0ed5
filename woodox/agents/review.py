"""A model's review of a change that no test can show: a refactoring, or a document."""

from typing import Literal

from pydantic import BaseModel

from woodox.agents.desk import Desk
from woodox.agents.prompts import opening
from woodox.agents.runner import CLOSED_SCHEMA, Runner
from woodox.errors import BudgetSpent
from woodox.memory.projection import project
from woodox.text import BYTES_PER_TOKEN, one_line
from woodox.validator.proof.bench import Finding


class Review(BaseModel):
    model_config = CLOSED_SCHEMA

    reason: str
    does_what_was_asked: Literal["yes", "no"]


def review_change(desk: Desk) -> Finding:
    runner = Runner(desk, "check")
    if desk.is_led("check"):
        reason = "A small model's opinion is no proof. Read the diff, or give a --check."
        return Finding("unknown", reason, [desk.bench.snapshot])
    diff = desk.secrets.mask(desk.versions.diff())
    if len(diff.encode()) > runner.context_tokens * BYTES_PER_TOKEN * 2 // 3:
        reason = "The diff is too large to review whole. Raise --context-tokens, or give a --check."
        return Finding("unknown", reason, [desk.bench.snapshot])
    task = project(desk.graph, "check", runner.context_tokens // 4)
    try:
        review = runner.structured(opening("check", task=task, diff=diff), Review)
    except BudgetSpent as spent:
        return Finding("unknown", str(spent))
    sources = [runner.last_call or desk.bench.snapshot, desk.bench.snapshot]
    if review is None:
        return Finding("unknown", "The model gave no usable review.", sources)
    reason = f"In the model's review: {one_line(desk.secrets.mask(review.reason), 400)}"
    if review.does_what_was_asked == "yes":
        return Finding("passed", reason, sources)
    return Finding("failed", reason, sources, "Finish the change.")
