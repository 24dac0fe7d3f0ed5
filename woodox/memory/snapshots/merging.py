"""A three-way merge of one file's bytes.

Git finds the differences. Its own merge would refuse UTF-16, and edits on neighbouring lines.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from woodox.encoding import detect_encoding
from woodox.memory.snapshots.git import Git
from woodox.memory.snapshots.objects import Objects

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_MARKED = b"<<<<<<< %s\n%s=======\n%s>>>>>>> %s\n"


class Clash(Exception):
    """Both sides changed the same thing."""

    def __init__(self, reason: str, lines: tuple[tuple[int, int], ...] = ()) -> None:
        super().__init__(reason)
        self.lines = lines
        """The first and last of each run of lines, as our side numbers them."""


class _Edit(NamedTuple):
    """Puts `text` in place of the base's lines from `start` up to `end`."""

    start: int
    end: int
    text: bytes

    def meets(self, other: "_Edit") -> bool:
        overlaps = self.start < other.end and other.start < self.end
        return self != other and (overlaps or self[:2] == other[:2])


def merge(git: Git, objects: Objects, base: str, ours: str, theirs: str) -> str:
    """The blob that has the changes of both `ours` and `theirs`."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if base == ours else ours
    texts = {blob: objects.read(blob) for blob in (base, ours, theirs)}
    if any(text and detect_encoding(text) is None for text in texts.values()):
        raise Clash("it is not text, and both changed it")
    our_edits, their_edits = (_edits(git, base, side, texts[side]) for side in (ours, theirs))
    clashing = {edit for edit in our_edits if any(map(edit.meets, their_edits))}
    edits = sorted({*our_edits, *their_edits})
    for first, second in pairwise(edits):
        # Lines added after a last line that has lost its line break would run into it.
        if first.text and not first.text.endswith(b"\n") and second.text:
            clashing |= our_edits.keys() & {first, second}
    if clashing:
        raise Clash("both changed these lines", tuple(sorted(our_edits[edit] for edit in clashing)))
    lines = _LINE.findall(texts[base])
    for start, end, text in reversed(edits):
        lines[start:end] = [text]
    return objects.add("blob", b"".join(lines))


def with_markers(
    git: Git, objects: Objects, blobs: tuple[str, str, str], names: tuple[str, str]
) -> bytes:
    """Base, ours and theirs merged, with both sides between markers where they clash."""
    lines = _LINE.findall(objects.read(blobs[0]))
    ours, theirs = (set(_edits(git, blobs[0], blob, objects.read(blob))) for blob in blobs[1:])
    groups: list[list[_Edit]] = []
    for edit in sorted(ours | theirs):
        if groups and edit.start <= max(other.end for other in groups[-1]):
            groups[-1].append(edit)
        else:
            groups.append([edit])
    for group in reversed(groups):
        start, end = group[0].start, max(edit.end for edit in group)
        own, other = (_edited(lines, start, end, side & {*group}) for side in (ours, theirs))
        if ours >= {*group} or theirs >= {*group}:
            lines[start:end] = [own if ours >= {*group} else other]
        else:
            first, last = (name.encode() for name in names)
            lines[start:end] = [_MARKED % (first, _ended(own), _ended(other), last)]
    return b"".join(lines)


def _edited(lines: list[bytes], start: int, end: int, edits: set[_Edit]) -> bytes:
    part = lines[start:end]
    for edit in sorted(edits, reverse=True):
        part[edit.start - start : edit.end - start] = [edit.text]
    return b"".join(part)


def _ended(text: bytes) -> bytes:
    return text + b"\n" if text and not text.endswith(b"\n") else text


def _edits(git: Git, base: str, side: str, text: bytes) -> dict[_Edit, tuple[int, int]]:
    """Each edit from `base` to `side`, with its first and last line in `side`."""
    lines, edits = _LINE.findall(text), {}
    for hunk in _HUNK.findall(git.run("diff", "--text", "--patience", "-U0", base, side)):
        old, removed, new, added = (int(number or 1) for number in hunk)
        # An empty range is numbered by the line before it.
        start, first = old - bool(removed), new - bool(added)
        edit = _Edit(start, start + removed, b"".join(lines[first : first + added]))
        edits[edit] = first + 1, first + max(added, 1)
    return edits
