"""All that says whether a task can be trusted. Its size does not grow with the steps."""

import json
import re
from contextlib import suppress

from woodox.memory.lineage import outermost
from woodox.memory.log import Log
from woodox.memory.store import Store
from woodox.ontology.terms import Document
from woodox.runtime.result import is_imported, read_result, read_task, read_verdict
from woodox.runtime.steering import answer_to
from woodox.service.views.topology import read_topology

_WARNINGS = ("settings-written", "edits-not-merged", "level-raised")
_MOST_CAUGHT = 50
_NOT_A_WORD = re.compile(r"[\W_]+")


def read_overview(store: Store, log: Log, iri: str) -> Document:
    result = read_result(store, log, iri).to_dict()
    task, family = read_task(log, iri), log.family(iri)
    status = "queued" if result["owner"] == "queued" else result["status"]
    frame = log.node(task.get("frame", ""))
    plan = log.node(task.get("plan", "")) or {}
    verdict = log.node(task.get("judgedBy", ""))
    events = [event for member in family for event in log.of_type("wx:Event", member)]
    return result | {
        "status": status,
        "verdict": verdict and _verdict(log, verdict, result["output"]),
        "caught": [] if "format" in task else _caught(log, family, verdict),
        "whole": outermost(log, iri),
        "is_imported": is_imported(task),
        "ended_at": task.get("endedAtTime"),
        "submitted_by": task.get("submittedBy"),
        **{k: task.get(k) for k in ("topology", "format", "agent", "source", "parent", "follows")},
        "outside_agent": _outside_agent(log, iri),
        "frame": frame,
        "criteria": [
            {"iri": node["@id"], "text": node["text"], "method": node["method"]}
            for node in log.several((frame or {}).get("why", [])).values()
        ],
        "plan": [step["text"] for step in log.several(plan.get("step", [])).values()],
        "graph": read_topology(log, task, status),
        "questions": _questions(log, family) if status in ("running", "paused") else [],
        "warnings": list(dict.fromkeys(e["text"] for e in events if e["kind"] in _WARNINGS)),
        "causes": _causes(log, iri) if status in ("failed", "blocked") else [],
        "feedback": [
            {key: node.get(key) for key in ("rating", "text", "by")}
            for node in log.of_type("wx:Feedback", iri)
        ],
    }


def _outside_agent(log: Log, task: str) -> str | None:
    """The Do's name, if it is not ours. Never its command, which may hold a secret."""
    if record := log.latest(task, "wx:Execution"):
        with suppress(ValueError, TypeError, LookupError, AttributeError):  # It may be pushed.
            settings = json.loads(record.document["settings"])["settings"]
            if settings.get("agent") or settings.get("agent_command"):
                return str(settings.get("agent") or "a command")
    return None


def _verdict(log: Log, verdict: Document, answer: str) -> Document:
    found = log.several(cited := verdict.get("claim", []))
    claims = [_claim(found[iri], _span(found[iri], answer)) for iri in cited if iri in found]
    return read_verdict(verdict, ()).to_dict() | {"claims": claims, "cycle": verdict["cycle"]}


def _claim(node: Document, span: tuple[int, int] | None = None) -> Document:
    fields = {key: node.get(key) for key in ("text", "verdict", "reason", "criterion")}
    return fields | {"id": node["@id"], "evidence": node.get("evidence", []), "span": span}


def _caught(log: Log, family: list[str], verdict: Document | None) -> list[Document]:
    """False claims of earlier cycles and of parts, which the last verdict no longer shows."""
    judged = set((verdict or {}).get("claim", []))
    claims = (claim for member in family for claim in log.of_type("wx:Claim", member))
    false = (c for c in claims if c["verdict"] == "contradicted" and "criterion" not in c)
    return [_claim(claim) for claim in false if claim["@id"] not in judged][-_MOST_CAUGHT:]


def _span(claim: Document, answer: str) -> tuple[int, int] | None:
    """Where this answer holds the claim. It may be about an earlier one, or one withheld."""
    if "criterion" in claim:
        return None
    start, end = claim.get("start", 0), claim.get("end", 0)
    there, said = (_NOT_A_WORD.sub("", text) for text in (answer[start:end], claim["text"]))
    if there and end <= len(answer) and (there in said or said in there):
        return start, end
    start = answer.find(claim["text"])
    return (start, start + len(claim["text"])) if start >= 0 else None


def _questions(log: Log, family: list[str]) -> list[Document]:
    asked = log.several(
        [task["awaits"] for task in log.several(family).values() if "awaits" in task]
    )
    return [
        {"iri": iri, "task": node["task"], "text": node["text"], "reason": node["reason"]}
        for iri, node in asked.items()
        if not answer_to(log, node["task"], iri)
    ]


def _causes(log: Log, task: str) -> list[Document]:
    """The latest diagnosis. `node` is the step at fault."""
    causes = log.of_type("wx:Cause", task)
    return [
        {"node": next(iter(cause.get("wasDerivedFrom", [])), None), "step": cause["stepIndex"]}
        | {key: cause.get(key) for key in ("agent", "kind", "reason", "confidence")}
        for cause in causes
        if cause["createdAt"] == causes[-1]["createdAt"]
    ]
