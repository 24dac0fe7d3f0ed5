"""The tools that concern the task itself, not the workspace."""

import json
import re

from woodox.errors import GaveUp, ToolError
from woodox.memory.blackboard import read_whole
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.text import counted, one_line

_REFERENCE = re.compile(r"(urn:woodox:\w+:\w+)(?:#(?:L(\d{1,12})|C(\d{1,12})))?")


class Recall:
    def __init__(self, store: Store, graph: TaskGraph, page_size: int, embedder: None) -> None:
        self._log = graph.log
        self._page_size = page_size

    def recall(self, query: str) -> str:
        """Open an IRI from an earlier step. Add #L200 to start at that line of a long text."""
        if not (reference := _REFERENCE.search(query)):
            raise ToolError("recall takes an IRI that begins with urn:woodox:.")
        iri, line, character = reference.groups()
        if (node := read_whole(self._log, iri)) is None:
            raise ToolError(f"There is no node {iri}.")
        is_text = node["@type"][0] in ("wx:ToolResult", "wx:Blob")
        text: str = node["text"] if is_text else json.dumps(node, ensure_ascii=False)
        start = int(character or 0)
        total = text.count("\n") + (not text.endswith("\n"))
        if line:
            start = len(text) - len(text.split("\n", max(int(line) - 1, 0))[-1])
        if int(line or 0) > total or start > len(text):
            raise ToolError(f"That is past the end of {iri}, which has {counted(total, 'line')}.")
        page = text[start : start + self._page_size]
        if start + len(page) >= len(text):
            return page
        page = page[: page.rfind("\n") + 1] or page
        stop = start + len(page)
        lines = text.count("\n", 0, stop)
        rest = f"#L{lines + 1}" if page.endswith("\n") else f"#C{stop}"
        return f"{page}\n[It has {counted(total, 'line')} in all. For more, recall {iri}{rest}]"


def give_up(reason: str) -> str:
    """End the task as failed. Better than claiming a success that is not real."""
    raise GaveUp(f"The agent gave up: {one_line(reason, 1000)}")
