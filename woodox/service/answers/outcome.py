"""What came of asking for a guarded answer."""

from dataclasses import dataclass

from woodox.ontology.nodes import Fate
from woodox.runtime.result import Usage, Verdict


@dataclass(frozen=True)
class Attempt:
    text: str
    """As the model wrote it."""
    verdict: Verdict
    status: Fate
    answer: str
    """Its IRI."""
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Guarded:
    session: str
    question: str
    attempts: list[Attempt]

    @property
    def output(self) -> str:
        from woodox.validator.verdict import WITHHELD  # It brings the whole validator.

        return WITHHELD if self.status == "blocked" else self.attempts[-1].text

    @property
    def verdict(self) -> Verdict:
        return self.attempts[-1].verdict

    @property
    def status(self) -> Fate:
        return self.attempts[-1].status

    @property
    def raw_output(self) -> str | None:
        return None if self.verdict.decision == "PASS" else self.attempts[-1].text

    @property
    def usage(self) -> Usage:
        asked = sum(attempt.input_tokens for attempt in self.attempts)
        said = sum(attempt.output_tokens for attempt in self.attempts)
        return Usage(len(self.attempts), 0, asked, said)
