"""What one run of a graph holds open, and how the runs of one thread follow each other."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from langgraph.types import Command

from woodox.memory.ledger import Ledger
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.models.prices import Prices
from woodox.ontology.nodes import Note, Task
from woodox.runtime.guest.runs import CheckedRun, RecordedRun
from woodox.runtime.guest.scribe import Scribe
from woodox.runtime.guest.state import goal_in
from woodox.text import clip
from woodox.tools.secrets import Secrets

_LONGEST_GOAL = 500_000


class Visit:
    def __init__(
        self,
        store: Store,
        workspace: Path,
        prices: Prices,
        inputs: Any,
        thread: object,
        checking: Mapping[str, Any] | None,
    ) -> None:
        """`checking` are the task's settings, if the graph has a Check."""
        self._log = log = store.open_log(create=True)
        # A graph that goes on after an interrupt must not get its own edits as the baseline.
        digest = hashlib.sha256(f"{workspace}\n{thread}".encode(errors="replace")).hexdigest()
        ledger = Ledger(log, f"thread:{digest[:32]}")
        earlier = next((log.node(note.text) for note in ledger.all(Note)[-1:]), None) or {}
        goes_on = inputs is None or isinstance(inputs, Command)
        goal = earlier.get("goal") if goes_on else clip(goal_in(inputs), _LONGEST_GOAL)
        goal, follows = Secrets(os.environ).mask(goal or "Run the graph"), earlier.get("@id")
        self.run: RecordedRun | CheckedRun
        if checking is None:
            task = Task(goal=goal, workspace=str(workspace), level="L1", follows=follows)
            self.run = RecordedRun(store, log, task)
        else:
            self.run = CheckedRun(store, log, workspace, goal, {**checking, "follows": follows})
        if thread is not None:
            ledger.add(Note(text=self.run.task))
        self.scribe = Scribe(TaskGraph.reopen(log, self.run.task), prices)

    def end(self, answer: str, error: BaseException | None = None) -> None:
        try:
            self.scribe.close()
            if isinstance(error, Exception):
                self.scribe.error(error)
        finally:
            self.run.end(answer, error)
            self._log.close()
