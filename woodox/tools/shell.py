"""The `run` tool: a shell command in the sandbox or, without one, with a person's consent."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass

from woodox.errors import Refused, ToolError
from woodox.text import plain
from woodox.tools.process import run_process
from woodox.tools.sandbox.bubblewrap import Copy, bubblewrap
from woodox.tools.sandbox.policy import Policy
from woodox.tools.sandbox.seatbelt import seatbelt
from woodox.tools.tool import Output

DEFAULT_SECONDS = 600.0
Approver = Callable[[str], bool]


@dataclass(frozen=True)
class Shell:
    policy: Policy
    sandboxed: bool
    approve: Approver | None
    poll: Callable[[], None]
    seconds: float = DEFAULT_SECONDS

    def run(self, command: str) -> Output:
        """Run a shell command in the workspace, with no input. Its children end when it does."""
        return self.execute(command, self.seconds)

    def execute(self, command: str, seconds: float, copy: Copy | None = None) -> Output:
        if "\0" in command:
            raise ToolError("The command holds a NUL character.")
        if not self.sandboxed:
            self._ask(command)
        (self.policy.scratch / "tmp").mkdir(parents=True, exist_ok=True)
        folder, wrapper = self.policy.workspace, []
        if self.sandboxed and sys.platform != "darwin":
            wrapper = bubblewrap(self.policy, copy)
        else:
            wrapper = seatbelt(self.policy) if self.sandboxed else []
            if copy:
                folder = copy.folder
                self._link_borrowed(copy)
        argv = [*wrapper, shutil.which("bash") or "/bin/sh", "-c", command]
        text, exit_code = run_process(argv, folder, self.policy.environment(), seconds, self.poll)
        return Output(plain(text), exit_code)

    def _ask(self, command: str) -> None:
        if self.approve is None:
            raise Refused(
                "sandbox",
                "There is no sandbox, and no terminal at which to approve the command. "
                "The user can install a sandbox, or pass --yes.",
            )
        if not self.approve(command):
            raise Refused("sandbox", "There is no sandbox, and the user declined the command.")

    def _link_borrowed(self, copy: Copy) -> None:
        for name in copy.borrowed:
            if not (link := copy.folder / name).exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(self.policy.workspace / name)
