"""The tools that concern the task itself, not the workspace."""

import json
import re

from woodox.errors import GaveUp, ToolError
from woodox.memory.blackboard import read_whole
from woodox.memory.search.finding import search
from woodox.memory.search.meaning import Embedder
from woodox.memory.search.passages import readable
from woodox.memory.search.snippets import describe
from woodox.memory.search.words import parse
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.text import counted, one_line

_REFERENCE = re.compile(r"(urn:woodox:\w+:\w+)(?:#(?:L(\d{1,12}))?(?:C(\d{1,12}))?)?")
_LONGEST_QUERY = 2000
_NARROWEST_SNIPPET, _WIDEST_SNIPPET = 150, 600


class Recall:
    def __init__(
        self, store: Store, graph: TaskGraph, page_size: int, embedder: Embedder | None
    ) -> None:
        self._store = store
        self._log = graph.log
        self._task = graph.task.iri
        self._page_size = page_size
        self._embedder = embedder

    def recall(self, query: str) -> str:
        """Find words in earlier steps and tasks, or open an IRI (add #L200 to start at a line)."""
        if reference := _REFERENCE.search(query):
            return self._open(*reference.groups())
        return self._search(query[:_LONGEST_QUERY])

    def _search(self, query: str) -> str:
        if not (words := parse(query).words):
            raise ToolError("recall takes words to find, or an IRI that begins with urn:woodox:.")
        found = search(self._store, self._log, self._task, query, self._embedder)
        hits = [*found.by_meaning, *found.by_words]
        width = min(max(self._page_size // 8, _NARROWEST_SNIPPET), _WIDEST_SNIPPET)
        parts = [describe(self._log, self._task, hit, words, width) for hit in hits]
        while len(parts) > 1 and len("\n\n".join([*parts, found.remark])) > self._page_size:
            parts.pop()
        parts = parts or ["Nothing earlier matches. Try other words."]
        return "\n\n".join([*parts, found.remark]).rstrip()

    def _open(self, iri: str, line: str | None, character: str | None) -> str:
        if (node := read_whole(self._log, iri)) is None:
            raise ToolError(f"There is no node {iri}.")
        # JSON is one line, so a line of another kind of node is a line of its texts.
        if is_text := node["@type"][0] in ("wx:ToolResult", "wx:Blob"):
            text: str = node["text"]
        else:
            text = (line and readable(node)) or json.dumps(node, ensure_ascii=False)
        start = int(character or 0)
        total = text.count("\n") + (not text.endswith("\n"))
        if line:
            start += len(text) - len(text.split("\n", max(int(line) - 1, 0))[-1])
        if int(line or 0) > total or start > len(text):
            raise ToolError(f"That is past the end of {iri}, which has {counted(total, 'line')}.")
        page = text[start : start + self._page_size]
        if start + len(page) >= len(text):
            return page
        page = page[: page.rfind("\n") + 1] or page
        stop = start + len(page)
        lines = text.count("\n", 0, stop)
        anchor = "L1" if line and not is_text else ""
        rest = f"#L{lines + 1}" if page.endswith("\n") else f"#{anchor}C{stop}"
        return f"{page}\n[It has {counted(total, 'line')} in all. For more, recall {iri}{rest}]"


def give_up(reason: str) -> str:
    """End the task as failed. Better than claiming a success that is not real."""
    raise GaveUp(f"The agent gave up: {one_line(reason, 1000)}")
