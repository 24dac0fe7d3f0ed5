"""The proof behind a task's verdict: claims, their evidence, and the runs behind that."""

import json
from typing import Any

from woodox.memory.blackboard import read_whole
from woodox.memory.log import Log
from woodox.ontology.terms import Document
from woodox.runtime.result import read_task


def read_proof(log: Log, iri: str) -> dict[str, Any]:
    task = read_task(log, iri)
    verdict = log.node(task.get("judgedBy") or "") or {}
    snapshot = log.node(task.get("snapshot") or "") or {}
    reports = {node["gate"]: node for node in log.nodes(iri) if node["@type"][0] == "wx:GateReport"}
    return {
        "task": iri,
        **{key: task[key] for key in ("goal", "status", "reason")},
        "decision": verdict.get("decision"),
        "workspace_hash": snapshot.get("workspaceHash"),
        "claims": [_claim(log, claim) for claim in _nodes(log, verdict, "claim")],
        "gates": [
            {"gate": gate, "conforms": node["conforms"], "violations": node.get("violation", [])}
            for gate, node in reports.items()
        ],
    }


def _nodes(log: Log, node: Document, key: str) -> list[Document]:
    return [found for iri in node.get(key, []) if (found := log.node(iri))]


def _claim(log: Log, claim: Document) -> dict[str, Any]:
    evidence = [
        {
            "iri": node["@id"],
            "outcome": node["outcome"],
            "workspace_hash": node["workspaceHash"],
            "sources": [_source(log, source) for source in _nodes(log, node, "wasDerivedFrom")],
        }
        for node in _nodes(log, claim, "evidence")
    ]
    return {**{key: claim[key] for key in ("text", "verdict", "reason")}, "evidence": evidence}


def _source(log: Log, node: Document) -> dict[str, Any]:
    source = {"iri": node["@id"], "type": node["@type"][0]}
    call = read_whole(log, node.get("wasGeneratedBy", ""))
    if call and call.get("tool") == "run":
        arguments = json.loads(call["arguments"])
        source |= {
            "command": arguments["command"],
            "exit_code": call.get("exitCode"),
            "restored": arguments.get("in_a_copy_with_restored", []),
        }
    return source
