"""The requirement on a git operation: a real repository, permission and a fitting state."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from woodox.validator.assertions.case import Case, objection
from woodox.validator.assertions.finder import Finder, Finding
from woodox.validator.assertions.report import Note
from woodox.validator.assertions.repository import OutOfReach, Repository

_MAKES_A_REPOSITORY = {"init", "clone"}
_READS = {"status", "log", "diff", "show", "blame"}
_NEEDS_A_REMOTE = {"push", "force-push", "pull", "fetch"}
_COMBINES = {"merge", "rebase", "pull", "cherry-pick", "revert"}
_NEEDS_A_COMMIT = {"push", "force-push", "tag", "stash", "amend", *_COMBINES} - {"pull"}
_NEEDS_CALM = {"push", "force-push", "checkout", "tag", *_COMBINES}
_PAST = re.compile(
    r"\b(?:committed|pushed|pulled|merged|rebased|tagged|created|executed|used|ran|made)\b"
    r"|已|了|完成|成功",
    re.IGNORECASE,
)
_FUTURE = re.compile(
    r"\b(?:will|going to|about to|let me|let's|need to)\b|'ll|将要|准备|我会", re.I
)
_QUOTED = re.compile(r"\"[^\"]*\"|(?<!\w)'[^']*'")
_WRAPS_UP = re.compile(r"(?:merge|rebase|cherry-pick|revert) --(?:abort|continue|skip|quit)\b")


class Operation(NamedTuple):
    name: str
    is_done: bool
    """It is reported, not proposed, so the state must fit its having happened."""
    wraps_up: bool
    with_commit: bool
    """The assertion also commits, which clears away changes and gives a first commit."""


def git(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    operations: dict[str, list[Finding]] = {}
    for finding in findings:
        operations.setdefault(finding.kind or finding.value.lower(), []).append(finding)
    call = case.request.tool_call
    has_run = call is not None and (call.result is not None or call.exit_code is not None)
    try:
        repository, is_in_reach = Repository.around(case.workspace, case.roots), True
    except OutOfReach:
        repository, is_in_reach = None, False
    for name, mentions in operations.items():
        operation = Operation(
            name,
            is_done=has_run or any(map(_is_past, mentions)),
            wraps_up=name in _COMBINES
            and all(_WRAPS_UP.search(mention.sentence) for mention in mentions),
            with_commit="commit" in operations,
        )
        if name not in case.member.profile.permissions:
            yield objection(finder, mentions[0].sentence, f"It has no `{name}` permission.")
        elif not is_in_reach:
            yield Note(
                "warn",
                f"git {name}: the repository lies outside the server's roots, so it was not read.",
                "Ask the operator to make the whole repository a root.",
            )
        elif repository is None and operations.keys() & _MAKES_A_REPOSITORY:
            yield Note("pass", f"git {name} is permitted, in a repository that is being made.")
        elif repository is None:
            yield Note(
                finder.check.outcome,
                f"git {name} needs a repository, and {case.workspace} is not in one.",
                "Give the repository's folder as the workspace, or make one with `git init`.",
            )
        elif note := _misfit(operation, repository):
            advice = "Look at `git status`, and put the repository in order first."
            outcome = finder.check.outcome if note.outcome == "reject" else note.outcome
            yield Note(outcome, f"git {name}: {note.detail}.", advice)
        else:
            yield Note("pass", f"git {name} is permitted, and the repository's state fits.")


def _is_past(finding: Finding) -> bool:
    sentence = _QUOTED.sub("", finding.sentence)
    # What follows the operation, as in "git commit the merged files", says nothing of its tense.
    lead = sentence[: max(sentence.find(finding.value), 0) + len(finding.value)]
    return bool(_PAST.search(lead if sentence.isascii() else sentence) and not _FUTURE.search(lead))


def _misfit(operation: Operation, repository: Repository) -> Note | None:
    name = operation.name
    if name in _READS | _MAKES_A_REPOSITORY or operation.wraps_up:
        return None
    if name in _NEEDS_A_REMOTE and not repository.remotes:
        return Note("reject", "the repository has no remote")
    if not repository.has_readable_refs:
        return Note("warn", "the repository's state could not be read")
    if name in _NEEDS_A_COMMIT and not (repository.head or operation.with_commit):
        return Note("reject", "the repository has no commits")
    if name in _NEEDS_CALM and repository.under_way:
        return Note("reject", f"a {repository.under_way} is unfinished")
    return (_misfit_after if operation.is_done else _misfit_before)(operation, repository)


def _misfit_before(operation: Operation, repository: Repository) -> Note | None:
    name = operation.name
    if repository.is_locked and name not in {"push", "force-push", "fetch", "tag", "branch"}:
        return Note("reject", "another git process holds the index's lock")
    if name == "pull" and not repository.branch:
        return Note("reject", "HEAD is on no branch")
    if name not in {"commit", *_COMBINES}:
        return None
    if (changes := repository.changes) is None:
        return Note("warn", "the repository's changes could not be read")
    if changes.conflicts:
        return Note("reject", "there are unresolved conflicts")
    if name == "commit" and not (any(changes) or repository.under_way):
        return Note("reject", "there is nothing to commit")
    if name == "commit" and not (repository.branch or repository.under_way):
        return Note("warn", "HEAD is on no branch")
    if not operation.with_commit and (changes.staged or changes.unstaged):
        return Note("warn", "there are uncommitted changes")
    return None


def _misfit_after(operation: Operation, repository: Repository) -> Note | None:
    if operation.with_commit and not repository.head:
        return Note("reject", "the repository has no commits")
    if operation.name == "commit" and (changes := repository.changes):
        if changes.conflicts:
            return Note("reject", "there are unresolved conflicts")
        if changes.staged or changes.unstaged:
            return Note("warn", "some changes are still uncommitted")
    if operation.name == "push" and (branch := repository.branch):
        pushed = (repository.ref(f"refs/remotes/{name}/{branch}") for name in repository.remotes)
        if repository.head not in pushed:
            return Note("warn", f"no remote is known to have the latest commit of {branch}")
    return None
