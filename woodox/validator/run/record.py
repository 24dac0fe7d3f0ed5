"""What really happened in a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from woodox.ontology.nodes import ClaimVerdict
from woodox.validator.proof.bench import Bench, Run
from woodox.validator.run.trail import Trail

NO_EXIT_CODE = "[The agent did not say how this command exited.]"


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
    is_whole: bool = True
    """Whether `done` holds every command. An outside agent may not show its own."""
    tells_of_tidying: bool = False
    """Whether the answer says that something was removed or moved."""
    tells_of_failures: bool = False
    """Whether the answer owns that some tests fail."""
    trail: Trail | None = None
    """Given for a trace, whose `bench` knows only what the calls show, and runs nothing."""

    @property
    def is_proven(self) -> bool:
        return bool(self.criteria) and set(self.criteria) == {"supported"}

    @property
    def ended(self) -> list[Run]:
        """Those of Do's commands whose exit code is known."""
        return [run for run in self.done if not run.text.endswith(NO_EXIT_CODE)]

    def may_miss(self, name: str = "") -> bool:
        """Whether the bench may lack a change to that file, or to any."""
        return self.trail is not None and self.trail.may_have_changed(name)

    def version_of(self, path: str) -> str:
        return self.versions.get(path, self.bench.snapshot)
