"""From the settings to an agent. What cannot be started is refused before anything is stored."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import get_args

from woodox.agents.outside.presets import PRESETS, Agent
from woodox.errors import UsageError
from woodox.models.prices import Prices
from woodox.settings.outside import AgentTable, ProtocolName
from woodox.settings.schema import Settings
from woodox.text import one_line

_PROTOCOLS = get_args(ProtocolName)
_TELL_NO_COST = ("codex", "command")
_PLAIN_WORD = re.compile(r"[\w./~@+ -]+")


def agent_for(settings: Settings) -> Agent:
    if settings.agent and settings.agent_command:
        raise UsageError("--agent and --agent-command each name the Do. Give only one.")
    if settings.agent_command:
        return Agent("command", settings.agent_command, "command")
    name, colon, command = (part.strip() for part in (settings.agent or "").partition(":"))
    name = name.lower()
    if name not in {*PRESETS, *settings.agents} and not (colon and name in _PROTOCOLS):
        known = ", ".join(sorted({*PRESETS, *settings.agents}))
        raise UsageError(
            f"There is no agent called '{one_line(name)}'. Give one of {known}; or acp:COMMAND; "
            "or an --agent-command."
        )
    table = settings.agents.get(name, AgentTable())
    protocol = table.protocol or (name if name in _PROTOCOLS else None)
    base = PRESETS.get(name) or PRESETS.get(protocol or "") or Agent(name, "", "command")
    if not (command := command if colon else table.command or base.command):
        raise UsageError(f"The agent '{name}' has no command. Give one, as in acp:COMMAND.")
    return replace(
        base,
        name=name,
        command=command,
        protocol=protocol or base.protocol,  # type: ignore[arg-type]
        env=(*base.env, *table.env),
        paths=[path.expanduser() for path in (*base.paths, *table.paths)],
    )


def demand_agent(settings: Settings, workspace: Path) -> None:
    agent = agent_for(settings)
    if not (words := words_of(agent)) and agent.protocol != "command":
        raise UsageError(f"The agent's command cannot be read: {one_line(agent.command)}")
    if words and _PLAIN_WORD.fullmatch(words[0]) and not _is_installed(words[0], workspace):
        remedy = f"Run `{agent.package}`, or put" if agent.package else "Install it, or put"
        raise UsageError(
            f"The agent's program `{words[0]}` is not installed, or cannot be run. "
            f"{remedy} its folder on PATH."
        )
    is_priced = not settings.max_cost or Prices(settings).cost(agent.name, 1, 1) is not None
    if agent.protocol in _TELL_NO_COST and not is_priced:
        raise UsageError(
            f"--max-cost needs a price, and `{agent.name}` reports none. "
            "Give --price IN,OUT, in dollars for a million tokens."
        )


def words_of(agent: Agent) -> list[str]:
    """Its command from the program's name on. None of it, if only a shell can read it."""
    lexer = shlex.shlex(agent.command, posix=True, punctuation_chars=";&|<>")
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return []
    while words and re.match(r"\w+=", words[0]):
        if words.pop(0).startswith("PATH="):
            return []
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111


def shell_argv(command: str, *arguments: str) -> list[str]:
    return [shutil.which("bash") or "/bin/sh", "-c", "--", command, *arguments]


def _is_installed(program: str, workspace: Path) -> bool:
    if "/" in program:
        return shutil.which(workspace / program) is not None
    if shutil.which(program):
        return True
    # Such as `cd` or `for`.
    asked = subprocess.run(shell_argv('command -v -- "$0"', program), capture_output=True)
    return asked.returncode == 0
