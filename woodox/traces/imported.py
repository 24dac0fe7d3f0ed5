"""An imported task's nodes as the trace that they were made from."""

import json
from datetime import datetime
from typing import Any

from woodox.memory.log import Log
from woodox.ontology.terms import Document, type_of
from woodox.traces.importing.naming import tail
from woodox.traces.importing.packing import UNKNOWN_MODEL
from woodox.traces.trace import Action, Step, Trace

_STEPS = ("wx:ModelCall", "wx:Message")


def rest_of(log: Log, node: Document) -> Document:
    """What the node keeps that has no term. The source's own fields are under `source`."""
    text = log.blob(node["extraContent"]) if "extraContent" in node else node.get("extra")
    rest: Document = json.loads(text or "{}")
    return rest


def whole(log: Log, node: Document, key: str) -> str:
    text: str = ("content" in node and log.blob(node["content"])) or node[key]
    return text


def arguments_of(log: Log, call: Document) -> Any:
    try:
        return json.loads(text := whole(log, call, "arguments"), strict=False)
    except ValueError:
        return text


def moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def unpacked(log: Log, task: Document) -> Trace:
    nodes = log.nodes(task["@id"])
    own = {node["@id"] for node in nodes}
    copied: dict[str, str] = {}
    for copy in [node for node in nodes if type_of(node) == "wx:Copy"]:
        if copy["copyOf"] not in own:
            inner = json.loads(log.blob(copy["content"]) or "[]")
            copied |= {node["@id"]: copy["@id"] for node in inner}
            nodes += inner
    steps: dict[str, Step] = {}
    actions: dict[str, Action] = {}
    # Steps come first: a span that was late may be the step of a call that is already stored.
    for node in sorted(nodes, key=lambda node: type_of(node) not in _STEPS):
        iri: str = node["@id"]
        match type_of(node):
            case kind if kind in _STEPS:
                steps[tail(iri)] = _step(log, node, copied.get(iri, iri))
            case "wx:ToolCall":
                rest = rest_of(log, node)
                actions[iri] = _action(log, node, rest, copied.get(iri, iri))
                steps[rest.get("step") or tail(node["wasInformedBy"])].actions.append(actions[iri])
            case "wx:ToolResult":
                actions[node["wasGeneratedBy"]].result = whole(log, node, "text")
    if "undated" in (rest := rest_of(log, task)):
        for step in steps.values():
            step.at = None
        for action in actions.values():
            action.at = None
    return Trace(
        format=task["format"],
        key=rest["key"],
        steps=sorted(steps.values(), key=lambda step: step.index),
        goal=rest.get("goal") or task["goal"],
        agent=task.get("agent"),
        workspace=task["workspace"],
        parent=rest.get("parent")
        or rest_of(log, log.node(task.get("parent", "")) or {}).get("key"),
        succeeded=task.get("succeeded"),
        source=task["source"],
        extra=rest.get("source", {}),
        iri=task["@id"],
    )


def _step(log: Log, node: Document, iri: str) -> Step:
    rest = rest_of(log, node)
    model = node.get("model", rest.get("model"))
    counts = {} if node.get("estimated") else node
    return Step(
        role="model" if type_of(node) == "wx:ModelCall" else node["role"],
        text=whole(log, node, "text"),
        index=node["stepIndex"],
        agent=node.get("agent"),
        model=None if model == UNKNOWN_MODEL else model,
        reasoning=rest.get("reasoning") or node.get("reasoning", ""),
        input_tokens=counts.get("inputTokens", rest.get("input_tokens")),
        output_tokens=counts.get("outputTokens", rest.get("output_tokens")),
        cost=node.get("cost", rest.get("cost")),
        at=None if "undated" in rest else moment(node["createdAt"]),
        ended_at=moment(node.get("endedAtTime", rest.get("ended_at"))),
        key=rest.get("key"),
        extra=rest.get("source", {}),
        iri=iri,
    )


def _action(log: Log, call: Document, rest: Document, iri: str) -> Action:
    return Action(
        tool=call["tool"],
        arguments=arguments_of(log, call),
        exit_code=call.get("exitCode"),
        call_id=rest.get("call_id"),
        at=None if "undated" in rest else moment(call["createdAt"]),
        ended_at=moment(call.get("endedAtTime")),
        extra=rest.get("source", {}),
        iri=iri,
    )
