"""Carrying over what a model cannot see: each line's own end, and the bytes behind stand-ins."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from woodox.text import inert, shared_length, with_lf

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_MOST_TO_ALIGN = 20_000


def usual_line_end(text: str) -> str | None:
    return next((end for end, _ in Counter(_LINE_END.findall(text)).most_common(1)), None)


def first_line_end(text: str) -> str | None:
    return found[0] if (found := _LINE_END.search(text)) else None


def merged(original: str, text: str, line_end: str | None) -> str:
    """`text`, which has LF line ends, spelled as in `original` wherever the two read the same.

    A changed line ends as the one that it replaces did, and an added one with `line_end`.
    """
    old, new = _LINE.findall(original), _LINE.findall(text)
    parts = []
    for same, old_span, new_span in _alignment([inert(with_lf(line)) for line in old], new):
        block = "".join(old[old_span])
        if same:
            parts.append(block)
            continue
        ends = _LINE_END.findall(block) or [line_end or "\n"]
        lines = _LINE.findall(_with_hidden_bytes(with_lf(block), "".join(new[new_span])))
        parts += [line.replace("\n", ends[min(n, len(ends) - 1)]) for n, line in enumerate(lines)]
    return joined(parts)


def joined(parts: Iterable[str]) -> str:
    """The parts end to end, except that a CR and an LF that meet stay two line ends."""
    whole: list[str] = []
    for part in filter(None, parts):
        fuses = whole and whole[-1][-1] == "\r" and part[0] == "\n"
        whole.append("\n" + part if fuses else part)
    return "".join(whole)


def _with_hidden_bytes(old: str, new: str) -> str:
    if (shown := inert(old)) == old:
        return new
    return "".join(old[a] if same else new[b] for same, a, b in _alignment(shown, new))


def _alignment(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Spans of each, and whether they are the same. Quick on a small change to a large text."""
    head = shared_length(old, new)
    tail = shared_length(old[head:][::-1], new[head:][::-1])
    old_stop, new_stop = len(old) - tail, len(new) - tail
    yield True, slice(head), slice(head)
    if max(old_stop, new_stop) - head < _MOST_TO_ALIGN:
        matcher = difflib.SequenceMatcher(None, old[head:old_stop], new[head:new_stop])
        for tag, a, b, c, d in matcher.get_opcodes():
            yield tag == "equal", slice(head + a, head + b), slice(head + c, head + d)
    else:
        yield False, slice(head, old_stop), slice(head, new_stop)
    yield True, slice(old_stop, None), slice(new_stop, None)
