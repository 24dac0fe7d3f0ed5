"""The settings that shape how a task is done."""

from typing import Annotated

from pydantic import BaseModel, Field, PositiveInt

from woodox.settings.kinds import LevelName, Many, Words


class TopologySettings(BaseModel):
    level: LevelName | None = None
    topology: Words | None = None
    parallel: Annotated[int, Field(ge=1, le=64)] = 8
    attempts: Annotated[int, Field(ge=2, le=16)] = 3
    council: Many[Words] = ()
    max_steps: PositiveInt = 500
    max_cycles: PositiveInt = 5
