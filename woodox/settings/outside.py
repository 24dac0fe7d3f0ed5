"""The settings that make another agent the Do."""

from pydantic import BaseModel

from woodox.settings.kinds import Words


class OutsideAgentSettings(BaseModel):
    agent: Words | None = None
    agent_command: Words | None = None

    @property
    def has_outside_agent(self) -> bool:
        return bool(self.agent or self.agent_command)
