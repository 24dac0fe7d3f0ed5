"""Check's hands: commands in a sandbox of its own, on the workspace or on a copy of it."""

import shutil
import time
from collections.abc import Collection

from woodox.agents.versions import Versions
from woodox.encoding import detect_encoding
from woodox.errors import WoodoxError
from woodox.memory.snapshots import FileChange
from woodox.text import with_lf
from woodox.tools.gate import SystemCallGate
from woodox.tools.sandbox.bubblewrap import Copy
from woodox.tools.shell import DEFAULT_SECONDS, Shell
from woodox.validator.proof.bench import Run

_BEFORE_ANY_WORK_SECONDS = 2 * 3600


class SandboxBench:
    def __init__(
        self, gate: SystemCallGate, shell: Shell, versions: Versions, seconds: float | None
    ) -> None:
        self.workspace = shell.policy.workspace
        self._gate = gate
        self._shell = shell
        self._versions = versions
        self._seconds = seconds
        self._longest = 0.0

    @property
    def snapshot(self) -> str:
        return self._versions.latest.iri

    def files(self) -> list[str]:
        return self._versions.snapshots.files()

    def changes(self) -> list[FileChange]:
        return self._versions.changes()

    def read(self, path: str, *, at_start: bool = False) -> str:
        snapshot = self._versions.start if at_start else self._versions.latest
        try:
            data = self._versions.snapshots.read(snapshot.workspace_hash, path)
        except WoodoxError:
            return ""
        return with_lf(encoding.decode(data)) if (encoding := detect_encoding(data)) else ""

    def run(self, command: str, restored: Collection[str] | None = None) -> Run:
        arguments: dict[str, object] = {"command": command}
        copy = None
        if restored is not None:
            arguments["in_a_copy_with_restored"] = sorted(restored)
            copy = self._copy(restored)
        seconds, began = self._time_limit(), time.monotonic()
        try:
            outcome = self._gate.record(
                "check", "run", arguments, lambda: self._shell.execute(command, seconds, copy)
            )
        finally:
            if copy:
                shutil.rmtree(copy.folder.parent, ignore_errors=True)
        if not self.changes():
            self._longest = max(self._longest, time.monotonic() - began)
        return Run(command, outcome.result, outcome.text, outcome.exit_code, outcome.refused)

    def _time_limit(self) -> float:
        """A slow suite gets the time that it needs, and an endless loop brought by Do does not."""
        if self._seconds:
            return self._seconds
        if not self.changes():
            return _BEFORE_ANY_WORK_SECONDS
        return max(DEFAULT_SECONDS, 3 * self._longest)

    def _copy(self, restored: Collection[str]) -> Copy:
        # Beside the scratch folder, where no earlier command can have left a link.
        folder = self._shell.policy.scratch.with_name("copy") / (self.workspace.name or "workspace")
        folder.parent.mkdir(parents=True, exist_ok=True)
        snapshots, start = self._versions.snapshots, self._versions.start.workspace_hash
        snapshots.export(self._versions.latest.workspace_hash, folder, start, set(restored))
        return Copy(folder, snapshots.borrowed())
