"""The texts in a node that are worth finding again, cut into passages."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from woodox.memory.blackboard import read_whole
from woodox.memory.log import Log, Record
from woodox.ontology.terms import WX, Document, values
from woodox.text import inert

_SIZE = 600
_OVERLAP = 100
_TEXTS = {
    "wx:Task": {"goal": "goal", "output": "answer", "reason": "outcome"},
    "wx:ModelCall": {"text": "the model said", "reasoning": "the model thought"},
    "wx:ToolCall": {"arguments": "call of {tool}"},
    "wx:ToolResult": {"text": "result of {tool}"},
    "wx:Refusal": {"reason": "refusal of {tool}"},
    "wx:Intervention": {"text": "the user said"},
    "wx:Message": {"text": "the agent was told"},
    "wx:Question": {"text": "question to the user"},
    "wx:Note": {"text": "note"},
    "wx:Event": {"text": "event"},
    "wx:Step": {"text": "plan"},
    "wx:Evidence": {"text": "evidence"},
    "wx:Claim": {"text": "claim", "reason": "ruling on a claim"},
    "wx:Verdict": {"decision": "verdict", "finding": "verdict", "note": "verdict"},
}
_KEYS = {key for texts in _TEXTS.values() for key in texts}


class Passage(NamedTuple):
    node: str
    kind: str
    line: int
    column: int
    text: str
    """It begins at `line` and `column` of the node's `readable` text."""


def readable(node: Document) -> str:
    """A node's texts, one after the other."""
    return "\n".join(text for _, text in _texts(node))


def passages(log: Log, record: Record) -> Iterator[Passage]:
    if not record.task.startswith(f"{WX}task:") or _KEYS.isdisjoint(record.document):
        return
    node = read_whole(log, record.document["@id"], record.position) or {}
    call = log.node(node["wasGeneratedBy"]) if "wasGeneratedBy" in node else node
    if (tool := (call or {}).get("tool", "a tool")) == "recall":
        return
    first = 1
    for key, text in _texts(node):
        if key in record.document:
            kind = _TEXTS[node["@type"][0]][key].format(tool=tool)
            for line, column, piece in _pieces(text):
                yield Passage(node["@id"], kind, first + line, column, piece)
        first += text.count("\n") + 1


def _texts(node: Document) -> Iterator[tuple[str, str]]:
    for key in _TEXTS.get(node.get("@type", [""])[0], ()):
        if text := "\n".join(values(node, key)):
            yield key, _unescaped(text) if key == "arguments" else text


def _unescaped(arguments: str) -> str:
    """In JSON, the first word of each line would be glued to the `n` of its line break."""
    try:
        return inert("\n".join(f"{key}: {value}" for key, value in json.loads(arguments).items()))
    except (ValueError, AttributeError, RecursionError):
        return arguments


def _pieces(text: str) -> Iterator[tuple[int, int, str]]:
    """Whole lines where they fit. The parts of a longer line overlap, so no word is only cut."""
    start = line = column = 0
    while start < len(text):
        piece = text[start : start + _SIZE]
        is_last = start + _SIZE >= len(text)
        whole_lines = len(piece) if is_last else piece.rfind("\n") + 1
        piece = piece[:whole_lines] or piece
        if piece.strip():
            yield line, column, piece
        start += whole_lines or _SIZE - _OVERLAP
        line += piece.count("\n")
        column = 0 if whole_lines else column + _SIZE - _OVERLAP
