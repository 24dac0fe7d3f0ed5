"""Generate, validate, rewrite, and in the end block."""

from collections.abc import Sequence
from dataclasses import dataclass

from woodox.runtime.result import Verdict
from woodox.service.access.caller import Caller
from woodox.service.checks import Checks
from woodox.service.host import Host


@dataclass(frozen=True)
class Attempt:
    text: str
    verdict: Verdict


@dataclass(frozen=True)
class Guarded:
    session: str
    output: str
    verdict: Verdict
    attempts: list[Attempt]


class Answers:
    def __init__(self, host: Host, checks: Checks) -> None:
        self._host = host

    def answer(
        self,
        caller: Caller,
        question: str,
        session: str | None = None,
        evidence: Sequence[str] = (),
    ) -> Guarded:
        raise NotImplementedError
