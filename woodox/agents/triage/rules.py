"""A goal's kind and level without a language model: by a cue, or else by its wording."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from woodox.agents.triage import knowledge, openness, parts, scale, urgency
from woodox.agents.triage.kinds import SMALL_TALK
from woodox.agents.triage.openings import opening_kind
from woodox.agents.triage.wording import Wording
from woodox.agents.triage.words import Words, sentences
from woodox.ontology.nodes import GoalKind, Level

# In bytes, so that a Chinese character weighs about as much as the letters that it stands for.
_ONE_LINE = 160
_FEW_WORDS = 4
# Size comes before haste, as a tight budget would starve a large job.
_JOBS: tuple[tuple[Level, Callable[[str], str | None]], ...] = (
    ("L4", openness.several_tries),
    ("L5", scale.projects),
    ("L6", urgency.emergency),
    ("L3", parts.separable_parts),
    ("L4", openness.search_for_the_best),
)
# What looks like these levels, and is not.
_VETOES: dict[Level, Callable[[str], bool]] = {
    "L3": parts.is_one_job,
    "L4": openness.is_prescribed,
    "L5": scale.is_a_piece,
    "L6": urgency.is_no_emergency,
}
# How likely a reading must be, where a wrong one costs tools, money, time or strength of proof.
_LEAST_FOR_LEVEL: dict[Level, float] = {"L0": 0.6, "L3": 0.5, "L4": 0.55, "L5": 0.5, "L6": 0.55}
_LEAST_FOR_KIND = {"question": 0.6, "other": 0.5}
_LEAST_AGAINST_A_VERB = 0.7
_LEAST_AGAINST_A_CUE = 0.85
_WORTH_ASKING = 0.3


class Ruling(NamedTuple):
    level: Level
    cue: str
    by: str = "rule"
    is_sure: bool = True
    """If not, a capable model would read the goal better."""


def likely_kind(words: Words, wording: Wording, by_rule: GoalKind | None) -> GoalKind:
    if _is_terse(words):
        # A feature needs the strictest proof, so a wrong default completes nothing falsely.
        return by_rule or "feature"
    chances = wording.kinds
    allowed = (k for k in chances if k == by_rule or chances[k] >= _LEAST_FOR_KIND.get(k, 0))
    kind = max(allowed, key=chances.__getitem__)
    if by_rule in (None, "question") or by_rule != opening_kind(words.request):
        return kind
    # Whoever opens with an order to change something wants more than an answer.
    return kind if kind != "question" and chances[kind] >= _LEAST_AGAINST_A_VERB else by_rule


def level_of(
    words: Words,
    wording: Wording,
    kind: GoalKind,
    files: Sequence[str],
    *,
    has_checks: bool,
    has_tools: bool,
) -> Ruling:
    request = words.request
    is_short = len(request.encode(errors="replace")) <= _ONE_LINE
    is_one_line = is_short and not words.is_pasted and "\n" not in request
    if kind == "question":
        ruling = _of_question(words, files, has_tools=has_checks or has_tools)
        if ruling.level != "L1" or _is_terse(words) or (has_checks and is_one_line):
            return ruling
        is_in_doubt = not ruling.is_sure or wording.levels["L0"] >= _LEAST_AGAINST_A_CUE
        needs_tools = has_checks or has_tools or knowledge.names_code(request)
        may_be_instant = is_one_line and is_in_doubt and not needs_tools
        likely = _likeliest(words, wording, ("L0", "L1", "L4") if may_be_instant else ("L1", "L4"))
        return ruling if likely.level == "L1" else likely
    for level, rule in _JOBS:
        if cue := rule(request):
            return Ruling(level, cue)
    if has_checks and is_one_line:
        return Ruling("L1", "one line, with a check")
    if _is_terse(words):
        needs_a_plan = opening_kind(request) in ("feature", "refactoring", "tests")
        return Ruling(
            "L2" if needs_a_plan else "L1", "a few words", "wording", _is_ordinary(wording)
        )
    return _likeliest(words, wording, ("L1", "L2", "L3", "L4", "L5", "L6"))


def _likeliest(words: Words, wording: Wording, levels: Sequence[Level]) -> Ruling:
    chances = wording.levels
    allowed = (
        level
        for level in levels
        if chances[level] >= _LEAST_FOR_LEVEL.get(level, 0)
        and not (level in _VETOES and _VETOES[level](words.request))
    )
    level = max(allowed, key=chances.__getitem__)
    return Ruling(level, wording.reason(level), "wording", _is_ordinary(wording))


def _is_ordinary(wording: Wording) -> bool:
    return all(wording.levels[level] < _WORTH_ASKING for level in _LEAST_FOR_LEVEL)


def _of_question(words: Words, files: Sequence[str], *, has_tools: bool) -> Ruling:
    request = words.request
    here = knowledge.workspace_cue(request, files)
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
    if cue := knowledge.general_knowledge(request):
        return Ruling("L0", f"general knowledge, by {cue}")
    if knowledge.names_code(request):
        return Ruling("L1", "a question that names code")
    if not files:
        return Ruling("L0", "a question in an empty workspace")
    return Ruling("L1", "a question that may need the files", "wording", is_sure=False)


def _is_terse(words: Words) -> bool:
    """Too short for the weights to have anything to go on."""
    return not words.is_pasted and len(re.findall(r"[!-~]+|\w", words.request)) <= _FEW_WORDS
