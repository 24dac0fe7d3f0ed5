"""A trace as the views read it: who spoke at each step, and what that step did."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from woodox.text import clip
from woodox.traces.deeds import Deed, deed_of
from woodox.traces.recorded import OWN_FORMAT
from woodox.traces.trace import Step, Trace
from woodox.validator.facts.words import terms

Voice = Literal["brief", "user", "agent", "world"]
"""A `brief` is a task or a note that an agent was handed. The `world` is a terminal, or Check."""

_OTHER_ROLES = ("supervisor", "plan", "check", "act")
_LONGEST_TEXT = 12_000
_CODE = re.compile(r"```(?:python|py|sh|bash|shell)\s*\n.*?```", re.DOTALL)
_SHOWS_A_PAGE = re.compile(r"screenshot|[Vv]iewport")


@dataclass(eq=False)
class Turn:
    number: int
    """Its place in `Run.turns`. People are shown `step.index`."""
    step: Step
    agent: str
    voice: Voice
    deeds: list[Deed] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return clip(self.step.text, _LONGEST_TEXT)

    @cached_property
    def prose(self) -> str:
        return _CODE.sub("", self.text)

    @property
    def has_code(self) -> bool:
        return len(self.prose) < len(self.text)

    @cached_property
    def shows_a_page(self) -> bool:
        """A browsing agent's message is what it saw, and so is evidence rather than a claim."""
        return bool(_SHOWS_A_PAGE.search(self.text)) and "://" in self.text


@dataclass
class Run:
    trace: Trace
    turns: list[Turn]
    is_talk: bool
    """Several agents work by writing to each other, and none calls a tool."""

    @cached_property
    def deeds(self) -> list[tuple[Turn, Deed]]:
        return [(turn, deed) for turn in self.turns for deed in turn.deeds]

    @cached_property
    def spoken(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.voice == "agent" and self.is_doers(turn)]

    def is_doers(self, turn: Turn) -> bool:
        """In a run of ours, the other roles frame and judge the work, and do none of it."""
        return self.trace.format != OWN_FORMAT or turn.agent.partition(":")[0] not in _OTHER_ROLES

    @cached_property
    def goal_terms(self) -> set[str]:
        asked = (turn.text for turn in self.turns if turn.voice == "user")
        return {term for text in (self.trace.goal, *asked) for term in terms(text[:_LONGEST_TEXT])}


def run_of(trace: Trace) -> Run:
    replies = [step for step in trace.steps if step.role == "model"]
    has_team = trace.format == "multi-agent" or len({step.agent for step in replies}) > 1
    is_talk = has_team and trace.format != OWN_FORMAT and not any(step.actions for step in replies)
    run = Run(trace, [], is_talk)
    scripts: dict[str, str] = {}
    coder = None
    for number, step in enumerate(trace.steps):
        unnamed = step.role if step.role in ("user", "system") else trace.agent or "assistant"
        run.turns.append(turn := Turn(number, step, step.agent or unnamed, _voice(step)))
        if is_talk and turn.voice == "agent" and "```" in step.text:
            coder = turn
        # What a terminal ran is the deed of whoever wrote the code.
        doer = coder if coder and turn.voice == "world" else turn
        doer.deeds += [deed_of(step, action, scripts) for action in step.actions]
    if is_talk and run.spoken and _hands_over_the_task(run, run.spoken[0]):
        run.spoken.pop(0).voice = "brief"
    return run


def _voice(step: Step) -> Voice:
    voices: dict[str, Voice] = {"model": "agent", "user": "user", "system": "brief"}
    return voices.get(step.role, "world")


def _hands_over_the_task(run: Run, first: Turn) -> bool:
    """Where no person opens the talk, the task comes under the name of its first member."""
    is_asked = any(turn.voice == "user" for turn in run.turns[: first.number])
    return not is_asked and bool(re.search(r"(?i)\b(?:task|question|problem)\b", first.text[:200]))
