"""How Do has gone about its task so far. It is read from the log, so a resumed task knows it."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from woodox.agents.governance.governed import Governed
from woodox.agents.governance.intent import intent_of
from woodox.agents.transcript import read_arguments
from woodox.memory.log import Log
from woodox.ontology.terms import Document, type_of
from woodox.tools.gate import READ_ONLY, REFUSED
from woodox.tools.permissions import OF_TOPOLOGIES, WRITERS
from woodox.validator.proof.judges import is_test

_PROSE = (".md", ".rst", ".txt")
_CALLS_KEPT = 32
_ADVICE = re.compile(r"\[([\w-]+)\] ")


class Conduct:
    def __init__(self, task: Governed) -> None:
        self._task = task
        self._position = 0
        self._calls: dict[str, Document] = {}
        """Do's latest. An outside agent may have several under way."""
        self._trial: tuple[str, str, int] | None = None
        """The latest call that ran code, its command and its exit code."""
        self._fixed_by: str | None = None
        self._failing: str | None = None
        self._added: set[str] = set()
        self.seen: set[str] = set()
        """The files that Do has read or written."""
        self.has_run_code = False
        self.has_untried_fix = False
        self.failed_fixes = 0
        self.has_looked = False
        """Since the last fix failed."""
        self.advice: Counter[str] = Counter()

    def catch_up(self) -> None:
        graph = self._task.graph
        for record in graph.log.history(graph.task.iri, self._position):
            self._position, node = record.position, record.document
            call = self._calls.get(node.get("wasGeneratedBy") or node["@id"])
            match type_of(node):
                case "wx:ToolCall" if node["role"] == "do" and node["tool"] not in OF_TOPOLOGIES:
                    self._calls = dict([*self._calls.items(), (node["@id"], node)][-_CALLS_KEPT:])
                case None if call:
                    call.update(node)
                case "wx:ToolResult" | "wx:Refusal" if call:
                    self._saw_result(call, node.get("guard"))
                case "wx:FileVersion" if call:
                    self._saw_change(call, node["path"], node["change"])
                case "wx:Claim" if "criterion" in node and node["verdict"] == "contradicted":
                    # Check has run the failing check, and Do is shown its output.
                    self.has_run_code = True
                    self._tried(None, 1)
                case "wx:Note" if found := _ADVICE.match(node["text"]):
                    self.advice[found[1]] += 1

    def edits(self, tool: str, arguments: Mapping[str, Any]) -> list[str]:
        """The files that a call says it will alter, of those that the task did not make."""
        paths = filter(None, map(self._task.name, intent_of(tool, arguments).writes))
        holds = self._task.versions.snapshots.holds
        return [path for path in paths if holds(path) and path not in self._added]

    def _saw_result(self, call: Document, refused_by: str | None) -> None:
        tool, code = call["tool"], call.get("exitCode", REFUSED)
        # If the user will not let Do look, then to have tried is all that a gate can ask.
        if tool not in (*READ_ONLY, "run") or refused_by not in (None, "policy", "approval"):
            return
        arguments = arguments_of(self._task.graph.log, call)
        intent, command = intent_of(tool, arguments), str(arguments.get("command"))
        self.seen.update(filter(None, map(self._task.name, intent.reads)))
        self.has_looked |= command != self._failing
        self.has_run_code |= intent.runs_code
        if intent.runs_code and code != REFUSED:
            self._trial = call["@id"], command, code
            self._tried(command, code)

    def _saw_change(self, call: Document, path: str, change: str) -> None:
        if change == "added":
            self._added.add(path)
        if call["tool"] in WRITERS:
            self.seen.add(path)
        if change == "modified" and is_code(path) and self._fixed_by != call["@id"]:
            self._fixed_by = call["@id"]
            self.has_untried_fix = True
            # One command may both edit and test.
            if self._trial and self._trial[0] == call["@id"]:
                self._tried(*self._trial[1:])

    def _tried(self, command: str | None, code: int) -> None:
        if not self.has_untried_fix:
            return
        if code:
            self.failed_fixes += 1
            self._failing, self.has_untried_fix, self.has_looked = command, False, False
            self._trial = None
        elif self._failing in (command, None):
            self.failed_fixes, self.has_untried_fix = 0, False


def arguments_of(log: Log, call: Document) -> Document:
    """None, if they were no JSON object."""
    with suppress(json.JSONDecodeError):
        if isinstance(arguments := read_arguments(log, call), dict):
            return arguments
    return {}


def is_code(path: str) -> bool:
    """Writing a test or a note is no try at a fix."""
    return not is_test(path) and not path.lower().endswith(_PROSE)
