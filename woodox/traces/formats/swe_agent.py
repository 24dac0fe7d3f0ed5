"""SWE-agent: a `trajectory` of steps, a `history` of messages that tells it again, or both."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from woodox.traces.formats.conversation import action_of, text_of
from woodox.traces.formats.exit_codes import exit_code_in
from woodox.traces.formats.fields import (
    Json,
    decoded,
    keep,
    merge,
    objects,
    peek,
    peek_text,
    take_list,
    take_objects,
    take_text,
)
from woodox.traces.formats.messages import read_messages
from woodox.traces.formats.origin import Origin
from woodox.traces.formats.totals import charge_totals
from woodox.traces.reading.json_stream import Record
from woodox.traces.trace import Action, Step, Trace

_OWN_COMMAND = re.compile(
    r"\s*(open|goto|scroll_up|scroll_down|create|edit|insert|append|submit|search_dir|search_file"
    r"|find_file|filemap|str_replace_editor|set_cursors|exit_\w+)(?:\s|$)"
)
_BLOCK = re.compile(r"^```\w*\n(.*?)\n```", re.DOTALL | re.MULTILINE)
_TASK = re.compile(r"ISSUE:\n(.*)\n\s*INSTRUCTIONS:|<pr_description>(.*)</pr_description>", re.S)
_REJECTED_EDIT = "Your proposed edit has introduced new syntax error"


def is_document(record: Json) -> bool:
    steps = record.get("trajectory")
    first = steps[0] if type(steps) is list and steps else None
    if type(first) is dict:
        return type(first.get("action")) is str and "observation" in first
    return steps == [] and "history" in record and "info" in record


def wrote(messages: Sequence[Any]) -> bool:
    """Whether a bare message list is this agent's history."""
    opening = objects(list(messages[:4]))
    prompts = (peek_text(m, "system_prompt") or peek_text(m, "content") for m in opening[:1])
    return any("thought" in message and "action" in message for message in opening) or any(
        "special interface" in prompt and "DISCUSSION" in prompt for prompt in prompts
    )


def read_document(document: Json, line: int, origin: Origin) -> Iterator[Trace]:
    trace = read([(line, message) for message in take_list(document, "history")], origin)
    if records := take_objects(document, "trajectory"):
        trace.workspace = peek_text(decoded(records[0].get("state")), "working_dir")
        trace.steps = list(_steps_of(records, trace))
    config = decoded(document.get("replay_config"))
    for step in trace.steps:
        if step.role == "model":
            step.model = peek_text(config, "agent", "model", "name") or None
    names = "tokens_sent", "tokens_received", "instance_cost"
    charge_totals(trace, *(peek(document, "info", "model_stats", name) for name in names))
    merge(trace.extra, document)
    yield trace


def read(records: Sequence[Record], origin: Origin) -> Trace:
    for _, message in records:
        if type(message) is dict and message.get("is_demo") is True:
            # Another run, shown as an example.
            message["demo"] = {name: message.pop(name, None) for name in ("role", "tool_calls")}
            message["role"] = "system"
    trace = read_messages(records, origin)
    trace.format = trace.agent = "swe-agent"
    steps: list[Step] = []
    for step in trace.steps:
        last = steps[-1].actions[-1] if steps and steps[-1].actions else None
        if step.role == "model":
            _take_command(step)
        elif last and last.result is None and step.role != "system":
            last.result, last.exit_code = step.text, _exit_code(step.text)
            merge(last.extra, step.extra)
            continue
        step.text = step.text or take_text(step.extra, "system_prompt")
        steps.append(step)
    trace.steps = steps
    task = next((step.text for step in steps if step.role == "user"), "")
    trace.goal = (found[1] or found[2] or "").strip() if (found := _TASK.search(task)) else task
    return trace


def _take_command(step: Step) -> None:
    if peek_text(step.extra, "thought") in step.text:
        step.extra.pop("thought", None)
    if not step.actions:
        commands = [take_text(step.extra, "action")] if "action" in step.extra else []
        step.actions = [_action(text) for text in commands or _BLOCK.findall(step.text)[-1:]]


def _action(command: str) -> Action:
    own = _OWN_COMMAND.match(command)
    return Action(own[1] if own else "bash", {"command": command.strip()})


def _exit_code(result: str) -> int | None:
    return 1 if result.lstrip().startswith(_REJECTED_EDIT) else exit_code_in(result)


def _steps_of(records: list[Json], trace: Trace) -> Iterator[Step]:
    """The trajectory's steps, after the history's opening, with what only the history has."""
    history = trace.steps
    first = next((n for n, step in enumerate(history) if step.role == "model"), len(history))
    for step in history[:first]:
        step.index = 0
        yield step
    untold = history[first:]
    for index, record in enumerate(records):
        text = take_text(record, "response") or peek_text(record, "thought")
        twin = next((step for step in untold[:4] if step.text == text and step.actions), None)
        if twin:
            untold = [step for step in untold if step is not twin]
        step = twin or Step("model", text)
        step.index = index
        _take_record(step, record, has_history=bool(history))
        yield step
    for step in untold:
        keep(trace.extra, "history", {"role": step.role, "content": step.text, **step.extra})


def _take_record(step: Step, record: Json, has_history: bool) -> None:
    calls = [action_of(call) for call in take_objects(record, "tool_calls")]
    step.actions = step.actions or calls or [_action(take_text(record, "action"))]
    action, command = step.actions[0], peek_text(record, "action")
    if command == step.extra.get("action") or command.strip() == peek(action.arguments, "command"):
        record.pop("action", None)
    if record.get("observation") is not None:
        shown, action.result = action.result or "", text_of(record.pop("observation"), action.extra)
        action.exit_code = _exit_code(action.result)
        merge(action.extra, {"shown_with": shown.replace(action.result, "", 1)})
    if peek_text(record, "thought") in step.text:
        record.pop("thought", None)
    for name in ("query", "messages") if has_history else ():
        take_list(record, name)  # The whole history so far, once more for each step.
    merge(step.extra, record)
