"""What a clause says of a job."""

from typing import Literal

from woodox.validator.state.clauses import SPEAKERS, Clause
from woodox.validator.state.lemmas import lemma_set

Stage = Literal["completed", "running", "failed"]
_GOAL_CHARACTERS = 500
_PADDING = SPEAKERS | lemma_set("task process of for by it time more ahead and go")
_STARTS = lemma_set("run start complete create make take launch kick repeat")
_STAGES: dict[str, Stage] = {"complete": "completed", "underway": "running", "fail": "failed"}
_UNDONE = lemma_set("pending start run")


def job_words(goal: str) -> frozenset[str]:
    return lemma_set(goal[:_GOAL_CHARACTERS]) - _PADDING - _STARTS


def stage_of(status: str) -> Stage | None:
    """None for a job that is paused, cancelled or unproven."""
    said = lemma_set(status[:40].replace("success", "done").replace("成功", "done"))
    if said == {"enable"}:
        return "running"
    return _STAGES.get(min(said)) if len(said) == 1 else None


def starts(clause: Clause, job: frozenset[str]) -> bool:
    """Whether the clause sets about the job, or tells the user to."""
    if clause.mood == "statement" or clause.negated or clause.may_be_a_title:
        return False
    beside = clause.core - job - _PADDING - _STARTS - {"data", "everyth"}
    return job <= {*clause.words} and not beside


def agrees_with_stage(clause: Clause, job: frozenset[str], stage: Stage) -> bool | None:
    """None if the clause does not say how the job stands, or may be news of it."""
    beside = clause.core - job - _PADDING
    if clause.mood != "statement" or not job <= clause.core or len(beside) > 1:
        return None
    if not beside or beside <= _UNDONE:
        is_undone = clause.negated != ("pending" in beside)
        return False if is_undone and stage == "completed" else None
    if (said := _STAGES.get(min(beside))) is None:
        return None
    if clause.negated:
        return said != stage
    return True if said == stage else None if stage == "running" else False


def finishes(clause: Clause, job: frozenset[str]) -> bool:
    return not clause.negated and agrees_with_stage(clause, job, "completed") is True
