"""A resumed session repeats steps of an earlier one, and the first to be stored keeps them.

Two stores may have got the sessions in different orders, or only one of them.
"""

from collections import Counter
from datetime import UTC, datetime

from woodox.errors import Conflict
from woodox.memory.log import Log
from woodox.ontology.terms import type_of
from woodox.traces.export.bundle import Bundle
from woodox.traces.export.restoring import as_trace
from woodox.traces.importing.masking import Masker
from woodox.traces.importing.packing import packed
from woodox.traces.importing.storing import store_parcel


def are_shared_otherwise(log: Log, bundle: Bundle) -> bool:
    if not any(node["@id"] == bundle.task and "format" in node for node in bundle.nodes):
        return False
    kept = {n["@id"] for n in bundle.nodes if type_of(n) in ("wx:ModelCall", "wx:Message")}
    copied = {node["copyOf"] for node in bundle.nodes if "copyOf" in node}
    copied_here = {node["copyOf"] for node in log.of_type("wx:Copy", bundle.task)}
    return bool(kept & copied_here) or any(
        (node.get("task") == bundle.task) == (iri in copied)
        for iri, node in log.several([*kept, *copied]).items()
    )


def import_afresh(log: Log, bundle: Bundle, pusher: str) -> Counter[str | None]:
    """As from its file. The caller holds a transaction."""
    trace = as_trace(bundle)
    # IRIs would count towards the size, by which a file is seen to have grown.
    for step in trace.steps:
        step.iri = None
        for action in step.actions:
            action.iri = None
    parcel = packed(trace, Masker(), datetime.now(UTC)).sent_by(pusher)
    task, added = store_parcel(log, parcel)
    if task != bundle.task:
        raise Conflict(f"{bundle.task} is not taken, as the server has its steps in another run.")
    return added
