"""What was in the prompt of a model call."""

from typing import Any

from woodox.memory.digest.record import HEADING
from woodox.memory.log import Log
from woodox.ontology.terms import Document
from woodox.service.views.steps import as_text, node_named, parsed


def read_prompt(log: Log, iri: str) -> Document:
    """The messages as they were logged, or None unless the log has all of them. None is guessed."""
    line = {iri: (call := node_named(log, iri))}
    while (earlier := call.get("extends")) and earlier not in line:
        line[earlier] = call = log.node(earlier) or {}
    pieces = [parsed(log.blob(each.get("prompt", ""))) for each in reversed(line.values())]
    if earlier or not all(isinstance(piece, list) for piece in pieces):
        return {"messages": None, "carried": 0}
    return {
        "messages": [_message(message) for piece in pieces for message in piece],
        "carried": sum(map(len, pieces[:-1])),
    }


def read_added(log: Log, iri: str) -> Document:
    """Only the messages that a call added to those of the call that it `extends`."""
    call = log.node(iri) or {}
    piece = parsed(log.blob(call.get("prompt", "")))
    messages = [_message(message) for message in piece] if isinstance(piece, list) else None
    return {"messages": messages, "extends": call.get("extends")}


def _message(message: Any) -> Document:
    given = message if isinstance(message, dict) else {"content": message}
    text = as_text(given.get("content") or "")
    calls = given.get("tool_calls")
    return {
        "role": as_text(given.get("role", "user")),
        "text": text,
        "calls": [_call(call) for call in calls] if isinstance(calls, list) else [],
        "holds_record": HEADING in text,
    }


def _call(call: Any) -> str:
    match call:
        case {"function": {"name": name, "arguments": arguments}}:
            return f"{as_text(name)} {as_text(arguments)}"
    return as_text(call)
