"""mini-swe-agent: a message list whose commands are in the text (1.x) or are tool calls (2.x)."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from woodox.traces.formats.exit_codes import exit_code_in
from woodox.traces.formats.fields import (
    Json,
    inner,
    merge,
    objects,
    peek,
    peek_text,
    rest,
    take_cost,
    take_int,
    take_list,
    take_text,
    take_time,
    take_usage,
)
from woodox.traces.formats.messages import read_messages
from woodox.traces.formats.origin import Origin
from woodox.traces.formats.totals import charge_totals
from woodox.traces.reading.json_stream import Record
from woodox.traces.trace import Action, Step, Trace

_FENCES = (
    ("```mswea_bash_command", "\n```"),
    ("<mswea_bash_command>", "</mswea_bash_command>"),
    ("<bash_code>", "</bash_code>"),
    ("```bash", "\n```"),
)
_SUBMIT_WORDS = ("COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "MINI_SWE_AGENT_FINAL_OUTPUT")
_REFUSALS = ("Please always provide EXACTLY ONE action", "Format error", "Command not executed")
_TASK = re.compile(
    r"<pr_description>\s*(?:Consider the following PR description:)?(.*)</pr_description>"
    r"|Please solve this issue:(.*)\n\nYou can execute bash commands",
    re.DOTALL,
)


def is_document(record: Json) -> bool:
    named = peek_text(record, "trajectory_format").startswith("mini-swe-agent")
    early = "submission" in inner(record, "info") and "exit_status" in record["info"]
    return (named or early) and type(record.get("messages")) is list


def wrote(messages: Sequence[Any]) -> bool:
    """Whether a bare message list is this agent's."""
    texts = [str(peek(message, "content")) for message in messages[:6]]
    is_told_how_to_submit = any(sign in text for text in texts[:2] for sign in _SUBMIT_WORDS)
    return is_told_how_to_submit or any("<returncode>" in text[:50] for text in texts[2:])


def read_document(document: Json, line: int, origin: Origin) -> Iterator[Trace]:
    trace = read([(line, message) for message in take_list(document, "messages")], origin)
    config = peek(document, "info", "config")
    model = peek_text(config, "model", "model_name") or None
    trace.workspace = peek_text(config, "environment", "cwd")
    for step in trace.steps:
        if step.role == "model":
            step.model = step.model or model
    charge_totals(trace, cost=peek(document, "info", "model_stats", "instance_cost"))
    merge(trace.extra, document)
    yield trace


def read(records: Sequence[Record], origin: Origin) -> Trace:
    trace = read_messages(records, origin)
    trace.format = trace.agent = "mini-swe-agent"
    steps: list[Step] = []
    for step in trace.steps:
        last = steps[-1].actions[-1] if steps and steps[-1].actions else None
        if step.role == "model":
            _take_details(step)
        elif step.extra and peek(step.extra, "extra", "interrupt_type") == "FormatError":
            steps.append(_malformed_reply(step))
        elif last and last.result is None and (step.role != "system" or _is_submission(step)):
            if not (step.text.startswith(_REFUSALS) and last.call_id is None):
                last.result, last.exit_code = step.text, exit_code_in(step.text)
                merge(last.extra, step.extra)
                continue
            steps[-1].actions.pop()
        steps.append(step)
    trace.steps = steps
    for step in steps:
        for action in step.actions:
            if action.extra:
                _take_outcome(action)
    task = next((step.text for step in steps if step.role == "user"), "")
    trace.goal = (found[1] or found[2] or "").strip() if (found := _TASK.match(task)) else task
    return trace


def _malformed_reply(complaint: Step) -> Step:
    """2.x pays for a reply that it cannot parse, and records it only inside its complaint."""
    details = complaint.extra.pop("extra")
    reply = Step("model", take_text(details, "model_response"), complaint.index)
    reply.extra = {"extra": details}
    _take_details(reply)
    reply.actions.clear()
    return reply


def _is_submission(step: Step) -> bool:
    return bool(peek(step.extra, "extra", "exit_status") == "Submitted")


def _take_details(step: Step) -> None:
    listed = _take_response(step, step.extra["extra"]) if inner(step.extra, "extra") else []
    if not step.actions:
        commands = listed or _commands_in(step.text)
        step.actions = [Action("bash", {"command": command}) for command in commands]
    for action in step.actions:
        action.at = step.at


def _take_response(step: Step, details: Json) -> list[str]:
    """Returns the commands that the agent says it found in the reply."""
    response = inner(details, "response")
    step.cost = take_cost(details, "cost") or step.cost
    step.at = take_time(details, "timestamp") or take_time(response, "created") or step.at
    step.model = take_text(response, "model") or step.model
    if usage := inner(response, "usage"):
        take_usage(step, usage)
    for choice in objects(response.get("choices"))[:1]:
        echo = inner(choice, "message")
        step.reasoning = take_text(echo, "reasoning", "reasoning_content") or step.reasoning
        if echo.get("content") == step.text:
            del echo["content"]
        if step.actions:
            echo.pop("tool_calls", None)
    return [peek_text(action, "command") for action in take_list(details, "actions")]


def _commands_in(text: str) -> list[str]:
    """The agent runs nothing unless a reply has exactly one block."""
    for opening, closing in _FENCES:
        if opening in text and (blocks := list(_blocks_in(text, opening, closing))):
            return blocks if len(blocks) == 1 else []
    return []


def _blocks_in(text: str, opening: str, closing: str) -> Iterator[str]:
    end = 0
    while (start := text.find(opening, end)) >= 0 and (end := text.find(closing, start)) >= 0:
        block, end = text[start + len(opening) : end], end + len(closing)
        if opening.endswith(">") or not block.partition("\n")[0].strip():
            yield block.strip()


def _take_outcome(action: Action) -> None:
    if details := inner(action.extra, "extra"):
        if (exit_code := take_int(details, "returncode")) is not None:
            action.exit_code = exit_code
        action.ended_at = take_time(details, "timestamp")
        if peek_text(details, "raw_output") in (action.result or ""):
            details.pop("raw_output", None)
        action.extra = rest(action.extra)
