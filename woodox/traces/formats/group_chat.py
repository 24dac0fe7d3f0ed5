"""Histories of several agents, as in Who&When: each message has its speaker's name."""

import re
from collections.abc import Sequence
from typing import Any

from woodox.traces.formats.conversation import text_of
from woodox.traces.formats.exit_codes import exit_code_in
from woodox.traces.formats.fields import keep, merge, objects, peek_text, take_text, take_time
from woodox.traces.formats.messages import ROLES, role_of
from woodox.traces.formats.origin import Origin
from woodox.traces.reading.json_stream import Record
from woodox.traces.trace import Action, Step, Trace

_TERMINAL = re.compile(r"computer_?terminal|(?:code_?)?executor", re.IGNORECASE)
_PERSON = re.compile(r"human|user|user_?proxy", re.IGNORECASE)
_CODE = re.compile(r"^[ \t]*```(\w*)[ \t]*\n(.*?)\n[ \t]*```", re.DOTALL | re.MULTILINE)
_SHELLS = {"sh", "bash", "shell", "console"}


def wrote(messages: Sequence[Any]) -> bool:
    """Whether the speakers are agents with names, rather than a user and an assistant."""
    said = objects(messages)
    if any("tool_calls" in message or "call_id" in message for message in said):
        return False
    roles = {peek_text(message, "role").lower() for message in said} - {""}
    if roles - ROLES.keys() and "assistant" not in map(role_of, said[:4]):
        return True
    names = {peek_text(message, "name") for message in said if role_of(message) != "system"}
    opens_with_agent = bool(said) and said[0].get("role") == "assistant"
    has_agents = len(names) > 2 or opens_with_agent or any(map(_TERMINAL.fullmatch, names))
    return "" not in names and roles <= {"user", "assistant", "system"} and has_agents


def read(records: Sequence[Record], origin: Origin) -> Trace:
    trace = Trace("multi-agent", "", [])
    for index, (line, message) in enumerate(records):
        if type(message) is not dict:
            origin.unknown(line, None)
            keep(trace.extra, "records", message)
            continue
        # "Orchestrator (-> WebSurfer)" is the Orchestrator. The whole role stays in `extra`.
        agent = take_text(message, "name") or role_of(message).partition(" (")[0]
        if message.get("role") == agent:
            del message["role"]
        step = Step("model", index=index, agent=agent or None, at=take_time(message, "timestamp"))
        step.text = text_of(message.pop("content", None), step.extra)
        merge(step.extra, message)
        if "system" in (agent, message.get("role")):
            step.role = "system"
        elif _PERSON.fullmatch(agent):
            step.role = "user"
        elif _TERMINAL.fullmatch(agent):
            _make_run(step, trace.steps)
        trace.steps.append(step)
    return trace


def _make_run(step: Step, earlier: list[Step]) -> None:
    """A terminal runs the code of the latest message that has some."""
    step.role = "tool"
    if (exit_code := exit_code_in(step.text)) is None:
        return
    written = (_CODE.findall(before.text) for before in reversed(earlier[-10:]))
    blocks: list[tuple[str, str]] = next(filter(None, written), [])
    arguments: dict[str, str] = {}
    for language, code in blocks:
        name = "command" if language in _SHELLS else "code"
        arguments[name] = f"{arguments[name]}\n{code}" if name in arguments else code
    step.actions.append(Action("terminal", arguments, step.text, exit_code))
    step.text = ""
