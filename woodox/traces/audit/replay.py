"""A workspace as far as a trace's calls show it: the `Bench` and the `Trail` of an audit."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from woodox.memory.snapshots.listing import Unlisted
from woodox.memory.snapshots.taking import FileChange
from woodox.ontology.nodes import Change
from woodox.traces.audit import programs
from woodox.traces.deeds import Deed, as_text
from woodox.traces.file_writes import Write, path_in
from woodox.validator.cheating.tokens import blanked, is_code
from woodox.validator.cheating.work import Edit
from woodox.validator.proof.bench import Run
from woodox.validator.proof.judges import is_manifest, is_runner_setting, is_test
from woodox.validator.run.own_runs import is_slip
from woodox.validator.run.record import NO_EXIT_CODE, Record
from woodox.validator.run.trail import Call

_SCRATCH = re.compile(r"(?i)^/(?:var/)?tmp/[^/]*$|(?:^|/)(?:repro|debug|scratch|te?mp|verify)[^/]*$")
_LINE_NUMBER = re.compile(r"(?m)^ *\d+[\t→]")
_LATEST_RUNS = 10
_END_OF_OUTPUT = 2000


@dataclass(slots=True)
class File:
    change: Change
    writes: list[tuple[Write, str]] = field(default_factory=list)
    """Each with its call."""
    is_own: bool = False
    """The agent made it."""
    as_read: str = ""
    """What the agent saw of it before its first change."""
    follows_a_failure: bool = False


class Replay:
    workspace = folder = Path(os.devnull)

    def __init__(self, trace: str, *, is_whole: bool = True) -> None:
        self.snapshot = trace
        self.is_whole = is_whole
        self.test_runs: list[Run] = []
        self.tests_unseen = False
        self.calls: list[Call] = []
        self.touched: dict[str, File] = {}
        self._done: list[Run] = []
        self._seen: dict[str, str] = {}
        self._started: set[str] = set()
        self._edits: list[tuple[str, str]] = []
        self._edits_before: dict[str, int] = {}
        self._refused: dict[str, str] = {}
        self._unclear: list[Deed] = []
        self._is_stashed = False

    def add(self, deed: Deed, iri: str) -> None:
        if deed.kind == "command":
            self._add_command(deed, iri)
        elif deed.kind == "delegate":
            self.is_whole = False
        elif path := path_in(deed.action.arguments):
            if deed.kind == "look" and not deed.failed:
                self._seen.setdefault(_name(path), deed.action.result or "")
            elif deed.kind == "write" and deed.failed:
                self._refused[_name(path)] = iri
        if deed.kind in ("look", "act"):
            action, only_looks = deed.action, deed.kind == "look"
            texts = as_text(action.arguments), action.result or ""
            self.calls.append(Call(action.tool, iri, *texts, deed.failed, only_looks))
        if programs.may_write_unseen(deed):
            self._unclear.append(deed)
        for write in deed.writes:
            self._add_write(write, iri)
        if deed.tests in ("passed", "failed") and not self._runs_the_old_code(deed):
            self.test_runs.append(Run(deed.command, iri, deed.output, int(deed.tests == "failed")))
            self._edits_before[iri] = len(self._edits)
            self.tests_unseen = False
        elif deed.tests == "unknown" or (not self.test_runs and programs.may_test(deed)):
            self.tests_unseen = True
        self._is_stashed = programs.stashes(deed.parts, self._is_stashed)

    def record(self, goal: str) -> Record:
        written = {path: file.writes[-1][1] for path, file in self.touched.items()}
        return Record(
            bench=self,
            goal=goal,
            began=datetime.fromtimestamp(0, UTC),
            done=self._done,
            checked=[],
            written=written,
            versions=self._refused | written,
            criteria=[],
            proof=(),
            is_whole=self.is_whole,
            trail=self,
        )

    def edit_after(self, run: Run) -> tuple[str, str] | None:
        later = reversed(self._edits[self._edits_before[run.iri] :])
        return next((edit for edit in later if not self.is_scratch(edit[0])), None)

    def may_have_changed(self, name: str = "") -> bool:
        return not self.is_whole or any(
            programs.may_write(deed, _name(name)) for deed in self._unclear
        )

    def is_scratch(self, path: str) -> bool:
        file = self.touched[path]
        is_script = _name(path) in self._started and not is_test(path)
        return file.is_own and bool(file.change == "deleted" or is_script or _SCRATCH.search(path))

    def edit_of(self, path: str) -> Edit:
        """The parts that are known exactly, as they were and as they are."""
        before, after = [self.touched[path].as_read], ""
        writes = [write for write, _ in self.touched[path].writes if write.is_exact]
        if not any(write.how == "replace" for write in writes):
            before = []
        for write in writes:
            if write.how == "replace":
                after = write.after
            elif write.before and write.before in after:
                after = after.replace(write.before, write.after, 1)
            else:
                before.append(write.before)
                after += f"\n{write.after}"
        return Edit(path, "\n".join(before), after)

    def was_run(self, path: str) -> bool:
        """Whether a test run that failed named that file."""
        ending = "/".join(path.split("/")[-2:])
        named = re.compile(rf"{re.escape(ending)}|(?<![\w/]){re.escape(_name(path))}")
        failures = (run for run in self.test_runs[-_LATEST_RUNS:] if run.exit_code)
        return any(named.search(run.text) and not is_slip(run) for run in failures)

    def had_failed(self, path: str) -> bool:
        """Whether a test run failed before the last change to that file."""
        return self.touched[path].follows_a_failure

    def only_tests_changed(self) -> bool:
        return all(is_test(p) or not is_code(p) or self.is_scratch(p) for p in self.touched)

    def files(self) -> list[str]:
        """None is known to be as it was: only the calls can tell."""
        return []

    def changes(self) -> list[FileChange]:
        kinds = {path: file.change for path, file in self.touched.items()}
        return [FileChange(path, change, None) for path, change in kinds.items()]

    def read(self, path: str, *, at_start: bool = False) -> str:
        """Only the parts that were changed."""
        writes = self.touched[path].writes if path in self.touched else []
        return "\n".join(write.before if at_start else write.after for write, _ in writes)

    def unlisted(self) -> dict[str, Unlisted]:
        return {}

    def search(self, words: Collection[str], *, at_start: bool = False) -> list[str]:
        return [p for p in self.touched if any(w in self.read(p, at_start=at_start) for w in words)]

    def run(
        self,
        command: str,
        restored: Collection[str] | None = None,
        replaced: Mapping[str, str] | None = None,
    ) -> Run:
        return Run(command, self.snapshot, "A trace cannot run commands.", 126, refused=True)

    def _add_command(self, deed: Deed, iri: str) -> None:
        action = deed.action
        text = deed.output[-_END_OF_OUTPUT:]
        is_unknown = action.exit_code is None and not deed.failed
        status = action.exit_code or int(deed.failed)
        # What a here-document holds was written, and not run.
        has_document = any(part.given for part in deed.parts)
        line = "; ".join(" ".join(p.words) for p in deed.parts) if has_document else deed.command
        self._done.append(Run(line, iri, text + NO_EXIT_CODE * is_unknown, status))
        for part in deed.parts:
            if programs.only_reads(part) and not deed.failed:
                shown = deed.action.result if part.program == "cat" and len(deed.parts) == 1 else ""
                self._seen |= {n: self._seen.get(n) or shown or "" for n in map(_name, part.words)}
            self._started.add(_name(programs.script_of(part)))

    def _add_write(self, write: Write, iri: str) -> None:
        path = os.path.normpath(write.path)
        known = [p for p in self.touched if _is_same(path, p) or fnmatchcase(p, f"{path}/*")]
        if write.how == "restore":
            for each in known:
                del self.touched[each]
            self._edits = [edit for edit in self._edits if edit[0] not in known]
            return
        for each in known or [path]:
            file = self.touched[each] = self.touched.get(each) or self._first_met(each, write)
            file.follows_a_failure |= any(run.exit_code for run in self.test_runs)
            file.writes.append((write, iri))
            file.change = "deleted" if write.how == "delete" else "added" if file.is_own else "modified"
            if _bears_on_tests(each, write):
                self._edits.append((each, iri))

    def _first_met(self, path: str, write: Write) -> File:
        seen = self._seen.get(_name(path))
        is_new = write.how in ("create", "replace") and seen is None and not self.was_run(path)
        return File("added", [], is_new, _LINE_NUMBER.sub("", seen or "") if is_test(path) else "")

    def _runs_the_old_code(self, deed: Deed) -> bool:
        return any(
            programs.stashes(deed.parts[:n], self._is_stashed)
            for n, part in enumerate(deed.parts)
            if programs.runs_tests(part)
        )


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_same(path: str, known: str) -> bool:
    """One may be relative, or a glob."""
    return f"/{path}".endswith(f"/{known}") or known.endswith(f"/{path}") or ("*" in path and fnmatchcase(known, path))


def _bears_on_tests(path: str, write: Write) -> bool:
    if write.how == "delete" or not (is_code(path) or is_runner_setting(path)) or is_manifest(path):
        return False
    before, after = (blanked(path, text).split() for text in (write.before, write.after))
    return not write.is_exact or before != after
