"""Codex CLI's `exec --json`. It tells of each call, but does not ask."""

import shlex
from contextlib import suppress

from woodox.agents.desk import Desk
from woodox.agents.outside.history import UNSEEN
from woodox.agents.outside.steps import Spent
from woodox.agents.outside.turn import Message, Turn, text_of, tokens
from woodox.errors import ToolError

ASKS = False
HAS_SESSIONS = True


def flags(desk: Desk, resumes: str | None) -> list[str]:
    # Its own sandbox cannot start inside ours. Where there is none of ours, it keeps its own.
    inner = "danger-full-access" if desk.shell.sandboxed else "workspace-write"
    words = ["exec", "--json", "--skip-git-repo-check", "--sandbox", inner]
    return [*words, *(["resume", "--", resumes] if resumes else []), "-"]


def talk(turn: Turn) -> str:
    turn.program.send(turn.prompt, is_last=True)
    steps, answer = turn.steps, ""
    for event in turn.messages("type"):
        match event:
            case {"type": "thread.started", "thread_id": str(session)}:
                steps.session = session
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                steps.hear("\n" * bool(steps.last_words()) + (answer := text))
            case {"type": "item.completed", "item": {"type": "reasoning", "text": str(text)}}:
                steps.hear(thought=text)
            case {"type": "item.started" | "item.completed" as kind, "item": dict(item)}:
                _see_call(turn, item, has_ended=kind == "item.completed")
            case {"type": "turn.failed"}:
                error = event.get("error")
                said = text_of(error.get("message") if isinstance(error, dict) else error)
                raise ToolError(f"failed: {turn.quoted(said)}")
            case {"type": "turn.completed"}:
                break
    usage = event.get("usage")
    total = Spent(tokens(usage, "input_tokens"), tokens(usage, "output_tokens"))
    steps.settle(total, of_session=total.tokens_in > steps.earlier.tokens_in)
    return answer


def _see_call(turn: Turn, item: Message, *, has_ended: bool) -> None:
    text, code = "", int(item.get("status") in ("failed", "declined"))
    calls: list[tuple[str, Message]] = []
    match item:
        case {"type": "command_execution", "command": str(command)}:
            calls = [("run", {"command": _unwrapped(command)})]
            text, given = text_of(item.get("aggregated_output")), item.get("exit_code")
            code = given if isinstance(given, int) and abs(given) < 1000 else 1
        case {"type": "file_change", "changes": list(changes)}:
            for change in changes:
                if isinstance(change, dict) and isinstance(path := change.get("path"), str):
                    tool = "write_file" if change.get("kind") == "add" else "edit_file"
                    calls.append((tool, {"path": turn.path(path)}))
        case {"type": "mcp_tool_call", "server": str(server), "tool": str(tool)}:
            given = item.get("arguments")
            calls = [(f"mcp__{server}__{tool}", given if isinstance(given, dict) else {})]
            text = text_of(item.get("result"))
        case {"type": "web_search", "query": str(query)} if has_ended:
            calls = [("web_search", {"query": query})]
        case {"type": "collab_tool_call"}:
            # A subagent's commands are not in the stream.
            calls = [("subagent", {"prompt": item.get("prompt"), UNSEEN: True})]
    keys = [f"{item.get('id')} {number}" for number in range(len(calls))]
    for key, call in zip(keys, calls, strict=True):
        turn.infer_call(key, *call)
    for key in keys if has_ended else ():
        turn.calls.end(key, text, code)


def _unwrapped(command: str) -> str:
    """Less the shell that runs it, which would pass for a script that may run anything."""
    with suppress(ValueError):
        match shlex.split(command):
            case [shell, "-c" | "-lc", inner] if shell.endswith("sh"):
                return inner
    return command
