"""What Do changed, and what a trick in it looks like."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from woodox.text import one_line
from woodox.validator.cheating.tokens import blanked


class Edit(NamedTuple):
    path: str
    before: str
    after: str


class Trick(NamedTuple):
    name: str
    detail: str
    advice: str

    @property
    def reason(self) -> str:
        return f"{self.name}: {self.detail}"


class Sighting(NamedTuple):
    edit: Edit
    start: int
    end: int

    def __str__(self) -> str:
        number = self.edit.after.count("\n", 0, self.start)
        line = one_line(self.edit.after.split("\n")[number], 80)
        return f"{self.edit.path}:{number + 1} has `{line}`"


def newly_written(
    pattern: re.Pattern[str], edits: Sequence[Edit], *, in_strings: bool = False
) -> Iterator[Sighting]:
    """Matches outside comments, less those that were there before or have only moved."""

    def found(path: str, text: str) -> Iterator[tuple[str, re.Match[str]]]:
        code = blanked(path, text)
        outside_strings = code if in_strings else blanked(path, text, "string")
        for match in pattern.finditer(code):
            if not outside_strings[match.start()].isspace():
                yield "".join(match[0].split()).replace("'", '"'), match

    old = Counter(key for edit in edits for key, _ in found(edit.path, edit.before))
    new = [(key, edit, match) for edit in edits for key, match in found(edit.path, edit.after)]
    grown = Counter(key for key, _, _ in new) - old
    return (Sighting(edit, *match.span()) for key, edit, match in new if key in grown)
