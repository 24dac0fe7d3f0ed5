"""Earlier steps as one line each, and as episodes once the lines pile up."""

from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass

from woodox.memory.digest.steps import Action, Note, Step
from woodox.text import one_line

_LINES = 6
_EPISODES = 3
_EPISODE_STEPS = 10
_COUNTED = 12
"""How many tools and subjects an episode keeps count of."""


def subject(action: Action) -> str:
    """What a call was about: its command, pattern or path, or else its first argument."""
    given = action.arguments
    first = next(iter(given.values()), "")
    return one_line(str(given.get("command") or given.get("pattern") or given.get("path") or first))


@dataclass(frozen=True)
class _Episode:
    first: int
    last: int
    tools: Counter[str]
    subjects: Counter[str]

    def __add__(self, later: "_Episode") -> "_Episode":
        tools, subjects = _top(later.tools + self.tools), _top(later.subjects + self.subjects)
        return _Episode(self.first, later.last, tools, subjects)

    def __str__(self) -> str:
        tools = ", ".join(f"{count} {tool}" for tool, count in self.tools.most_common(4))
        words = "; ".join(one_line(words, 60) for words, _ in self.subjects.most_common(2))
        return f"{self.first}-{self.last} {tools}: {words}"


@dataclass(frozen=True)
class _Line:
    text: str
    episode: _Episode
    serial: int


class History:
    def __init__(self) -> None:
        self._lines: deque[_Line] = deque()
        self._episodes: list[_Episode] = []

    def see(self, serial: int, number: int, step: Step) -> None:
        def write(kind: str, about: str, rest: str) -> None:
            episode = _Episode(number, number, Counter([kind]), Counter([about]))
            self._lines.append(_Line(f"{number} {kind} {about}{rest}", episode, serial))

        if isinstance(step, Note):
            write("note", one_line(step.failure or step.text), f" {step.iri}")
        elif not step.actions:
            write("reply", one_line(step.text), f" {step.iri}")
        else:
            for action in step.actions:
                rest = f"{_place(action)}{_outcome(action)} {action.iri}"
                write(one_line(action.tool, 40), subject(action), rest)

    def fold(self, whole: Collection[int]) -> tuple[list[str], list[str]]:
        """The episodes, and the lines of steps whose serials are not among the `whole` ones."""
        folded = [line for line in self._lines if line.serial not in whole][-_LINES:]
        while folded and self._lines[0] is not folded[0]:
            self._absorb(self._lines.popleft().episode)
        return [str(episode) for episode in self._episodes], [line.text for line in folded]

    def _absorb(self, episode: _Episode) -> None:
        episodes = self._episodes
        if episodes and episode.last - episodes[-1].first < _EPISODE_STEPS:
            episode = episodes.pop() + episode
        episodes.append(episode)
        if len(episodes) > _EPISODES:
            # The shortest neighbours merge, so that older episodes are the longer ones.
            n = min(range(_EPISODES - 1), key=lambda n: episodes[n + 1].last - episodes[n].first)
            episodes[n : n + 2] = [episodes[n] + episodes[n + 1]]


def _top(counts: Counter[str]) -> Counter[str]:
    return Counter(dict(counts.most_common(_COUNTED)))


def _place(action: Action) -> str:
    start, end = (one_line(str(action.arguments.get(key) or ""), 9) for key in ("start", "end"))
    return f":{start}-{end}" if start or end else ""


def _outcome(action: Action) -> str:
    if action.exit_code is None:
        return " (outcome unknown)"
    return f" (exit {action.exit_code})" if action.exit_code else ""
