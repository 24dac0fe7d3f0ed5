"""What each step brought into the workspace of its whole, as the log has it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from woodox.agents.desk import Desk
from woodox.agents.inheritance import own_changes
from woodox.agents.transcript import read_arguments
from woodox.memory.log import Log
from woodox.ontology.nodes import Snapshot
from woodox.ontology.terms import Document


class Merged(NamedTuple):
    step: Document
    """The plan's own, also where another finished its work."""
    snapshot: str
    paths: list[str]


def merges_of(log: Log, task: str) -> Iterator[Merged]:
    """Oldest first."""
    by_call: dict[str, tuple[str, list[str]]] = {}
    for version in own_changes(log, task):
        _, paths = by_call.setdefault(version["wasGeneratedBy"], (version["snapshot"], []))
        paths.append(version["path"])
    for iri, (snapshot, paths) in by_call.items():
        call = log.node(iri) or {}
        if call["tool"] == "merge" and (
            part := log.node(read_arguments(log, call).get("part", ""))
        ):
            step = log.node(part["carriesOut"]) or {}
            while origins := step.get("wasDerivedFrom"):
                step = log.node(origins[0]) or {}
            yield Merged(step, snapshot, paths)


@contextmanager
def starting_at(desk: Desk, snapshot: str) -> Iterator[None]:
    """Let the bench take `snapshot` for the start, so that it sees only what came after."""
    start, desk.versions.start = desk.versions.start, desk.graph.get(snapshot, Snapshot)
    try:
        yield
    finally:
        desk.versions.start = start
