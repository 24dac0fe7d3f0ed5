"""All that the view of one task can ask for, read at once. `console/src/report/` unpacks it."""

from collections import defaultdict
from typing import Any, NamedTuple

from woodox.memory.log import Log
from woodox.memory.store import Store
from woodox.ontology.terms import Document, type_of
from woodox.serve.console.report_texts import Censor, Texts
from woodox.service.views.changes import read_changes
from woodox.service.views.evidence import read_evidence
from woodox.service.views.overview import read_overview
from woodox.service.views.prompts import read_added
from woodox.service.views.steps import Sequels, read_step
from woodox.service.views.timeline import read_timeline
from woodox.traces.receiving import jobs

STEP_CHARACTERS = 16_000_000
EVIDENCE_CHARACTERS = 4_000_000
_CAUSES = {
    "wx:ToolCall": "wasInformedBy",
    **dict.fromkeys(
        ("wx:ToolResult", "wx:Refusal", "wx:Snapshot", "wx:FileVersion"), "wasGeneratedBy"
    ),
}


class Contents(NamedTuple):
    outline: Document
    """What the page needs to open."""
    details: Document
    """Steps and prompts, which it unpacks when one is opened."""


def read_contents(store: Store, log: Log, task: str) -> Contents:
    censor = Censor()
    overview = _masked_overview(censor, read_overview(store, log, task))
    entries = read_timeline(log, task)["entries"]
    review = _review(log, task) if overview["format"] else None
    verdict = review["audit"] if review else overview["verdict"] or {"claims": []}
    cited = {tuple(claim["evidence"]) for claim in (*verdict["claims"], *overview["caught"])}
    exhibits, texts = Texts(EVIDENCE_CHARACTERS), Texts(STEP_CHARACTERS)

    def packed(document: Document, among: Texts = texts) -> Any:
        return among.refer(censor.value(document))

    evidence = {" ".join(each): packed(read_evidence(log, each), exhibits) for each in cited}
    replies = [entry["iri"] for entry in entries if entry.get("kind") == "model"]
    askers, sequels = set(replies), _sequels(log, task)
    steps = {
        entry["iri"]: packed(read_step(store, log, entry["iri"], sequels))
        for entry in entries
        if "kind" in entry and entry.get("cause") not in askers
    }
    prompts: dict[str, Document] = {}
    while replies:
        if (reply := replies.pop()) and reply not in prompts:
            prompts[reply] = packed(added := read_added(log, reply))
            replies.append(added["extends"])
    outline = {
        "overview": overview,
        "entries": censor.value(entries),
        "changes": censor.value(read_changes(store, log, task)),
        "review": censor.value(review),
        "evidence": evidence,
        "texts": exhibits.kept,
        "shortened": exhibits.shortened + texts.shortened,
    }
    return Contents(outline, {"steps": steps, "prompts": prompts, "texts": texts.kept})


def _masked_overview(censor: Censor, overview: Document) -> Document:
    censor.mask(overview["goal"])  # Before the summary, which may hold a part of it.
    masked: Document = censor.value(overview | {"owner": None})
    if masked["verdict"] and masked["output"] != (answer := overview["output"]):
        # A mask is not as long as its secret, so the claims after it have moved.
        for claim in masked["verdict"]["claims"]:
            claim["span"] = claim["span"] and [len(censor.mask(answer[:n])) for n in claim["span"]]
    return masked


def _review(log: Log, task: str) -> Document:
    return {"audit": jobs.audit(log, task, keep=False), "diagnosis": jobs.diagnosis(log, task)}


def _sequels(log: Log, task: str) -> Sequels:
    following = defaultdict(list)
    for member in log.family(task):
        for node in log.nodes(member):
            if link := _CAUSES.get(type_of(node) or ""):
                following[node.get(link)].append(node)
    return lambda node: following[node["@id"]]
