"""What a resumed task has already paid for, so that the phase it goes back into does not pay again.

Do's own conversation needs none of this: it is read back whole.
"""

import json
from collections import deque
from collections.abc import Mapping
from itertools import takewhile

from woodox.agents.transcript import finished, read_arguments, read_outcome, read_reply
from woodox.memory.log import Log
from woodox.models.protocol import Reply
from woodox.ontology.terms import Document
from woodox.tools.gate import Outcome

# More than any phase but Do makes.
_REPLIES_KEPT = 100


class CheckRuns:
    """Commands that Check saw to their end. Each stands in for one run of the same."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._runs: dict[tuple[str, str], deque[tuple[Document, Document]]] = {}

    def keep(self, call: Document, result: Document | None) -> None:
        if result and call["role"] == "check" and "snapshot" in call and "exitCode" in call:
            key = call["snapshot"], json.dumps(read_arguments(self._log, call))
            self._runs.setdefault(key, deque()).append((call, result))

    def take(self, snapshot: str, arguments: Mapping[str, object]) -> Outcome | None:
        runs = self._runs.get((snapshot, json.dumps(arguments)))
        return read_outcome(self._log, *runs.popleft()) if runs else None


class Journal:
    last_write: Outcome | None

    def __init__(self, log: Log, task: str) -> None:
        self._log = log
        self.baseline = CheckRuns(log)
        """Those from before any work."""
        self.work_has_begun = False
        for node, result in takewhile(self._precedes_work, finished(log, task)):
            self.baseline.keep(node, result)
        self.forget_phase()
        checkpoint = log.latest(task, "wx:Checkpoint")
        for node, result in finished(log, task, checkpoint.position if checkpoint else 0):
            self.check_runs.keep(node, result)
            if node["@type"][0] == "wx:ModelCall":
                self._replies.append(node)
            elif result and node["tool"] == "write_file" and node.get("exitCode") == 0:
                self.last_write = read_outcome(log, node, result)

    def forget_phase(self) -> None:
        self.check_runs = CheckRuns(self._log)
        self.last_write = None
        self._replies: deque[Document] = deque(maxlen=_REPLIES_KEPT)

    def take_reply(self, role: str, prompt: str) -> tuple[str, Reply] | None:
        """The logged call with this very prompt, and its reply."""
        for call in self._replies:
            if (call["role"], call["prompt"]) == (role, prompt):
                self._replies.remove(call)
                return call["@id"], read_reply(self._log, call)
        return None

    def _precedes_work(self, entry: tuple[Document, Document | None]) -> bool:
        self.work_has_begun = entry[0].get("role") == "do"
        return not self.work_has_begun
