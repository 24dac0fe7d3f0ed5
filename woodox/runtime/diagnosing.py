"""Storing and reading the diagnosis of a task. It is made in `traces/`, a later layer."""

import logging
from pkgutil import resolve_name
from typing import Any, Protocol

from woodox.memory.log import Log
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Cause

_DIAGNOSTICIAN = "woodox.traces.diagnosis.own:causes_of"


class Diagnostician(Protocol):
    def __call__(self, log: Log, task: str, failure: str) -> list[Cause]:
        """Likeliest first, and all with one `created_at`, which makes them one diagnosis."""


def store_diagnosis(graph: TaskGraph, failure: str) -> None:
    """A diagnosis is advice, so no fault in it may reach the task."""
    try:
        diagnostician: Diagnostician = resolve_name(_DIAGNOSTICIAN)
        causes = diagnostician(graph.log, graph.task.iri, failure)
        with graph.together():
            for cause in causes:
                graph.add(cause)
    except Exception:
        logging.getLogger("woodox").info("No diagnosis of %s.", graph.task.iri, exc_info=True)


def stored_causes(log: Log, task: str) -> list[dict[str, Any]]:
    """The latest diagnosis, as `woodox diagnose` gives its causes."""
    causes = log.of_type("wx:Cause", task)
    return [
        {"step": cause["stepIndex"]}
        | {key: cause.get(key) for key in ("agent", "kind", "reason", "confidence")}
        for cause in causes
        if cause["createdAt"] == causes[-1]["createdAt"]
    ]
