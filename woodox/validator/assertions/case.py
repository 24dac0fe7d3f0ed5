"""Everything that a check may consult about one assertion."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from woodox.text import one_line
from woodox.validator.assertions.finder import Finder
from woodox.validator.assertions.history import History
from woodox.validator.assertions.members import Member, Members
from woodox.validator.assertions.report import Note
from woodox.validator.assertions.request import Request


@dataclass(frozen=True)
class Case:
    request: Request
    member: Member
    members: Members
    history: History
    workspace: Path
    roots: Sequence[Path] = ()
    """If there are any, no repository outside them is read."""


def objection(finder: Finder, about: str, more: str = "") -> Note:
    """The check's own words, with what set it off."""
    check = finder.check
    detail = f"{check.reason.rstrip('.')}: “{one_line(about, 80)}”. {more}".rstrip()
    return Note(check.outcome, detail, check.recommendation)
