"""The rules for a goal's level, in the order in which they are tried."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from woodox.agents.triage import openness, parts, scale, size, urgency
from woodox.agents.triage.kinds import SMALL_TALK
from woodox.agents.triage.openings import opening_kind
from woodox.agents.triage.words import Words, sentences
from woodox.ontology.nodes import GoalKind, Level

# In bytes, so that a Chinese character weighs about as much as the letters that it stands for.
_ONE_LINE = 160
_FEW_WORDS = 90
# Size comes before haste, as a tight budget would starve a large job.
_JOBS: tuple[tuple[Level, Callable[[str], str | None]], ...] = (
    ("L4", openness.several_tries),
    ("L5", scale.projects),
    ("L6", urgency.emergency),
    ("L3", parts.separable_parts),
    ("L4", openness.search_for_the_best),
)


class Ruling(NamedTuple):
    level: Level
    cue: str
    is_sure: bool = True
    """If not, the level is only a default, which is never L0 nor above L2."""


def level_of(
    words: Words, kind: GoalKind | None, files: Sequence[str], *, has_checks: bool, has_tools: bool
) -> Ruling:
    if kind == "question":
        return _of_question(words, files, has_tools=has_checks or has_tools)
    request = words.request
    for level, rule in _JOBS:
        if cue := rule(request):
            return Ruling(level, cue)
    ruling = _of_plain_job(words, kind, has_checks=has_checks)
    hints = urgency.may_be_urgent, openness.may_be_open, parts.may_have_parts, scale.may_be_large
    may_be_more = not (has_checks and ruling.level == "L1") and any(h(request) for h in hints)
    return ruling._replace(is_sure=False) if may_be_more or kind is None else ruling


def _of_question(words: Words, files: Sequence[str], *, has_tools: bool) -> Ruling:
    request = words.request
    here = size.workspace_cue(request, files)
    # "The best way to reverse a list" is common knowledge. The best way for us is not.
    is_ours = here or (len(sentences(request.replace("，", "。"))) > 1)
    best = openness.search_for_the_best(request) if is_ours else None
    if cue := openness.several_tries(request) or best:
        return Ruling("L4", cue)
    if here:
        return Ruling("L1", f"a question with {here}")
    if has_tools or words.is_pasted:
        return Ruling("L1", "a question that comes with a check, tools or pasted text")
    if SMALL_TALK.fullmatch(request):
        return Ruling("L0", "a greeting")
    if cue := size.general_knowledge(request):
        return Ruling("L0", f"general knowledge, by {cue}")
    if size.names_code(request):
        return Ruling("L1", "a question that names code")
    if not files:
        return Ruling("L0", "a question in an empty workspace")
    return Ruling("L1", "a question that may need the files", is_sure=False)


def _of_plain_job(words: Words, kind: GoalKind | None, *, has_checks: bool) -> Ruling:
    request = words.request
    length = len(request.encode(errors="replace"))
    if words.is_pasted or length > _ONE_LINE or "\n" in request:
        return Ruling("L2", "more than a line to go on")
    if has_checks:
        return Ruling("L1", "one line, with a check")
    if cue := size.involved_work(request):
        return Ruling("L2", cue)
    if (cue := size.slight_change(request)) and not parts.may_have_parts(request):
        return Ruling("L1", f"a small change, by {cue}")
    if kind in ("feature", "refactoring", "tests"):
        return Ruling("L2", f"one job of the kind '{kind}'")
    # A fault that is told as a story has yet to be found.
    most = _FEW_WORDS if opening_kind(request) else _FEW_WORDS // 2
    if kind == "other" or length <= most:
        return Ruling("L1", "a short request")
    return Ruling("L2", "more than a few words to go on")
