"""A task's stages and parts as boxes and arrows, each with how far it has got."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from woodox.memory.log import Log
from woodox.ontology.terms import Document

_LABELS = {"admit": "Gate"}
_SETBACKS = ("failed", "conflicting")
_FOUND_WANTING = ("failed", "blocked", "unverified")


def read_topology(log: Log, task: Document, status: str) -> Document:
    """`status` is the task's as it stands. An imported run has no stages."""
    if "format" in task:
        return {"boxes": [], "arrows": []}
    stages = log.several(task.get("stage", []))
    phases = {iri: stage["phase"] for iri, stage in stages.items()}
    walked = _walked(log, task, status)
    taken, order = Counter(pairwise(walked)), ["frame", *phases.values()]
    # Beside parts, the whole's own Do only mends the merge.
    drawn = [phase for phase in order if phase in walked or phase in _usual_way(order)]
    boxes = [_stage(phase, walked, status) for phase in drawn]
    usual = {*pairwise(_usual_way(order)), ("do", "check"), ("check", "admit")}
    ways = [
        (s["phase"], phases[to])
        for s in stages.values()
        for to in s.get("leadsTo", [])
        if to in phases
    ]
    arrows = [
        {"from": a, "to": b, "taken": taken[a, b], "back": order.index(b) <= order.index(a)}
        for a, b in (*pairwise(order[:2]), *ways)
        # A detour is drawn only once it has been taken.
        if taken[a, b] or ((a, b) in usual and a in drawn)
    ]
    parts = list(_parts(log, task["@id"], status, "parts" if "parts" in order else "do"))
    awaited = {before for _, origins in parts for before in origins}
    for box, origins in parts:
        has_begun = int(box["task"] is not None)
        arrows += [{"from": each, "to": box["id"], "taken": has_begun} for each in origins]
        if box["id"] not in awaited:
            is_merged = int(box["disposition"] == "merged")
            arrows.append({"from": box["id"], "to": "check", "taken": is_merged})
    if parts and "parts" in order:
        arrows = [each for each in arrows if (each["from"], each["to"]) != ("parts", "check")]
    return {"boxes": [*boxes, *(box for box, _ in parts)], "arrows": arrows}


def _walked(log: Log, task: Document, status: str) -> list[str]:
    """The phases that it has entered, in order. A checkpoint names the next."""
    walked = ["frame", *(node["phase"] for node in log.of_type("wx:Checkpoint", task["@id"]))]
    return walked if task.get("stage") else walked[:1]


def _usual_way(order: list[str]) -> list[str]:
    return [phase for phase in order if phase != "do" or "parts" not in order]


def _stage(phase: str, walked: list[str], status: str) -> Document:
    # Act only records what Check has found wanting.
    is_checks = status in _FOUND_WANTING and walked[-2:] == ["check", "act"]
    last = "check" if is_checks else walked[-1]
    state = status if phase == last else "done" if phase in walked else _not_begun(status)
    label = _LABELS.get(phase, phase.title())
    return {"id": phase, "label": label, "state": state, "visits": walked.count(phase)}


def _parts(log: Log, task: str, status: str, hub: str) -> Iterator[tuple[Document, list[str]]]:
    """Each with the boxes that lead to it. A part's own parts hang from it."""
    listed = [step["@id"] for step in log.of_type("wx:Step", task) if "subtask" in step]
    for iri, step in (steps := log.several(listed)).items():
        part = log.node(step["subtask"]) or {}
        state = part.get("status", _not_begun(status))
        checkpoint = log.latest(step["subtask"], "wx:Checkpoint") if state == "running" else None
        if state == "running" and status != "running":
            state = "queued" if status == "queued" else "paused"
        elif not part and step.get("disposition") in _SETBACKS:
            state = "failed"
        box = {
            "id": iri,
            "label": step.get("name") or str(step["position"]),
            "goal": step["text"],
            "state": state,
            "phase": checkpoint and checkpoint.document["phase"],
            "task": part.get("@id"),
            **{key: step.get(key) for key in ("disposition", "reason")},
        }
        origins = [each for each in step.get("wasDerivedFrom", []) if each in steps]
        yield box, origins or step.get("needs") or [hub]
        if part.get("parent") == task and part.get("carriesOut") == iri:
            yield from _parts(log, step["subtask"], status, iri)


def _not_begun(status: str) -> str:
    return "waiting" if status in ("queued", "running", "paused") else "skipped"
