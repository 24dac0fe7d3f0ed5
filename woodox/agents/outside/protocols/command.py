"""Any command: its instructions on standard input, and its answer on standard output."""

import time

from woodox.agents.desk import Desk
from woodox.agents.outside.steps import Spent
from woodox.agents.outside.turn import Turn
from woodox.errors import ToolError
from woodox.text import estimate_tokens

ASKS = False
HAS_SESSIONS = False
_MOST_BYTES = 4 * 1024 * 1024


def flags(desk: Desk, resumes: str | None) -> list[str]:
    return []


def talk(turn: Turn) -> str:
    settings, output = turn.desk.settings, bytearray()
    # It shows no sign of life that could be told from a hang, so all of it is one command.
    seconds = settings.tool_timeout or settings.cycle_timeout
    deadline = time.monotonic() + seconds
    turn.program.send(turn.prompt + "\n", is_last=True)
    try:
        while (line := turn.program.line(deadline)) is not None:
            output += line + b"\n"
            if len(output) > _MOST_BYTES:
                raise ToolError("printed an answer of over 4 MB")
    except TimeoutError:
        raise ToolError(f"timed out after {seconds:g} s (--tool-timeout)") from None
    answer = output.decode("utf-8-sig", errors="replace")
    turn.steps.hear(answer)
    turn.steps.spend(Spent(estimate_tokens(turn.prompt), estimate_tokens(answer), estimated=True))
    if code := turn.program.exit_code:
        last = turn.quoted(answer.strip().rpartition("\n")[2])
        raise ToolError(f"exited with status {code}" + f', after printing "{last}"' * bool(last))
    return answer
