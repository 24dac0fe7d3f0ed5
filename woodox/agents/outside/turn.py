"""One run of an agent's program, as a protocol sees it."""

import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from woodox.agents.desk import Desk
from woodox.agents.outside.calls import Arguments, Calls
from woodox.agents.outside.steps import Steps
from woodox.errors import ToolError
from woodox.text import one_line
from woodox.tools.dialogue import Dialogue

Message = dict[str, Any]
# A banner or a warning among the messages does no harm.
_MOST_STRAY_LINES = 1000
_QUOTED_FROM = 8000


@dataclass(frozen=True)
class Turn:
    """A `ToolError` from here says what the agent did wrong, as in "printed nothing"."""

    desk: Desk
    prompt: str
    resumes: str | None
    """The session to go on with."""
    steps: Steps
    calls: Calls
    folder: Path
    """The workspace, as the agent sees it."""
    program: Dialogue

    def path(self, given: str) -> str:
        """As Woodox's own tools would name it."""
        path = Path(os.path.normpath(given))
        return str(path.relative_to(self.folder) if path.is_relative_to(self.folder) else path)

    def quoted(self, words: str) -> str:
        """The agent's words, fit for a reason."""
        return one_line(self.desk.secrets.mask(words[:_QUOTED_FROM]), 300)

    def send(self, message: Message) -> None:
        self.program.send(json.dumps(message) + "\n")

    def messages(self, marked_by: str) -> Iterator[Message]:
        """Each line that is a JSON object with that key. The program must not end first."""
        seconds, strays, stray = self.desk.shell.seconds, 0, ""
        deadline = time.monotonic() + seconds
        try:
            while (line := self.program.line(deadline)) is not None:
                if marked_by in (message := _parsed(line)):
                    yield message
                    deadline = time.monotonic() + seconds
                    continue
                if line.strip():
                    said = self.quoted(line[:_QUOTED_FROM].decode(errors="replace"))
                    stray = f', and printed what its protocol does not allow: "{said}"'
                if (strays := strays + 1) > _MOST_STRAY_LINES:
                    raise ToolError(f"gave no answer in {_MOST_STRAY_LINES:,} lines{stray}")
        except TimeoutError:
            raise ToolError(f"sent no message for {seconds:g} s (--tool-timeout){stray}") from None
        raise ToolError(f"exited with status {self.program.exit_code} before it answered{stray}")

    def infer_call(self, key: str, tool: str, arguments: Arguments) -> None:
        """For a stream that marks no steps: a call is a new one unless it joins another."""
        if not (self.calls.knows(key) or self.calls.are_open or self.steps.is_under_way):
            self.steps.begin()
        self.calls.begin(key, tool, arguments)


def amount(value: object) -> float:
    """A figure from an agent, who may have sent anything."""
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else 0


def tokens(usage: object, *names: str) -> int:
    return int(sum(amount(usage.get(name)) for name in names)) if isinstance(usage, dict) else 0


def text_of(content: object) -> str:
    """The words in a string, a content block or a list of them."""
    match content:
        case str(text) | {"text": str(text)}:
            return text
        case {"content": inner}:
            return text_of(inner)
        case list(blocks):
            return "\n".join(filter(None, map(text_of, blocks)))
    return ""


def _parsed(line: bytes) -> Message:
    try:
        value = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
