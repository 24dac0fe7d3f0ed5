"""Following tasks as the log grows."""

from collections.abc import AsyncIterator

from woodox.runtime.events import Event
from woodox.service.host import Host


class Feed:
    def __init__(self, host: Host) -> None:
        self._host = host

    def close(self) -> None:
        pass

    def follow(self, task: str, after: int = 0) -> AsyncIterator[tuple[int, Event]]:
        """Each event with its id, until `end`. An unknown task is refused at the call."""
        raise NotImplementedError
