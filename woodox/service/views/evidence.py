"""What a claim rests on, down to the output of the commands."""

from collections.abc import Iterable, Iterator
from itertools import islice

from woodox.memory.log import BLOB, Log
from woodox.ontology.terms import Document, type_of
from woodox.service.views.steps import copied_nodes, fields_of, sequels_of, shown, whole_text
from woodox.traces.file_writes import path_in

_MOST = 50
_ENDS = ("wx:ToolResult", "wx:Refusal")


def read_evidence(log: Log, cited: Iterable[str]) -> Document:
    """Each of Check's findings comes before its sources."""
    found = list(islice(_with_sources(log, cited), _MOST + 1))
    exhibits = {each["iri"]: each for each in (_exhibit(log, iri) for iri in found[:_MOST])}
    return {"exhibits": list(exhibits.values()), "is_cut": len(found) > _MOST}


def _with_sources(log: Log, cited: Iterable[str]) -> Iterator[str]:
    for iri in cited:
        yield iri
        if type_of(node := log.node(iri) or {}) == "wx:Evidence":
            yield from node.get("wasDerivedFrom", [])


def _exhibit(log: Log, iri: str) -> Document:
    """`step` is the entry of the timeline that it comes from."""
    if iri.startswith(BLOB) and (text := log.blob(iri)) is not None:
        return {"iri": iri, "kind": "Source", "text": shown(text)}
    if (node := log.node(iri)) is None:
        return {"iri": iri, "kind": "Missing", "title": "This is no longer in the store."}
    exhibit = {"iri": iri, "kind": (type_of(node) or "").removeprefix("wx:")}
    match exhibit["kind"]:
        case "Evidence":
            latest = log.node((log.node(node["task"]) or {}).get("snapshot", "")) or {}
            is_fresh = latest.get("workspaceHash") == node["workspaceHash"]
            return exhibit | {"title": node["text"], "outcome": node["outcome"], "fresh": is_fresh}
        case "ToolCall":
            ends = (n for n in sequels_of(log, node) if type_of(n) in _ENDS)
            return _of_call(log, node, next(ends, {}))
        case "ToolResult" | "Refusal" if call := log.node(node["wasGeneratedBy"]):
            return _of_call(log, call, node)
        case "FileVersion":
            title = f"{node['path']} was {node['change']}"
            return exhibit | {"title": title, "step": node["wasGeneratedBy"]}
        case "Snapshot":
            return exhibit | {"title": node["workspaceHash"][:12]}
        case "Copy":
            inner = {type_of(each): each for each in reversed(copied_nodes(log, node["content"]))}
            if call := inner.get("wx:ToolCall"):
                return _of_call(log, call, inner.get("wx:ToolResult", {})) | {"step": iri}
            node = next(iter(inner.values()), {})
    text = whole_text(log, node, "goal" if "goal" in node else "text")
    return exhibit | {"text": text, "step": iri}


def _of_call(log: Log, call: Document, end: Document) -> Document:
    """A call and its result are one exhibit."""
    given = dict(fields_of(log, call))
    subject = given.get("command") or given.get("cmd") or path_in(given)
    return {
        "iri": call["@id"],
        "kind": "ToolCall",
        "text": end.get("reason") or whole_text(log, end),
        "tool": call["tool"],
        "title": subject or " ".join(given.values()),
        "by": call["role"],
        "exit": call.get("exitCode"),
        "restored": given.get("in_a_copy_with_restored"),
        "step": call["@id"],
    }
