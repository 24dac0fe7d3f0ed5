"""A recorded run as a model: its replies are given again, and the tools and Check really run."""

import tempfile
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from woodox.agents.transcript import read_conversation, read_reply
from woodox.errors import ModelError, UsageError
from woodox.memory.log import Log
from woodox.memory.snapshots.branching import lay_out_snapshot
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.models.protocol import Reply, Request
from woodox.ontology.nodes import Intervention, Note, Question, Snapshot
from woodox.runtime import steering
from woodox.runtime.executions import last_set_up
from woodox.runtime.result import TaskResult
from woodox.text import one_line

# These would reach a model or the user's other tasks, or depend on the clock.
_NOT_REPLAYED = ("model", "base_url", "role_model", "max_cost", "max_seconds", "session")


class Recording:
    name = "recording"

    def __init__(self, store: Store, log: Log, task: str) -> None:
        self._store, self._log, self._graph = store, log, TaskGraph.reopen(log, task)
        if self._graph.task.status in ("running", "paused") or not self._graph.task.snapshot:
            raise UsageError(f"{task} has not run to an end, so there is nothing to compare with.")
        self._set_up = last_set_up(log, task)
        self.goal = self._graph.task.goal
        self.is_small = "do" in self._set_up.small_roles
        self.context_tokens = self._set_up.context_tokens
        self._twin = store
        # Each reply, with the steers that came before the next.
        self._replies: deque[tuple[str, list[str]]] = deque()
        for record in log.history(task):
            node = record.document
            if node.get("@type", [None])[0] == "wx:ModelCall":
                self._replies.append((node["@id"], []))
            elif node.get("kind") == "steer" and self._replies:
                self._replies[-1][1].append(node["text"])
        answers = (word for word in self._graph.all(Intervention) if word.kind == "approve")
        questions = (self._log.node(word.was_derived_from[0]) for word in answers)
        self._approved = [Question.model_validate(node).text for node in questions if node]

    @contextmanager
    def stage(self) -> Iterator[tuple[Path, Store]]:
        """The workspace as it began, and an empty store. Neither outlasts the replay."""
        source = Path(self._graph.task.workspace)
        start = self._graph.get(self._graph.task.start_snapshot, Snapshot).workspace_hash
        with tempfile.TemporaryDirectory(prefix="woodox-", ignore_cleanup_errors=True) as folder:
            workspace = Path(folder).resolve() / "copy" / (source.name or "workspace")
            lay_out_snapshot(self._store, start, source, workspace)
            self._twin = Store(Path(folder) / "store")
            yield workspace, self._twin

    def settings(self, flags: Mapping[str, Any]) -> dict[str, Any]:
        kept = self._set_up.settings | {k: v for k, v in flags.items() if v is not None}
        return {name: value for name, value in kept.items() if name not in _NOT_REPLAYED}

    def approve(self, call: str) -> bool:
        """Only what a person approved then."""
        if is_approved := call in self._approved:
            self._approved.remove(call)
        return is_approved

    def complete(self, request: Request) -> Reply:
        call = self._log.node(self._replies[0][0]) if self._replies else None
        if call is None or call["role"] != request.role:
            raise ModelError(f"The recording holds no reply for {request.role} at this point.")
        for text in self._replies.popleft()[1]:
            with closing(self._twin.open_log()) as log:
                steering.steer(log, log.tasks()[0], text)
        reply = read_reply(self._log, call)
        return replace(reply, usage=(call["inputTokens"], call["outputTokens"]))

    def compare(self, log: Log, result: TaskResult) -> list[str]:
        then, now = self._graph, TaskGraph.reopen(log, result.task)
        pairs = zip_longest(_calls(then), _calls(now), fillvalue="no call")
        differences = [
            f"Call {number} was {old}, and is now {new}."
            for number, (old, new) in enumerate(pairs, 1)
            if old != new
        ][:10]
        if _last_tree(then) != _last_tree(now):
            differences.append("The workspace ends with other contents.")
        if then.task.status != result.status:
            differences.append(
                f"It ended {then.task.status}, and now ends {result.status}: {result.reason}"
            )
        return differences


def _calls(graph: TaskGraph) -> Iterator[str]:
    for step in read_conversation(graph.log, graph.task.iri):
        if not isinstance(step, Note):
            for call, outcome in zip(step.reply.calls, step.outcomes, strict=False):
                end = "cut off" if outcome.interrupted else f"exit {outcome.exit_code}"
                yield f"`{one_line(f'{call.name} {call.arguments}', 80)}` ({end})"


def _last_tree(graph: TaskGraph) -> str:
    return graph.get(graph.task.snapshot, Snapshot).workspace_hash
