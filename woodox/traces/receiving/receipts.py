"""What a server tells a sender."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from woodox.memory.log import Log

Outcome = Literal["added", "updated", "unchanged"]


class Rejected(NamedTuple):
    spans: int
    why: str


@dataclass(frozen=True)
class Taken:
    task: str
    outcome: Outcome
    added: dict[str, int]
    """How many nodes of each class are new."""
    notes: list[str]


def wanted(log: Log, marks: Mapping[str, str]) -> list[str]:
    """The tasks that were not yet pushed with these marks."""
    held = {iri: node.get("@index") for iri, node in log.several(list(marks)).items()}
    return [iri for iri, mark in marks.items() if held.get(iri) != index_of(mark)]


def index_of(mark: str) -> str:
    """In place of an import's own `@index`, which makes no triple."""
    return f"pushed {mark}"
