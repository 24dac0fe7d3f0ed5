"""What the checks on an answer take and give."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from woodox.ontology.nodes import ClaimVerdict

Span = tuple[int, int]


class Source(NamedTuple):
    """A text that claims can be checked against."""

    iri: str
    text: str


class Statement(NamedTuple):
    """A checkable claim. `span` is where the answer holds it, counted in characters."""

    text: str
    span: Span


class Judged(NamedTuple):
    text: str
    span: Span
    verdict: ClaimVerdict
    reason: str
    evidence: tuple[str, ...] = ()


class Entailment(NamedTuple):
    """Probabilities that sum to 1."""

    entailed: float
    neutral: float
    contradicted: float


class Entailer(Protocol):
    def entail(self, pairs: Sequence[tuple[str, str]]) -> Sequence[tuple[float, float, float]]:
        """For each premise and hypothesis, the three values of an `Entailment`."""
