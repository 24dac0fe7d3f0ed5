"""A hit as an agent reads it: where it is from, and the part of it that holds the match."""

import re
from collections.abc import Sequence

from woodox.memory.log import Log
from woodox.memory.search.index import Hit
from woodox.text import one_line

_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|s|e|y)$")


def describe(log: Log, task: str, hit: Hit, words: Sequence[str], width: int) -> str:
    passage = hit.passage
    start, end = _window(passage.text, words, width)
    breaks = passage.text.count("\n", 0, start)
    column = start - passage.text.rfind("\n", 0, start) - 1 + (0 if breaks else passage.column)
    place = f"{passage.node}#L{passage.line + breaks}{f'C{column}' if column else ''}"
    heading = f"Step {log.step_at(hit.task, hit.position)}"
    if hit.task != task:
        heading += f' of another task ("{one_line((log.node(hit.task) or {}).get("goal", ""))}")'
    cut = "…" if passage.text[end:].strip() else ""
    snippet = passage.text[start:end].rstrip()
    return f"{heading}, {passage.kind}: {place}\n{'…' if column else ''}{snippet}{cut}"


def _window(text: str, words: Sequence[str], width: int) -> tuple[int, int]:
    """The stretch that holds most of the words. One that is all over the text counts for less."""
    stems = (re.escape(_ENDING.sub("", word)) for word in words)
    places = [[found.start() for found in re.finditer(stem, text, re.I)] for stem in stems]

    def start_for(place: int) -> int:
        earliest = max(place - width // 3, 0)
        line = text.rfind("\n", 0, place) + 1
        return line if line >= earliest else earliest

    def worth(start: int) -> float:
        inside = range(start, start + width * 2 // 3)
        return sum(1 / len(each) for each in places if any(place in inside for place in each))

    if len(text) <= width:
        return 0, len(text)
    start = max(sorted({start_for(p) for each in places for p in each}), key=worth, default=0)
    return start, start + width
