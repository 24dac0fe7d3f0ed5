"""The settings that bound what an agent may do."""

from pydantic import BaseModel

from woodox.settings.kinds import Folder, Many, Words


class GovernanceSettings(BaseModel):
    shapes: Folder | None = None
    allow: Many[Words] = ()
    deny: Many[Words] = ()
    ask: Many[Words] = ()
