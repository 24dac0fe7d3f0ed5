"""Replies and results as the log keeps them, and Do's conversation read back from it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from woodox.memory.blackboard import read_whole
from woodox.memory.log import Log
from woodox.models.protocol import Call, Reply
from woodox.ontology.nodes import Note
from woodox.ontology.terms import Document, type_of
from woodox.tools.gate import REFUSED, WRITES_NOTHING, Outcome


@dataclass(frozen=True)
class Step:
    """One reply, with the outcomes of as many of its calls as were made."""

    iri: str
    reply: Reply
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def calls_left(self) -> list[Call]:
        return list(self.reply.calls[len(self.outcomes) :])


def reply_as_json(reply: Reply, mask: Callable[[Any], Any] = lambda value: value) -> str:
    calls = [vars(call) | {"arguments": mask(call.arguments)} for call in reply.calls]
    whole = {"text": mask(reply.text), "calls": calls, "cut_short": reply.cut_short}
    # In ASCII, so that the log keeps every character of a file that is yet to be written.
    return json.dumps(whole, default=str)


def reply_from_json(text: str) -> Reply:
    whole = json.loads(text)
    return Reply(**whole | {"calls": [Call(**call) for call in whole.get("calls", ())]})


def read_reply(log: Log, model_call: Document) -> Reply:
    if "reply" not in model_call:
        return Reply(model_call["text"])
    return reply_from_json(log.blob(model_call["reply"]) or "{}")


def read_outcome(log: Log, call: Document, result: Document) -> Outcome:
    """`call` is as it stands once `result` has closed it."""
    if result["@type"][0] == "wx:Refusal":
        return Outcome(call["@id"], result["@id"], f"Refused: {result['reason']}", REFUSED, True)
    text = ("content" in result and log.blob(result["content"])) or result["text"]
    interrupted = call.get("interrupted", False)
    return Outcome(call["@id"], result["@id"], text, call.get("exitCode", 1), False, interrupted)


def read_arguments(log: Log, call: Document) -> Document:
    whole = read_whole(log, call["@id"]) if "content" in call else call
    arguments: Document = json.loads((whole or call)["arguments"], strict=False)
    return arguments


def finished(log: Log, task: str, after: int = 0) -> Iterator[tuple[Document, Document | None]]:
    """A task's new nodes in order, with each tool call put off until it comes with its result."""
    open_calls: dict[str, Document] = {}
    for record in log.history(task, after):
        node = record.document
        match type_of(node):
            case None if node["@id"] in open_calls:
                open_calls[node["@id"]] |= node
            case "wx:ToolCall":
                open_calls[node["@id"]] = node
            case "wx:ToolResult" | "wx:Refusal" if node["wasGeneratedBy"] in open_calls:
                yield open_calls.pop(node["wasGeneratedBy"]), node
            case str():
                yield node, None


def read_conversation(log: Log, task: str) -> Iterator[Step | Note]:
    """Do's steps, each followed by what it was told next."""
    step: Step | None = None
    held: list[Step | Note] = []
    for node, result in finished(log, task):
        kind = node["@type"][0]
        if kind == "wx:Note":
            held.append(Note.model_validate(node))
        elif kind == "wx:ModelCall" and node["role"] == "do":
            yield from held
            held = [step := Step(node["@id"], read_reply(log, node))]
        elif result and step and step.calls_left and _counts_for(step, node):
            step.outcomes.append(read_outcome(log, node, result))
    yield from held


def _counts_for(step: Step, call: Document) -> bool:
    # Such a call does no harm twice, so if it was cut off it is simply made again.
    is_repeated = call.get("interrupted") and call["tool"] in WRITES_NOTHING
    return call["wasInformedBy"] == step.iri and not is_repeated
