"""What really happened in a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from woodox.ontology.nodes import ClaimVerdict
from woodox.validator.proof.bench import Bench, Run


class Settled(NamedTuple):
    verdict: ClaimVerdict
    reason: str
    evidence: tuple[str, ...]


def supported(reason: str, *evidence: str) -> Settled:
    return Settled("supported", reason, evidence)


def contradicted(reason: str, *evidence: str) -> Settled:
    return Settled("contradicted", reason, evidence)


@dataclass(frozen=True)
class Record:
    bench: Bench
    goal: str
    began: datetime
    done: Sequence[Run]
    """Do's commands, oldest first."""
    checked: Sequence[Run]
    """Check's commands on the workspace as it is now."""
    written: Mapping[str, str]
    """Each path that a file tool wrote, with the call."""
    versions: Mapping[str, str]
    """Each changed path, with its latest file version."""
    criteria: Sequence[ClaimVerdict]
    proof: tuple[str, ...]
    """The evidence for those criteria."""

    @property
    def is_proven(self) -> bool:
        return bool(self.criteria) and set(self.criteria) == {"supported"}

    def version_of(self, path: str) -> str:
        return self.versions.get(path, self.bench.snapshot)
