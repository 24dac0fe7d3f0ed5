"""A task in a store as a trace, whether it was imported or is one of our own."""

import json
from collections.abc import Iterator
from heapq import merge

from woodox.memory.log import Log
from woodox.ontology.terms import Document, type_of
from woodox.runtime.result import read_task
from woodox.traces.imported import arguments_of, moment, unpacked, whole
from woodox.traces.trace import Action, Step, Trace

OWN_FORMAT = "woodox"


def trace_of(log: Log, task: str) -> Trace:
    """In one of our own, a step's `agent` is its role, as `do`, or in a part, as `do:parser`.

    Check's own commands are the steps of role `tool` whose agent's role is `check`.
    """
    node = read_task(log, task)
    if "format" in node:
        return unpacked(log, node)
    members = (_steps(log, iri, is_part=iri != task) for iri in log.family(task))
    steps = list(merge(*members, key=lambda step: step.at.timestamp() if step.at else 0))
    for index, step in enumerate(steps):
        step.index = index
    return Trace(
        format=OWN_FORMAT,
        key=task,
        steps=steps,
        goal=node["goal"],
        agent="woodox",
        workspace=node["workspace"],
        parent=node.get("parent"),
        extra={key: node[key] for key in ("status", "level", "summary", "output", "reason")},
        iri=task,
    )


def _steps(log: Log, task: str, is_part: bool) -> Iterator[Step]:
    nodes = log.nodes(task)
    part = log.node(nodes[0]["carriesOut"]) if is_part else None
    suffix = f":{part.get('name') or part['position']}" if part else ""
    steps: dict[str, Step] = {}
    actions: dict[str, Action] = {}
    for node in nodes:
        iri, step = node["@id"], None
        match type_of(node):
            case "wx:Task":
                step = Step("system" if is_part else "user", node["goal"])
            case "wx:Intervention" if node["kind"] == "steer":
                step = Step("user", node["text"])
            case "wx:Note":
                step = Step("system", node["text"])
            case "wx:ModelCall":
                step = _reply(log, node, suffix)
            case "wx:ToolCall":
                actions[iri] = action = _action(log, node)
                cause = steps.get(node["wasInformedBy"])
                if cause and cause.role == "model":
                    cause.actions.append(action)
                else:
                    step = Step("tool", agent=node["role"] + suffix, actions=[action])
            case "wx:ToolResult" if node["wasGeneratedBy"] in actions:
                actions[node["wasGeneratedBy"]].result = whole(log, node, "text")
            case "wx:Refusal" if node["wasGeneratedBy"] in actions:
                actions[node["wasGeneratedBy"]].result = f"Refused: {node['reason']}"
        if step:
            step.at, step.key, step.iri = moment(node["createdAt"]), node.get("copyOf", iri), iri
            steps[iri] = step
    yield from steps.values()


def _reply(log: Log, call: Document, suffix: str) -> Step:
    reply = json.loads(log.blob(call["reply"]) or "{}") if "reply" in call else {}
    return Step(
        "model",
        reply.get("text", call["text"]),
        agent=call["role"] + suffix,
        model=call["model"],
        reasoning=call.get("reasoning", ""),
        input_tokens=call["inputTokens"],
        output_tokens=call["outputTokens"],
        cost=call.get("cost"),
        ended_at=moment(call.get("endedAtTime")),
    )


def _action(log: Log, call: Document) -> Action:
    return Action(
        call["tool"],
        arguments_of(log, call),
        exit_code=call.get("exitCode"),
        call_id=call["@id"].rpartition(":")[2],
        at=moment(call["createdAt"]),
        ended_at=moment(call.get("endedAtTime")),
        iri=call["@id"],
    )
