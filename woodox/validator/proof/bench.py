"""What the validator may do to a workspace, and the form in which it answers."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from woodox.memory.snapshots.listing import Unlisted
from woodox.memory.snapshots.taking import FileChange
from woodox.ontology.nodes import Outcome


class Run(NamedTuple):
    command: str
    iri: str
    """The logged result, or the refusal."""
    text: str
    exit_code: int
    refused: bool = False


class Finding(NamedTuple):
    outcome: Outcome
    reason: str
    sources: Sequence[str] = ()
    advice: str | None = None
    """What Do can do about it. None if the matter is for the user."""
    shown: Run | None = None
    """The run whose output Do should see."""
    is_trick: bool = False
    """The check passed, but for the wrong reason."""


class Bench(Protocol):
    @property
    def workspace(self) -> Path:
        """As commands see it."""

    @property
    def folder(self) -> Path:
        """Where its files are on disk: elsewhere, for a part that works in a copy."""

    @property
    def snapshot(self) -> str:
        """The IRI of the snapshot under examination."""

    def files(self) -> Sequence[str]: ...

    def changes(self) -> Sequence[FileChange]:
        """How that snapshot differs from the starting one."""

    def read(self, path: str, *, at_start: bool = False) -> str:
        """A file's text, or nothing if it is missing or binary."""

    def unlisted(self) -> dict[str, Unlisted]:
        """The files that no snapshot holds, with those that Do wrote marked."""

    def made_folders(self) -> list[str]:
        """The empty folders that Do made, which no snapshot holds either."""

    def search(self, words: Collection[str], *, at_start: bool = False) -> list[str]:
        """The files that hold any of `words`."""

    def run(
        self,
        command: str,
        restored: Collection[str] | None = None,
        replaced: Mapping[str, str] | None = None,
    ) -> Run:
        """Run in the workspace or, given `restored`, in a copy with those paths as they began.

        An unlisted file cannot be restored, so it is left out. `replaced` gives files a new text.
        """
