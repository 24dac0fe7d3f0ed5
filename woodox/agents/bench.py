"""Check's hands: commands in a sandbox of its own, on the workspace or on a copy of it."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from woodox.agents.journal import Journal
from woodox.agents.versions import Versions
from woodox.encoding import detect_encoding
from woodox.errors import WoodoxError
from woodox.memory.snapshots.listing import Unlisted, folders_of, is_direct
from woodox.memory.snapshots.taking import MAX_FILE_BYTES, FileChange
from woodox.text import with_lf
from woodox.tools.copy import Copy
from woodox.tools.gate import SystemCallGate
from woodox.tools.shell import DEFAULT_SECONDS, Shell
from woodox.tools.tool import Output
from woodox.validator.proof.bench import Run

_BEFORE_ANY_WORK_SECONDS = 2 * 3600
_MOST_BYTES_COPIED = 64 * 1024 * 1024


class SandboxBench:
    def __init__(
        self,
        gate: SystemCallGate,
        shell: Shell,
        versions: Versions,
        journal: Journal,
        seconds: float | None,
    ) -> None:
        self.workspace = shell.policy.workspace
        self.folder = versions.snapshots.workspace
        self._gate = gate
        self._shell = shell
        self._versions = versions
        self._journal = journal
        self._seconds = seconds
        self._is_at_start = False
        self._longest = 0.0
        self._unlisted: dict[str, Unlisted] = {}
        self._listed: tuple[str, list[str]] | None = None
        self._texts: dict[tuple[str, str], str] = {}

    @property
    def snapshot(self) -> str:
        return (self._versions.start if self._is_at_start else self._versions.latest).iri

    @contextmanager
    def at_start(self) -> Iterator[None]:
        """Show the workspace as it began, as a resumed task needs for its baseline."""
        self._is_at_start = True
        try:
            yield
        finally:
            self._is_at_start = False

    def files(self) -> list[str]:
        tree = self._tree(False)
        if self._listed is None or self._listed[0] != tree:
            paths = self._versions.snapshots.files()
            if self._is_at_start and (since := self._versions.changes()):
                added = {path for path, change, _ in since if change == "added"}
                paths = sorted({*paths, *(change.path for change in since)} - added)
            self._listed = tree, paths
        return list(self._listed[1])

    def changes(self) -> list[FileChange]:
        return [] if self._is_at_start else self._versions.changes()

    def unlisted(self) -> dict[str, Unlisted]:
        self._unlisted = self._versions.snapshots.unlisted()
        return self._unlisted

    def made_folders(self) -> list[str]:
        return self._versions.made_folders()

    def search(self, words: Collection[str], *, at_start: bool = False) -> list[str]:
        return self._versions.snapshots.search(self._tree(at_start), words)

    def read(self, path: str, *, at_start: bool = False) -> str:
        if path in self._unlisted and not at_start:
            return _text_on_disk(self.folder / path)
        key = self._tree(at_start), path
        if key not in self._texts:
            try:
                self._texts[key] = _text(self._versions.snapshots.read(*key))
            except WoodoxError:
                self._texts[key] = ""
        return self._texts[key]

    def run(
        self,
        command: str,
        restored: Collection[str] | None = None,
        replaced: Mapping[str, str] | None = None,
    ) -> Run:
        arguments: dict[str, object] = {"command": command}
        if restored is not None:
            arguments["in_a_copy_with_restored"] = sorted(restored)
            if replaced:
                arguments["and_with_altered"] = sorted(replaced)
        elif self._is_at_start and self._versions.changes():
            restored = ()
        logged = self._journal.baseline if self._is_at_start else self._journal.check_runs
        outcome = logged.take(self.snapshot, arguments) or self._gate.record(
            arguments, self.snapshot, lambda: self._execute(command, restored, replaced or {})
        )
        if not self.changes():
            self._longest = max(self._longest, self._gate.seconds_taken(outcome.call))
        return Run(command, outcome.result, outcome.text, outcome.exit_code, outcome.refused)

    def _execute(
        self, command: str, restored: Collection[str] | None, replaced: Mapping[str, str]
    ) -> Output:
        copy = None if restored is None else self._copy(set(restored), replaced)
        try:
            return self._shell.execute(command, self._time_limit(), copy)
        finally:
            if copy:
                shutil.rmtree(copy.folder.parent, ignore_errors=True)

    def _tree(self, at_start: bool) -> str:
        is_start = at_start or self._is_at_start
        return (self._versions.start if is_start else self._versions.latest).workspace_hash

    def _time_limit(self) -> float:
        """A slow suite gets the time that it needs, and an endless loop brought by Do does not."""
        if self._seconds:
            return self._seconds
        if not self.changes():
            return _BEFORE_ANY_WORK_SECONDS
        return max(DEFAULT_SECONDS, 3 * self._longest)

    def _copy(self, restored: set[str], replaced: Mapping[str, str]) -> Copy:
        # Beside the scratch folder, where no earlier command can have left a link.
        folder = self._shell.policy.scratch.with_name("copy") / (self.workspace.name or "workspace")
        copy = self.lay_out(folder, self._tree(False), restored, replaced)
        for path, text in replaced.items():
            if is_direct(file := folder.resolve() / path) and file.is_file():
                file.write_text(text, errors="replace")
        return copy

    def lay_out(
        self, folder: Path, tree: str, restored: Collection[str] = (), altered: Collection[str] = ()
    ) -> Copy:
        """Write out `tree` with the small ignored files, in a parent folder that is emptied."""
        shutil.rmtree(folder.parent, ignore_errors=True)  # A crash may have left one.
        folder.parent.mkdir(parents=True, exist_ok=True)
        self._versions.snapshots.export(tree, folder, self._tree(True), restored)
        borrowed = set(self._versions.snapshots.borrowed())
        for root, paths in self._worth_copying(borrowed, {*restored, *altered}).items():
            borrowed.remove(root)
            for path in paths.difference(restored):
                copy_file(self.folder / path, folder.resolve() / path)
        return Copy(folder, sorted(borrowed), self._shell.copy)

    def _worth_copying(self, borrowed: set[str], altered: set[str]) -> dict[str, set[str]]:
        """Ignored files, by the borrowed path that holds them.

        What is borrowed is read-only and whole: a build cannot write to it, nor can it be altered.
        """
        held: dict[str, set[str]] = {}
        for path, file in self._unlisted.items():
            if not file.is_dependency:
                for root in borrowed & {path, *folders_of([path])}:
                    held.setdefault(root, set()).add(path)
        size = sum(self._unlisted[path].size for paths in held.values() for path in paths)
        with_packages = folders_of(p for p, file in self._unlisted.items() if file.is_dependency)
        return {
            root: paths
            for root, paths in held.items()
            if paths & altered or (size <= _MOST_BYTES_COPIED and root not in with_packages)
        }


def copy_file(source: Path, target: Path) -> None:
    if is_direct(target) and is_direct(source.parent) and (source.is_symlink() or source.is_file()):
        with suppress(OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target, follow_symlinks=False)


def _text_on_disk(file: Path) -> str:
    with suppress(OSError):
        if is_direct(file) and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
            return _text(file.read_bytes())
    return ""


def _text(data: bytes) -> str:
    return with_lf(encoding.decode(data)) if (encoding := detect_encoding(data)) else ""
