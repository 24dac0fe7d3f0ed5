"""Watching one task: its budgets, its cancellation, and the events that report on it."""

import re
import threading
import time
from collections.abc import Callable

from woodox.errors import BudgetSpent, Cancelled, Stopped
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import (
    Claim,
    GateReport,
    ModelCall,
    Node,
    Refusal,
    Role,
    ToolCall,
    Verdict,
)
from woodox.runtime.events import Event, EventKind
from woodox.runtime.result import TaskResult
from woodox.settings.schema import Settings
from woodox.text import counted, one_line

Watcher = Callable[[Event], None]
_FIRST_ARGUMENT = re.compile(r'"(?:command|path|pattern|query|reason)": "((?:[^"\\]|\\.)*)')


class TaskMonitor:
    def __init__(
        self, graph: TaskGraph, settings: Settings, watcher: Watcher | None, cancel: threading.Event
    ) -> None:
        self._task = graph.task.iri
        self._settings = settings
        self._watcher = watcher
        self._cancel = cancel
        self._began = time.monotonic()
        self._phase: str | None = None
        self._steps = 0
        self._tokens = 0
        graph.listeners.append(self._observe)

    def poll(self) -> None:
        if self._cancel.is_set():
            raise Cancelled("The user stopped the task.")
        if (left := self.seconds_left()) is not None and left <= 0:
            limit = self._settings.max_seconds
            raise Stopped(f"The time budget of {limit:g} s is spent. Raise --max-seconds.")

    def admit_model_call(self, role: Role) -> None:
        self.poll()
        if self._steps >= (most := self._settings.max_steps):
            raise BudgetSpent(f"The budget of {counted(most, 'step')} is spent. Raise --max-steps.")
        if (tokens := self._settings.max_tokens) and self._tokens >= tokens:
            raise BudgetSpent(f"The budget of {tokens:,} tokens is spent. Raise --max-tokens.")

    def seconds_left(self) -> float | None:
        limit = self._settings.max_seconds
        return None if limit is None else limit - (time.monotonic() - self._began)

    def notify(self, text: str) -> None:
        self.tell("notice", text)

    def enter(self, phase: str, text: str) -> None:
        self._phase = phase
        self.tell("phase", text)

    def tell(
        self, kind: EventKind, text: str, node: str | None = None, result: TaskResult | None = None
    ) -> None:
        if self._watcher:
            seconds = time.monotonic() - self._began
            totals = self._steps, self._tokens, seconds
            self._watcher(Event(kind, text, self._task, node, self._phase, *totals, result))

    def _observe(self, node: Node) -> None:
        match node:
            case ModelCall(input_tokens=tokens_in, output_tokens=tokens_out):
                self._steps += 1
                self._tokens += tokens_in + tokens_out
                repairs = f" ({'; '.join(node.repair)})" if node.repair else ""
                self.tell(
                    "model", f"{tokens_in:,} tokens in, {tokens_out:,} out{repairs}", node.iri
                )
            case ToolCall(exit_code=None):
                subject = found[1] if (found := _FIRST_ARGUMENT.search(node.arguments)) else ""
                self.tell("tool", one_line(f"{node.tool} {subject}"), node.iri)
            case Refusal():
                self.tell("refusal", node.reason, node.iri)
            case Claim():
                self.tell("verdict", f"{node.verdict}: {node.text} {node.reason}", node.iri)
            case Verdict():
                said = " ".join(
                    [f"{node.decision}, HRI {node.hri:.2f}.", *node.finding, *node.note]
                )
                self.tell("verdict", said, node.iri)
            case GateReport(conforms=True):
                self.tell("gate", f"the {node.gate} gate lets it through", node.iri)
            case GateReport():
                self.tell(
                    "gate", f"the {node.gate} gate refuses: {' '.join(node.violation)}", node.iri
                )
