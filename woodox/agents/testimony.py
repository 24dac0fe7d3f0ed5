"""What a task's graph and workspace can say about Do's answer."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from woodox.agents.desk import Desk
from woodox.memory.blackboard import read_whole
from woodox.memory.log import blob_iri
from woodox.ontology.nodes import Claim
from woodox.ontology.terms import Document
from woodox.text import inert
from woodox.validator.claims import Source
from woodox.validator.proof.bench import Run
from woodox.validator.run.files import PATH
from woodox.validator.run.record import Record

_WRITERS = ("write_file", "edit_file")
_NO_WITNESSES = (*_WRITERS, "recall", "give_up")
_MOST_FILES = 20
_MOST_CHARACTERS = 4_000_000


class Testimony:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._nodes = desk.graph.log.nodes(desk.graph.task.iri)
        self._results = {n["wasGeneratedBy"]: n for n in self._of_type("ToolResult")}

    def record(self, criteria: Sequence[Claim]) -> Record:
        desk = self._desk
        since = next(n for n, node in enumerate(self._nodes) if node["@id"] == desk.bench.snapshot)
        latest = {node["@id"] for node in self._nodes[since:]}
        checked = (
            self._as_run(call)
            for call in self._calls("check", ["run"])
            if call["@id"] in latest and "in_a_copy_with_restored" not in self._arguments(call)
        )
        writes = (call for call in self._calls("do", _WRITERS) if call["exitCode"] == 0)
        return Record(
            bench=desk.bench,
            goal=desk.graph.task.goal,
            began=desk.graph.task.created_at,
            done=[self._as_run(call) for call in self._calls("do", ["run"])],
            checked=list(checked),
            written={os.path.normpath(self._arguments(c)["path"]): c["@id"] for c in writes},
            versions={node["path"]: node["@id"] for node in self._of_type("FileVersion")},
            criteria=[claim.verdict for claim in criteria],
            proof=tuple(iri for claim in criteria for iri in claim.evidence),
        )

    def sources(self, answer: str) -> list[Source]:
        """The files that the answer names, and Do's latest tool results."""
        sources, room = list(self._cited_files(answer)), _MOST_CHARACTERS
        changed = [path for path, _, _ in self._desk.bench.changes()]
        for call in reversed(self._calls("do")):
            if call["tool"] in _NO_WITNESSES:
                continue
            iri, text = self._result(call)
            asked = " ".join(map(str, self._arguments(call).values()))
            # An agent cannot vouch for itself, by echoing a sentence or by writing it to a file.
            is_own = text.strip() in asked or any(path in asked for path in changed)
            if call["tool"] in self._desk.own_tools:
                # "shipped" bears out nothing without the order that it was asked about.
                text = f"{call['tool']} {asked}: {text}"
            if not is_own and (room := room - len(text)) > 0:
                sources.append(Source(iri, text))
        return sources

    def _cited_files(self, answer: str) -> Iterator[Source]:
        bench, names = self._desk.bench, set(PATH.findall(answer))
        changed = {path for path, _, _ in bench.changes()}
        cited = [
            path
            for path in (bench.files() if names else ())
            if path not in changed and (path in names or path.rpartition("/")[2] in names)
        ]
        for path in cited[:_MOST_FILES]:
            text = inert(f"{path}\n{self._desk.secrets.mask(bench.read(path))}")
            yield Source(blob_iri(text), text)

    def _of_type(self, name: str) -> list[Document]:
        return [node for node in self._nodes if node["@type"][0] == f"wx:{name}"]

    def _calls(self, role: str, tools: Sequence[str] | None = None) -> list[Document]:
        """Those that ran: a refused call has no result."""
        return [
            call
            for call in self._of_type("ToolCall")
            if call["role"] == role
            and call["@id"] in self._results
            and (tools is None or call["tool"] in tools)
        ]

    def _whole(self, node: Document) -> Document:
        return read_whole(self._desk.graph.log, node["@id"]) or node if "content" in node else node

    def _arguments(self, call: Document) -> dict[str, Any]:
        arguments: dict[str, Any] = json.loads(self._whole(call)["arguments"], strict=False)
        return arguments

    def _result(self, call: Document) -> tuple[str, str]:
        result = self._results[call["@id"]]
        return result["@id"], self._whole(result)["text"]

    def _as_run(self, call: Document) -> Run:
        return Run(self._arguments(call)["command"], *self._result(call), call["exitCode"])
