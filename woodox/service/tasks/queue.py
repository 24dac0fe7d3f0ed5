"""Taking tasks, and people's word on them. `task` is an IRI, a prefix of an id, or `last`."""

from collections.abc import Mapping
from typing import Any

from woodox.runtime.result import TaskResult
from woodox.service.access.caller import Caller
from woodox.service.host import Host
from woodox.service.tasks.order import Order


class Tasks:
    def __init__(self, host: Host) -> None:
        self._host = host

    def close(self) -> None:
        pass

    def submit(self, caller: Caller, order: Order, key: str | None = None) -> TaskResult:
        """Returns once the task is in the log. The same `key` again gives the same task."""
        raise NotImplementedError

    def result(self, task: str) -> TaskResult:
        raise NotImplementedError

    def approve(self, caller: Caller, task: str) -> TaskResult:
        raise NotImplementedError

    def deny(self, caller: Caller, task: str, reason: str = "") -> TaskResult:
        raise NotImplementedError

    def steer(self, caller: Caller, task: str, text: str) -> TaskResult:
        raise NotImplementedError

    def cancel(self, caller: Caller, task: str) -> TaskResult:
        raise NotImplementedError

    def resume(self, caller: Caller, task: str, settings: Mapping[str, Any]) -> TaskResult:
        raise NotImplementedError

    def fork(self, caller: Caller, task: str, at: int) -> TaskResult:
        raise NotImplementedError

    def counts(self) -> tuple[int, int]:
        """How many wait, and how many run."""
        raise NotImplementedError
