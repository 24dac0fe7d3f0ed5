"""Looking things up by words: in the operator's documents, and in what earlier tasks did."""

from dataclasses import dataclass
from functools import cached_property

from woodox.errors import UsageError
from woodox.memory.search.finding import search
from woodox.memory.search.meaning import Embedder
from woodox.memory.search.snippets import describe
from woodox.memory.search.words import parse
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Task
from woodox.service.host import Host

_PAGE = 16_000
_SNIPPET = 800


@dataclass(frozen=True)
class Passage:
    source: str
    text: str


@dataclass(frozen=True)
class Passages:
    found: list[Passage]
    notes: list[str]
    """What could not be searched."""


class Library:
    """What is slow to import is imported on first use."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def recall(self, query: str) -> str:
        """What a task's own `recall` tool would say: hits for words, or a page of a node."""
        from woodox.tools.recall import Recall

        # A task that is never logged, so that all of history counts as other tasks'.
        outsider = Task(goal="", workspace="", level="L0")
        graph = TaskGraph(self._host.log, outsider, is_new=False)
        return Recall(self._host.store, graph, _PAGE, self._embedder).recall(query)

    def knowledge(self, query: str, limit: int) -> Passages:
        """From the knowledge base or, where there is none, from earlier tasks."""
        if not (words := parse(query).words):
            raise UsageError("The query holds no word. Give words to find.")
        if self._host.settings.knowledge_base:
            return self.documents(query, limit)
        log = self._host.log
        hits = search(self._host.store, log, "", query, self._embedder)
        best = [*hits.by_meaning, *hits.by_words][:limit]
        note = "No knowledge base is set (--knowledge-base), so earlier tasks were searched."
        found = [_passage(describe(log, "", hit, words, _SNIPPET)) for hit in best]
        return Passages(found, [*filter(None, (note, hits.remark))])

    def documents(self, query: str, limit: int) -> Passages:
        """From the knowledge base alone."""
        from woodox.validator.sources.folder import search_folder

        if not (folder := self._host.settings.knowledge_base):
            return Passages([], [])
        sources, down = search_folder([query], folder, limit)
        return Passages([_passage(source.text) for source in sources], down)

    @cached_property
    def _embedder(self) -> Embedder | None:
        from woodox.models.choose_embedder import embedder_for

        return embedder_for(self._host.settings)


def _passage(quoted: str) -> Passage:
    source, _, text = quoted.partition("\n")
    return Passage(source, text)
