"""Which step rests on which: a graph whose edges run from a source to the steps that use it."""

import re

import networkx as nx

from woodox.traces.deeds import as_text
from woodox.traces.diagnosis.particulars import particulars_in, tokens_in
from woodox.traces.diagnosis.run import Run, Turn

_FILE_NAME = re.compile(r"(?<![\w-])[\w-]+\.[a-z]{1,4}\b")


class Provenance:
    def __init__(self, run: Run) -> None:
        self.graph: nx.DiGraph[int] = nx.DiGraph()
        self.graph.add_nodes_from(range(len(run.turns)))
        self.introduced: dict[Turn, dict[str, str]] = {}
        """The particulars that an agent's words were the first to hold."""
        self.invented: dict[Turn, dict[str, str]] = {}
        """Those that only the arguments of its changes to the world were the first to hold."""
        self._first: dict[str, int | None] = dict.fromkeys(tokens_in(run.trace.goal))
        self._writers: dict[str, int] = {}
        self._untested: list[int] = []
        for turn in run.turns:
            if turn.voice == "agent":
                self.introduced[turn] = self._use(turn, particulars_in(turn.prose))
            self._learn(turn, turn.step.text)
            self._follow_deeds(turn)

    def _follow_deeds(self, turn: Turn) -> None:
        for deed in turn.deeds:
            given = as_text(deed.action.arguments)
            if deed.kind == "act":
                new = self._use(turn, particulars_in(given))
                self.invented.setdefault(turn, {}).update(new)
            for name in set(
                _FILE_NAME.findall(f"{given}\n{deed.output}" if deed.failed else given)
            ):
                self._link(self._writers.get(name), turn)
            for write in deed.writes:
                self._writers[write.path.rpartition("/")[2]] = turn.number
                self._untested.append(turn.number)
            if deed.tests or turn.voice == "world":
                for edit in self._untested:
                    self._link(edit, turn)
                self._untested = [turn.number]
            self._learn(turn, deed.action.result or "")

    def _use(self, turn: Turn, particulars: dict[str, str]) -> dict[str, str]:
        """Link a turn to the sources of these, and return the ones that have none."""
        for token in particulars:
            self._link(self._first.get(token), turn)
        return {token: word for token, word in particulars.items() if token not in self._first}

    def _learn(self, turn: Turn, text: str) -> None:
        for token in tokens_in(text):
            self._first.setdefault(token, turn.number)

    def _link(self, source: int | None, turn: Turn) -> None:
        if source is not None and source != turn.number:
            self.graph.add_edge(source, turn.number)
