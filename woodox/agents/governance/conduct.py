"""How Do has gone about its task so far. It is read from the log, so a resumed task knows it."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

from woodox.agents.governance.governed import Governed
from woodox.agents.transcript import read_arguments
from woodox.ontology.terms import Document, type_of
from woodox.tools.gate import READ_ONLY, REFUSED
from woodox.tools.permissions import WRITERS
from woodox.tools.shell_words import Command, commands
from woodox.validator.proof.judges import is_test

_SHOW_A_FILE = {"cat", "head", "tail", "sed", "nl", "awk", "less", "more", "bat", "grep", "rg"}
_RUN_NO_CODE = _SHOW_A_FILE | {
    *("ls", "cd", "pwd", "find", "git", "echo", "printf", "wc", "tree", "which", "true", "sort"),
    *("mkdir", "touch", "cp", "mv", "rm", "tee", "stat", "file", "diff", "export", "perl"),
}
_PROSE = (".md", ".rst", ".txt")
_ADVICE = re.compile(r"\[([\w-]+)\] ")


class Conduct:
    def __init__(self, task: Governed) -> None:
        self._task = task
        self._position = 0
        self._open: dict[str, Document] = {}
        self._failing: str | None = None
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
            match type_of(node):
                case "wx:ToolCall" if node["role"] == "do":
                    self._open[node["@id"]] = node
                case None if node["@id"] in self._open:
                    self._open[node["@id"]] |= node
                case "wx:ToolResult" | "wx:Refusal" if node["wasGeneratedBy"] in self._open:
                    self._saw(self._open.pop(node["wasGeneratedBy"]), node.get("guard"))
                case "wx:Claim" if "criterion" in node and node["verdict"] == "contradicted":
                    # Check has run the failing check, and Do is shown its output.
                    self.has_run_code = True
                    self._failed(None)
                case "wx:Note" if found := _ADVICE.match(node["text"]):
                    self.advice[found[1]] += 1

    def edits(self, tool: str, arguments: Mapping[str, Any]) -> list[str]:
        """The files that a call says it will alter, of those that are there already."""
        named = [arguments.get("path")] if tool in WRITERS else []
        named += (word for command in _commands(tool, arguments) for word in _written(command))
        paths = filter(None, map(self._task.name, named))
        return [path for path in paths if self._task.versions.snapshots.holds(path)]

    def fixes(self, tool: str, arguments: Mapping[str, Any]) -> bool:
        """Writing a test or a note is no try at a fix."""
        paths = self.edits(tool, arguments)
        return any(not is_test(path) and not path.lower().endswith(_PROSE) for path in paths)

    def shows(self, tool: str, arguments: Mapping[str, Any]) -> set[str]:
        named = [arguments.get("path")] if tool == "read_file" else []
        for command in _commands(tool, arguments):
            if command[0] in _SHOW_A_FILE and not _written(command):
                named += command[1:]
        return set(filter(None, map(self._task.name, named)))

    def _saw(self, call: Document, refused_by: str | None) -> None:
        tool, code = call["tool"], call.get("exitCode", REFUSED)
        if tool not in (*READ_ONLY, *WRITERS, "run"):
            return
        # If the user will not let Do look, then to have tried is all that a gate can ask.
        if refused_by not in (None, "policy", "approval") or not (arguments := self._read(call)):
            return
        self.seen |= self.shows(tool, arguments)
        if code == 0 and tool in WRITERS and (path := self._task.name(arguments.get("path"))):
            self.seen.add(path)
        elif code != REFUSED:
            self.seen.update(self.edits("run", arguments))
        is_fix = self.fixes(tool, arguments)
        self.has_untried_fix |= is_fix and code != REFUSED and (code == 0 or tool == "run")
        command = arguments.get("command")
        if tool == "run" and runs_code(arguments):
            self.has_run_code = True
            if code == 0 and self._failing in (command, None) and self.has_untried_fix:
                self.failed_fixes, self.has_untried_fix = 0, False
            elif code not in (0, REFUSED) and self.has_untried_fix:
                self._failed(command)
                return
        self.has_looked |= tool not in WRITERS and not is_fix and command != (self._failing or "")

    def _failed(self, command: str | None) -> None:
        if self.has_untried_fix:
            self.failed_fixes += 1
            self._failing, self.has_untried_fix, self.has_looked = command, False, False

    def _read(self, call: Document) -> Document:
        with suppress(json.JSONDecodeError):
            if isinstance(arguments := read_arguments(self._task.graph.log, call), dict):
                return arguments
        return {}


def runs_code(arguments: Mapping[str, Any]) -> bool:
    return any(command[0] not in _RUN_NO_CODE for command in _commands("run", arguments))


def _commands(tool: str, arguments: Mapping[str, Any]) -> list[Command]:
    return commands(str(arguments.get("command", ""))) if tool == "run" else []


def _written(command: Command) -> list[str]:
    program, *words = command
    in_place = any(re.match(r"-[a-zA-Z0-9]{0,3}i|--in-place", word) for word in words)
    if program == "tee" or (program in ("sed", "perl") and in_place):
        return words
    return [word for sign, word in pairwise(command) if sign in (">", ">>") and word != "/dev/null"]
