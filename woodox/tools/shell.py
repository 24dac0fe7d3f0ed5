"""The `run` tool: a shell command, in the sandbox if there is one."""

import errno
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from woodox.errors import ToolError
from woodox.text import plain
from woodox.tools.process import run_process
from woodox.tools.sandbox.bubblewrap import Copy, bubblewrap
from woodox.tools.sandbox.policy import PRIVATE_FOLDERS, Policy
from woodox.tools.sandbox.seatbelt import seatbelt
from woodox.tools.text_file import encodable
from woodox.tools.tool import Output

DEFAULT_SECONDS = 600.0


@dataclass(frozen=True)
class Shell:
    policy: Policy
    sandboxed: bool
    poll: Callable[[], None]
    seconds: float = DEFAULT_SECONDS
    pulse: Path = Path(os.devnull)

    def run(self, command: str) -> Output:
        """Run a shell command in the workspace, with no input. Its children end when it does."""
        return self.execute(command, self.seconds)

    def execute(self, command: str, seconds: float, copy: Copy | None = None) -> Output:
        if "\0" in command:
            raise ToolError("The command holds a NUL character.")
        command = encodable(command)
        for name in PRIVATE_FOLDERS:
            (self.policy.scratch / name).mkdir(parents=True, exist_ok=True)
        # A mount cannot guard a file that is not there.
        absent = [path for path in self.policy.guarded if not os.path.lexists(path)]
        try:
            text, exit_code = self._start(command, seconds, copy)
        finally:
            notes = [_set_aside(path) for path in absent if os.path.lexists(path)]
        return Output(plain(text + "".join(notes)), exit_code)

    def _start(self, command: str, seconds: float, copy: Copy | None) -> Output:
        folder, wrapper = self.policy.workspace, []
        if self.sandboxed and sys.platform != "darwin":
            wrapper = bubblewrap(self.policy, copy)
        else:
            wrapper = seatbelt(self.policy, copy) if self.sandboxed else []
            if copy:
                folder = copy.folder
                self._link_borrowed(copy)
        argv = [*wrapper, shutil.which("bash") or "/bin/sh", "-c", "--", command]
        try:
            return run_process(
                argv, folder, self.policy.environment(), seconds, self.poll, self.pulse
            )
        except OSError as error:
            if error.errno == errno.E2BIG:
                raise ToolError("The command is too long. Write it to a file first.") from error
            raise ToolError(f"The command could not start: {error}.") from error

    def _link_borrowed(self, copy: Copy) -> None:
        for name in filter(copy.has_room_for, copy.borrowed):
            if not (link := copy.folder / name).exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(self.policy.workspace / name)


def _set_aside(path: Path) -> str:
    """Rename it, not delete it: the user may have made it while the command ran."""
    aside = path.rename(path.with_name(f"{path.name}.refused-{os.urandom(3).hex()}"))
    return f"\n[Only the user may create {path}. It was renamed to {aside.name}.]"
