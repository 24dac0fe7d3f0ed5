"""The validator, for callers: one answer, or one assertion."""

from collections.abc import Mapping
from typing import Any

from woodox.runtime.result import Verdict
from woodox.service.host import Host
from woodox.validator.assertions.report import Report


class Checks:
    def __init__(self, host: Host) -> None:
        self._host = host

    def close(self) -> None:
        pass

    def verify(
        self,
        text: object,
        evidence: object = (),
        question: object = None,
        state: Any = None,
        session: str | None = None,
    ) -> Verdict:
        raise NotImplementedError

    def assertion(self, fields: Mapping[str, Any]) -> Report:
        """`fields` are `member_id`, `assertion_type`, `content` and perhaps `tool_call`."""
        raise NotImplementedError

    def rulings(self, days: float | None = None, member: str | None = None) -> list[Report]:
        """Newest first."""
        raise NotImplementedError
