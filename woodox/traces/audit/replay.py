"""A run, played again from its calls: the `Bench` and the `Trail` that Check's test asks."""

import os
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path

from woodox.memory.snapshots.listing import Unlisted
from woodox.memory.snapshots.taking import FileChange
from woodox.traces.audit import programs
from woodox.traces.audit.files import Files, name_of
from woodox.traces.deeds import Deed, as_text
from woodox.traces.file_writes import path_in
from woodox.validator.proof.bench import Run
from woodox.validator.run.record import NO_EXIT_CODE, Record
from woodox.validator.run.trail import Call

_END_OF_OUTPUT = 2000


class Replay:
    workspace = folder = Path(os.devnull)

    def __init__(self, trace: str, *, is_whole: bool = True) -> None:
        self.snapshot = trace
        self.is_whole = is_whole
        self.test_runs: list[Run] = []
        self.tests_unseen = False
        self.calls: list[Call] = []
        self.known = Files()
        self._done: list[Run] = []
        self._writes_before: dict[str, int] = {}
        self._refused: dict[str, str] = {}
        self._unclear: list[Deed] = []
        self._is_stashed = False

    def add(self, deed: Deed, iri: str) -> None:
        if deed.kind == "command":
            self._add_command(deed, iri)
        else:
            self._add_call(deed, iri)
        if programs.may_write_unseen(deed):
            self._unclear.append(deed)
        for write in deed.writes:
            self.known.add(write, iri)
        if deed.tests in ("passed", "failed") and not programs.tests_old_code(
            deed, self._is_stashed
        ):
            self.test_runs.append(
                run := Run(deed.command, iri, deed.output, int(deed.tests == "failed"))
            )
            self.known.failures += [run] * run.exit_code
            self._writes_before[iri], self.tests_unseen = len(self.known.history), False
        elif deed.tests == "unknown" or (not self.test_runs and programs.may_test(deed)):
            self.tests_unseen = True
        self._is_stashed = programs.stashes(deed.parts, self._is_stashed)

    def record(self, goal: str) -> Record:
        written = {path: file.call for path, file in self.known.touched.items()}
        return Record(
            bench=self,
            goal=goal,
            began=datetime.fromtimestamp(0, UTC),
            done=self._done,
            checked=[],
            written=self.known.restored | written,
            versions=self._refused | written,
            criteria=[],
            proof=(),
            is_whole=self.is_whole,
            trail=self,
        )

    def edit_after(self, run: Run) -> tuple[str, str] | None:
        return self.known.last_edit(self._writes_before[run.iri])

    def may_have_changed(self, name: str = "") -> bool:
        is_near = bool(name) and self.known.has_touched_near(name)
        unclear = (programs.may_write(deed, name_of(name)) for deed in self._unclear)
        return not self.is_whole or is_near or any(unclear)

    def files(self) -> list[str]:
        """None is known to be as it was: only the calls can tell."""
        return []

    def changes(self) -> list[FileChange]:
        return [FileChange(path, file.change, None) for path, file in self.known.touched.items()]

    def read(self, path: str, *, at_start: bool = False) -> str:
        """Only the parts that were changed."""
        writes = file.writes if (file := self.known.touched.get(path)) else []
        return "\n".join(write.before if at_start else write.after for write in writes)

    def unlisted(self) -> dict[str, Unlisted]:
        return {}

    def made_folders(self) -> list[str]:
        return []

    def search(self, words: Collection[str], *, at_start: bool = False) -> list[str]:
        texts = {path: self.read(path, at_start=at_start) for path in self.known.touched}
        return [path for path, text in texts.items() if any(word in text for word in words)]

    def run(
        self,
        command: str,
        restored: Collection[str] | None = None,
        replaced: Mapping[str, str] | None = None,
    ) -> Run:
        return Run(command, self.snapshot, "A trace cannot run commands.", 126, refused=True)

    def _add_command(self, deed: Deed, iri: str) -> None:
        action, parts = deed.action, deed.parts
        is_unknown = action.exit_code is None and not deed.failed
        text = (action.result or "")[-_END_OF_OUTPUT:] + NO_EXIT_CODE * is_unknown
        # What a here-document holds was written, and not run.
        has_document = any(part.given for part in parts)
        line = "; ".join(" ".join(part.words) for part in parts) if has_document else deed.command
        self._done.append(Run(line, iri, text, action.exit_code or int(deed.failed)))
        for part in parts:
            self.known.started.add(name_of(programs.script_of(part)))
            if programs.only_reads(part) and not deed.failed:
                shown = action.result if part.program == "cat" and len(parts) == 1 else ""
                for name in map(name_of, part.operands):
                    self.known.seen[name] = self.known.seen.get(name) or shown or ""

    def _add_call(self, deed: Deed, iri: str) -> None:
        action, name = deed.action, name_of(path_in(deed.action.arguments) or "")
        if deed.kind == "delegate":
            self.is_whole = False
        elif deed.kind == "write" and deed.failed:
            self._refused[name] = iri
        elif deed.kind in ("look", "act"):
            texts, only_looks = (
                (as_text(action.arguments), action.result or ""),
                deed.kind == "look",
            )
            self.calls.append(Call(action.tool, iri, *texts, deed.failed, only_looks))
            if name and only_looks and not deed.failed:
                self.known.seen.setdefault(name, action.result or "")
