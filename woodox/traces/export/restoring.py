"""Our own exports, taken back in as the same graph. The file is not trusted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime

from pyoxigraph import Quad

from woodox.memory.log import Log
from woodox.ontology.nodes import Event, Task
from woodox.ontology.terms import Document, type_of
from woodox.text import counted, one_line
from woodox.traces.export.assembly import Assembled, Unfit, assemble, document_of
from woodox.traces.export.bundle import Bundle
from woodox.traces.export.merging import news
from woodox.traces.export.vetting import masked, vet, write
from woodox.traces.importing.masking import Masker
from woodox.traces.importing.naming import shared_iri
from woodox.traces.importing.storing import Stored
from woodox.traces.recorded import trace_of
from woodox.traces.trace import Trace

Report = Callable[[str], None]
_RANKS = {"wx:Task": 0, "wx:Message": 1, "wx:ModelCall": 1, "wx:Copy": 1, "wx:ToolCall": 2}


def restore(log: Log, bundle: Bundle, on_problem: Report) -> Stored | None:
    """Add what the log lacks of a task: all of that, or none."""
    with log.database.transaction():
        try:
            records = news(log, bundle)
        except Unfit as error:
            on_problem(f"{bundle.task} is skipped, as {error}.")
            return None
        write(log, bundle, records)
    return Stored(bundle.task, Counter(map(type_of, records)))


def as_trace(bundle: Bundle) -> Trace:
    with closing(Log(None)) as log:
        write(log, bundle, bundle.nodes)
        return trace_of(log, bundle.task)


def bundles_of(statements: list[Quad], report: Report) -> Iterator[Bundle]:
    found, masker = assemble(statements), Masker()
    members: dict[str | None, list[str]] = defaultdict(list)
    for iri in found.drafts:
        members[_whole_of(iri, found)].append(iri)
    if strays := members.pop(None, None):
        count = counted(len(strays), "node")
        report(f"{count} of no whole task in this file left out, such as {one_line(strays[0])}")
    elif not members:
        report("it holds no task")
    unknown: dict[str | None, list[str]] = defaultdict(list)
    for subject, line in found.unknown:
        unknown[_whole_of(subject, found) or next(iter(members), None)].append(line)
    for task, iris in members.items():
        assert task
        try:
            nodes = _in_order([document_of(iri, found.drafts[iri]) for iri in iris])
            if lines := unknown[task]:
                nodes.append(kept := _keeper(task, nodes, sorted(map(masker.mask, lines))))
                count = counted(len(lines), "statement")
                report(f"{count} with terms that Woodox lacks, kept as text in {kept['@id']}")
            named = (v for iri in iris for held in found.drafts[iri].fields.values() for v in held)
            blobs = {iri: found.blobs[iri] for iri in named if iri in found.blobs}
            vet(bundle := masked(Bundle(task, nodes, blobs), masker))
        except Unfit as error:
            report(masker.mask(f"{one_line(task)} is skipped, as {error}"))
        else:
            yield bundle


def _whole_of(iri: str, found: Assembled) -> str | None:
    seen: set[str] = set()
    while (draft := found.drafts.get(iri)) and iri not in seen:
        if seen and draft.kind is not Task:
            break
        if draft.kind is Task and "carriesOut" not in draft.fields:
            return iri
        seen.add(iri)
        iri = draft.fields.get("parent" if draft.kind is Task else "task", [""])[0]
    return None


def _in_order(nodes: list[Document]) -> list[Document]:
    """RDF has no order. Our files keep the log's; other tools sort by name, so tasks come late."""
    begun = {node["@id"]: place for place, node in enumerate(nodes)}
    if all(begun[node.get("task", node["@id"])] <= begun[node["@id"]] for node in nodes):
        return nodes
    is_foreign = any("format" in node for node in nodes)

    def place(node: Document) -> tuple[int, int, datetime]:
        rank = _RANKS.get(type_of(node) or "", 3) if is_foreign else "task" in node
        return rank, node.get("stepIndex", 0), datetime.fromisoformat(node["createdAt"])

    return sorted(nodes, key=place)


def _keeper(task: str, nodes: list[Document], lines: list[str]) -> Document:
    text, began = "\n".join(lines), next(n["createdAt"] for n in nodes if n["@id"] == task)
    iri = shared_iri("event", task + text)
    return Event(iri=iri, created_at=began, kind="unknown-terms", text=text).document(task)
