"""One module for each way of talking to an agent."""

from typing import Protocol

from woodox.agents.desk import Desk
from woodox.agents.outside.turn import Turn


class Speaker(Protocol):
    ASKS: bool
    """Whether the agent can ask before it makes a call."""
    HAS_SESSIONS: bool

    def flags(self, desk: Desk, resumes: str | None) -> list[str]:
        """What follows the agent's command."""

    def talk(self, turn: Turn) -> str:
        """Hand over the prompt, record what the agent does, and return its answer."""
