"""What a store lacks of a task from a file. No other task is touched, nor anything settled."""

from math import isclose

from woodox.memory.log import Log
from woodox.ontology.terms import Document, type_of
from woodox.traces.export.assembly import Unfit
from woodox.traces.export.bundle import IMPORTED, Bundle, bundle_of

_FIXED = {"task", "goal", "parent", "follows", "extends", "carriesOut", "subtask"}


def news(log: Log, bundle: Bundle, *, is_from_owner: bool = False) -> list[Document]:
    """New nodes and, for a task that had not ended when it was last imported, amendments.

    Its owner need not have the nodes that were added here, and may bring more of a trace.
    """
    stored = log.node(bundle.task) or {}
    known = {node["@id"]: node for node in bundle_of(log, bundle.task).nodes}
    fresh = {node["@id"] for node in bundle.nodes} - known.keys()
    # Removing a task removes the parts that its steps name.
    parts = {node["subtask"] for node in bundle.nodes if "subtask" in node} - known.keys()
    if taken := log.present(sorted(fresh | parts)):
        raise Unfit(f"{min(taken)} belongs to another task in this store")
    records = [
        change
        for node in bundle.nodes
        if (change := _change(known[node["@id"]], node) if node["@id"] in known else node)
    ]
    if not known or not records:
        _refuse_circle(log, bundle)
        return records
    # Feedback may have been given in this store.
    lacking = known.keys() - {node["@id"] for node in bundle.nodes}
    is_whole = all(type_of(known[iri]) == "wx:Feedback" for iri in lacking)
    if not fresh and not is_whole:
        return []  # An earlier export of it.
    is_unfinished = stored["status"] in ("running", "paused") or stored.get("resumable")
    may_grow = IMPORTED.keys() <= stored.keys() and is_whole
    amended = {key for record in records if type_of(record) is None for key in record}
    if is_from_owner:
        if (amended and not is_unfinished and "format" not in stored) or amended & _FIXED:
            raise Unfit("it differs from the copy that is here in what was already settled")
    elif not may_grow or (amended and not is_unfinished) or amended & _FIXED:
        raise Unfit("this store has it already, and the file differs. Use another --store")
    return records


def _change(old: Document, new: Document) -> Document:
    changes = {key: new.get(key, []) for key in old | new if not _same(old.get(key), new.get(key))}
    if "@type" in changes:
        raise Unfit(f"{new['@id']} is of another class in this store")
    return changes and {"@id": new["@id"], **changes}


def _same(old: object, new: object) -> bool:
    """As RDF sees it: a list is a set, and tools write a double to 15 places."""
    if isinstance(old, list) and isinstance(new, list):
        return set(old) == set(new)
    if isinstance(old, float) and isinstance(new, float):
        return isclose(old, new, rel_tol=1e-12)
    return old == new


def _refuse_circle(log: Log, bundle: Bundle) -> None:
    """Two files could each hold half of one."""
    nodes = {node["@id"]: node for node in bundle.nodes}
    for start in (node for node in bundle.nodes if type_of(node) == "wx:Task"):
        seen: set[str] = set()
        node: Document | None = start
        while node and "follows" in node:
            if (iri := node["follows"]) in seen:
                raise Unfit(f"{iri} would follow itself")
            seen.add(iri)
            node = nodes.get(iri) or log.node(iri)
