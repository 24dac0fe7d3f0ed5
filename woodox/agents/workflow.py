"""A workflow: steps that somebody other than Plan has written."""

from pydantic import BaseModel

from woodox.settings.kinds import LevelName, Many, Words


class WorkflowStep(BaseModel, frozen=True, extra="forbid"):
    id: Words
    goal: Words
    checks: Many[Words] = ()
    needs: Many[Words] = ()
    level: LevelName = "L1"


class Workflow(BaseModel, frozen=True, extra="forbid"):
    goal: Words
    checks: Many[Words] = ()
    """Judged on the merged result."""
    steps: tuple[WorkflowStep, ...]
