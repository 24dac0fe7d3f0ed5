"""Do, when it is another program."""

from woodox.agents.desk import Desk
from woodox.errors import UsageError


class OutsideDo:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def work(self) -> str:
        """Give the agent one turn, and return its answer."""
        raise UsageError("No outside agent is set up.")
