"""The four stages: pre-check, tool call, boundary and fact."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from woodox.memory.log import Log
from woodox.text import listed
from woodox.validator.assertions.case import Case
from woodox.validator.assertions.finder import Finder
from woodox.validator.assertions.history import History
from woodox.validator.assertions.members import Members
from woodox.validator.assertions.passage import Passage
from woodox.validator.assertions.report import (
    STAGES,
    Judgement,
    Note,
    Report,
    Stage,
    StageName,
    worst,
)
from woodox.validator.assertions.request import Mask, Request
from woodox.validator.assertions.requirements import REQUIREMENTS

_MOST_DETAILS = 5


def check_assertion(
    request: Request,
    members: Members,
    log: Log,
    workspace: Path,
    mask: Mask,
    roots: Sequence[Path] = (),
) -> Report:
    """Judge an assertion, and log it. Secrets go first, as a reason may quote half of one."""
    history, request = History(log), request.masked(mask)
    return history.record(request, judge(request, members, history, workspace, roots))


def judge(
    request: Request,
    members: Members,
    history: History,
    workspace: Path,
    roots: Sequence[Path] = (),
) -> Judgement:
    """Only a failed pre-check stops the later stages, so that a member learns all at once."""
    case = Case(request, members[request.member_id], members, history, workspace, roots)
    called = "\n".join(request.tool_call.lines()) if request.tool_call else ""
    notes: dict[StageName, list[Note]] = {"pre-check": [_pre_check(case, called)]}
    if notes["pre-check"][0].outcome != "reject":
        notes |= {"tool call": [_tool_call(case)], "boundary": [], "fact": []}
        content = Passage(request.content)
        with_call = Passage(f"{request.content}\n\n{called}") if called else content
        for finder in case.member.finders:
            if request.assertion_type in finder.check.types:
                passage = with_call if finder.check.reads_tool_call else content
                notes[finder.check.stage] += _run(finder, passage, case)
    return _summed_up(notes)


def _pre_check(case: Case, called: str) -> Note:
    request, profile = case.request, case.member.profile
    if not request.content.strip():
        return Note("reject", "The content is empty.", "Say what is being asserted.")
    if max(len(request.content), len(called)) > profile.max_length:
        detail = f"The content or its tool call is over {profile.max_length:,} characters."
        return Note("reject", detail, "Split it, or raise the member's `max_length`.")
    if request.assertion_type not in profile.types:
        detail = f"{request.member_id} makes no assertions of type {request.assertion_type}."
        return Note("reject", detail, "Leave it to a member that does.")
    return Note("pass", f"{request.member_id} may assert this {request.assertion_type}.")


def _tool_call(case: Case) -> Note:
    call, tools = case.request.tool_call, case.member.profile.tools
    if call is None:
        return Note("pass", "No tool was called.")
    if tools and call.name not in tools:
        return Note("reject", f"It may not use the tool {call.name}.", f"Use {listed(tools)}.")
    if call.failed:
        return Note("warn", f"The call of {call.name} failed.", "Say so, or call it again.")
    return Note("pass", f"{call.name} was called.")


def _run(finder: Finder, passage: Passage, case: Case) -> Iterator[Note]:
    try:
        findings = list(dict.fromkeys(finder.find(passage)))
        # Keeping to a subject is the one requirement that silence can break.
        if findings or finder.check.requires == "domain":
            yield from REQUIREMENTS[finder.check.requires](case, finder, findings)
    except TimeoutError:
        detail = f"The check {finder.name} timed out, so the assertion could not be cleared."
        yield Note(finder.check.outcome, detail, "Shorten it, or simplify the check's patterns.")


def _summed_up(notes: Mapping[StageName, list[Note]]) -> Judgement:
    everything = [note for stage in notes.values() for note in stage]
    outcome = worst(note.outcome for note in everything)
    reason = "It passed all four stages." if outcome == "pass" else _gravest(everything)
    advice = dict.fromkeys(note.recommendation for note in everything if note.recommendation)
    stages = tuple(_stage(name, notes.get(name)) for name in STAGES)
    return Judgement(outcome, reason, tuple(advice), stages)


def _stage(name: StageName, notes: Sequence[Note] | None) -> Stage:
    if notes is None:
        return Stage(name, "skipped", "The pre-check failed.")
    outcome = worst(note.outcome for note in notes)
    return Stage(name, outcome, _gravest(notes) or "No check objects.")


def _gravest(notes: Sequence[Note]) -> str:
    outcome = worst(note.outcome for note in notes)
    details = list(dict.fromkeys(note.detail for note in notes if note.outcome == outcome))
    more = f" And {len(details) - _MOST_DETAILS} more." if len(details) > _MOST_DETAILS else ""
    return " ".join(details[:_MOST_DETAILS]) + more
