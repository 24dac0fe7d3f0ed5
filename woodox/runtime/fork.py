"""Branching a task at a step: a copy of its nodes up to there, and of its workspace as it was."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ulid import ULID

from woodox.errors import UsageError
from woodox.memory.log import Log
from woodox.memory.snapshots.branching import lay_out_snapshot, naming
from woodox.memory.snapshots.listing import Rules
from woodox.memory.store import Store
from woodox.ontology.nodes import Note, Task, now
from woodox.ontology.terms import Document, type_of
from woodox.text import listed

_IRI = re.compile(r"urn:woodox:\w+:\w{26}\b")
# An approval or a cancelling was meant for the parent alone.
_NOT_INHERITED = ("wx:Question", "wx:Undo", "wx:Task")
_SEEN_BY_DO = ("wx:Task", "wx:ToolCall", "wx:ToolResult", "wx:Intervention")


def branch_off(
    store: Store,
    log: Log,
    parent: str,
    step: int,
    folder: str | os.PathLike[str] | None,
    notify: Callable[[str], None],
) -> tuple[str, Path]:
    """Returns a paused task, and its workspace."""
    nodes: dict[str, Document] = {}
    for document in _up_to(log, parent, step):
        nodes.setdefault(document["@id"], {}).update(document)
    then = Task.model_validate({k: v for k, v in nodes[parent].items() if v != []})
    if not (snapshots := [node for node in nodes.values() if node["@type"][0] == "wx:Snapshot"]):
        raise UsageError(f"{parent} ended before it had a snapshot. Run its goal again.")
    names = {iri: f"{iri.rpartition(':')[0]}:{ULID()}" for iri in nodes}
    source = Path(then.workspace)
    default = _beside(source) / (f"{source.name}-fork-{names[parent][-6:].lower()}")
    workspace = Path(folder).expanduser().resolve() if folder else default
    if workspace.is_relative_to(source) or workspace.is_relative_to(store.folder):
        raise UsageError(f"{workspace} lies in the task's workspace or store. Give another folder.")
    missing = lay_out_snapshot(store, snapshots[-1]["workspaceHash"], source, workspace)

    def renamed(document: Document) -> Document:
        text = _IRI.sub(lambda found: names.get(found[0], found[0]), json.dumps(document))
        copy: Document = json.loads(text)
        return copy

    task = then.changed(
        workspace=str(workspace),
        status="paused",
        reason=f"Forked at step {step}.",
        created_at=now(),
        **dict.fromkeys(("awaits", "resumable", "ended_at_time", "diff")),
    )
    inherited = {iri for iri, node in nodes.items() if _is_inherited(node)}
    copies = (
        renamed(document) | ({"copyOf": document["@id"]} if "@type" in document else {})
        for document in _up_to(log, parent, step)
        if document["@id"] in inherited
    )
    documents = [renamed(task.document(None)) | {"parent": parent}, *copies]
    if _names(source, nodes):
        text = f"The workspace is now {workspace}. Leave {source} alone."
        documents.append(Note(text=text).document(names[parent]))
    if missing:
        text = f"The workspace is now a copy, which lacks: {listed(missing)}."
        notify(text)
        documents.append(Note(text=text).document(names[parent]))
    log.append(names[parent], documents)
    return names[parent], workspace


def _beside(source: Path) -> Path:
    """Outside the source's repository, where a fork would be litter and git would reach it."""
    top = Path(Rules.of(source).top) if source.is_dir() else source
    return top.parent if os.access(top.parent, os.W_OK) else source.parent


def _names(folder: Path, nodes: Mapping[str, Document]) -> bool:
    """Whether Do has seen or used the folder's full path."""
    seen = (
        node
        for node in nodes.values()
        if node["@type"][0] in _SEEN_BY_DO
        and nodes.get(node.get("wasGeneratedBy", ""), node).get("role") != "check"
    )
    texts = (node.get(key, "") for node in seen for key in ("goal", "arguments", "text"))
    return any(re.search(naming(folder), text) for text in texts)


def _up_to(log: Log, task: str, step: int) -> Iterator[Document]:
    """The step's calls and results, and nothing of the phases that followed from them."""
    steps = 0
    for record in log.history(task, until=log.end_of_step(task, step)):
        kind = type_of(record.document)
        if kind == "wx:Checkpoint" and steps == step > 0:
            return
        steps += kind == "wx:ModelCall"
        yield record.document


def _is_inherited(node: Document) -> bool:
    if node["@type"][0] == "wx:Intervention":
        return bool(node["kind"] == "steer")
    return node["@type"][0] not in _NOT_INHERITED
