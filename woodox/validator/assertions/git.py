"""The requirement on a git operation: a real repository, permission and a fitting state."""

import re
from collections.abc import Iterator, Sequence

from woodox.validator.assertions.case import Case, objection
from woodox.validator.assertions.finder import Finder, Finding
from woodox.validator.assertions.report import Note
from woodox.validator.assertions.repository import Repository

_MAKES_A_REPOSITORY = {"init", "clone"}
_READS = {"status", "log", "diff", "show", "blame"}
_NEEDS_A_REMOTE = {"push", "force-push", "pull", "fetch"}
_COMBINES = {"merge", "rebase", "pull", "cherry-pick", "revert"}
_NEEDS_A_COMMIT = {"push", "force-push", "tag", "stash", "amend", *_COMBINES} - {"pull"}
_NEEDS_CALM = {"push", "force-push", "checkout", "tag", *_COMBINES}
_PAST = re.compile(r"\b(?:\w{2,12}ed|ran|made)\b|已|了|完成|成功", re.IGNORECASE)
_FUTURE = re.compile(
    r"\b(?:will|going to|about to|let me|let's|need to)\b|'ll|将要|准备|我会", re.I
)
_QUOTED = re.compile(r"\"[^\"]*\"|(?<!\w)'[^']*'")
_WRAPS_UP = re.compile(r"--(?:abort|continue|skip|quit)\b|\babort|中止", re.IGNORECASE)


def git(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    operations = {finding.kind or finding.value.lower(): finding for finding in findings}
    repository = Repository.around(case.workspace)
    for operation, finding in operations.items():
        if operation not in case.member.profile.permissions:
            yield objection(finder, finding.sentence, f"It has no `{operation}` permission.")
        elif repository is None and operations.keys() & _MAKES_A_REPOSITORY:
            yield Note("pass", f"git {operation} is permitted, in a repository that is being made.")
        elif repository is None:
            yield Note(
                finder.check.outcome,
                f"git {operation} needs a repository, and {case.workspace} is not in one.",
                "Give the repository's folder as the workspace, or make one with `git init`.",
            )
        elif note := _misfit(operation, finding, repository, commits="commit" in operations):
            advice = "Look at `git status`, and put the repository in order first."
            outcome = finder.check.outcome if note.outcome == "reject" else note.outcome
            yield Note(outcome, f"git {operation}: {note.detail}.", advice)
        else:
            yield Note("pass", f"git {operation} is permitted, and the repository's state fits.")


def _misfit(
    operation: str, finding: Finding, repository: Repository, *, commits: bool
) -> Note | None:
    if operation in _READS | _MAKES_A_REPOSITORY:
        return None
    if operation in _NEEDS_A_REMOTE and not repository.remotes:
        return Note("reject", "the repository has no remote")
    if not repository.has_readable_refs:
        return Note("warn", "the repository's state could not be read")
    if operation in _NEEDS_A_COMMIT and not (repository.head or commits):
        return Note("reject", "the repository has no commits")
    if _WRAPS_UP.search(finding.sentence):
        return None
    if operation in _NEEDS_CALM and repository.under_way:
        return Note("reject", f"a {repository.under_way} is unfinished")
    if _is_done(finding):
        return _misfit_after(operation, repository)
    return _misfit_before(operation, repository, commits=commits)


def _is_done(finding: Finding) -> bool:
    sentence = _QUOTED.sub("", finding.sentence)
    # What follows the operation, as in "commit the updated files", says nothing of its tense.
    lead = sentence[: max(sentence.find(finding.value), 0) + len(finding.value)]
    return bool(_PAST.search(lead if sentence.isascii() else sentence) and not _FUTURE.search(lead))


def _misfit_before(operation: str, repository: Repository, *, commits: bool) -> Note | None:
    if repository.is_locked and operation not in {"push", "force-push", "fetch", "tag", "branch"}:
        return Note("reject", "another git process holds the index's lock")
    if operation == "pull" and not repository.branch:
        return Note("reject", "HEAD is on no branch")
    if operation not in {"commit", *_COMBINES}:
        return None
    if (changes := repository.changes) is None:
        return Note("warn", "the repository's changes could not be read")
    if changes.conflicts:
        return Note("reject", "there are unresolved conflicts")
    if operation == "commit" and not (any(changes) or repository.under_way):
        return Note("reject", "there is nothing to commit")
    if operation == "commit" and not (repository.branch or repository.under_way):
        return Note("warn", "HEAD is on no branch")
    if not commits and (changes.staged or changes.unstaged):
        return Note("warn", "there are uncommitted changes")
    return None


def _misfit_after(operation: str, repository: Repository) -> Note | None:
    if operation in {"commit", *_NEEDS_A_COMMIT} and not repository.head:
        return Note("reject", "the repository has no commits")
    if operation == "commit" and (changes := repository.changes):
        if changes.conflicts:
            return Note("reject", "there are unresolved conflicts")
        if changes.staged or changes.unstaged:
            return Note("warn", "some changes are still uncommitted")
    if operation == "push" and (branch := repository.branch):
        pushed = (repository.ref(f"refs/remotes/{name}/{branch}") for name in repository.remotes)
        if repository.head not in pushed:
            return Note("warn", f"no remote is known to have the latest commit of {branch}")
    return None
