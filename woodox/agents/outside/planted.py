"""Settings through which an agent could run code unconfined, when the user next opens a tool.

A task may be to edit one, so the user is told and nothing is refused. Many are in no diff, as git
ignores them.
"""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from woodox.agents.desk import Desk
from woodox.ontology.nodes import Event
from woodox.text import inert, listed

_START_PROGRAMS = (
    *(".mcp.json", ".claude/settings*.json", ".claude/hooks/*", ".claude/agents/*"),
    *(".claude/commands/*", ".claude/skills/*/*", ".codex/*.toml", ".codex/hooks.json"),
    *(".codex/rules/*", ".gemini/settings.json", ".gemini/.env", ".qwen/settings.json"),
    *(".qwen/.env", "opencode.json*", ".opencode/opencode.json*", ".opencode/plugin*/*"),
    *(".opencode/tool*/*", ".cursor/mcp.json", ".cursor/hooks.json", ".vscode/mcp.json"),
    *(".vscode/tasks.json", ".vscode/settings.json", ".envrc"),
)


def tell_of_planted(desk: Desk, since: datetime) -> None:
    own = desk.bench.folder
    found = (
        path.relative_to(own) if top == own else path
        for top in (own, *desk.settings.allow_path)
        for glob in _START_PROGRAMS
        for path in top.glob(glob)
        if _has_changed(path, since)
    )
    if names := sorted(map(str, found)):
        text = (
            f"Written while the agent ran: {listed(names, 10)}. Such settings can start programs "
            "outside the sandbox, so read them before you open another agent or an editor here."
        )
        desk.graph.add(Event(kind="settings-written", text=inert(text)))


def _has_changed(path: Path, since: datetime) -> bool:
    """By the one time of a file that a program cannot set."""
    with suppress(OSError):
        return max(path.lstat().st_ctime, path.stat().st_ctime) > since.timestamp()
    return False
