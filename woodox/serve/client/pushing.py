"""Sending a store's tasks to a server."""

import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from woodox.errors import Unauthenticated, UsageError
from woodox.memory.chains import chains_of, demand_unbroken, heads_of, mark_of
from woodox.memory.log import Log
from woodox.serve.client.wire import Wire

if TYPE_CHECKING:
    from woodox.traces.importing.intake import Imported

_AT_ONCE = 500
_HEADERS = {"Content-Type": "application/json", "Content-Encoding": "gzip"}


@dataclass(frozen=True)
class Pushed:
    task: str
    outcome: Literal["added", "updated", "unchanged", "running", "refused"]
    added: dict[str, int] = field(default_factory=dict)
    """How many nodes of each class are new to the server."""
    notes: list[str] = field(default_factory=list)


def push(wire: Wire, log: Log, tasks: Sequence[str]) -> Iterator[Pushed]:
    """Only what the server lacks is sent. A task that is refused holds up no other."""
    for start in range(0, len(tasks) or 1, _AT_ONCE):
        page = tasks[start : start + _AT_ONCE]
        marks = {task: mark_of(heads_of(log, task)) for task in page}
        wanted = set(wire.post("/push/wanted", {"marks": marks}, is_harmless=True))
        for task in page:
            yield _send(wire, log, task) if task in wanted else Pushed(task, "unchanged")


def push_imported(wire: Wire, log: Log, read: "Imported") -> "Imported":
    """What an import into `log` would have reported, had it been into the server's store."""
    from woodox.traces.importing.intake import Counts, Imported

    done = Imported([], counts := Counts(), [*read.problems], [*read.refused])
    for each in push(wire, log, read.tasks):
        is_left_out = each.outcome in ("refused", "running")
        done.refused += [each.task] * is_left_out
        done.problems += each.notes or [f"{each.task} is still running."] * is_left_out
        done.tasks += [each.task] * (each.outcome in ("added", "updated"))
        counts.new_tasks += each.outcome == "added"
        counts.grown_tasks += each.outcome == "updated"
        counts.model_calls += each.added.get("wx:ModelCall", 0)
        counts.tool_calls += each.added.get("wx:ToolCall", 0)
        counts.copied_steps += each.added.get("wx:Copy", 0)
    counts.problems = read.counts.problems + len(done.problems) - len(read.problems)
    return done


def _send(wire: Wire, log: Log, task: str) -> Pushed:
    try:
        demand_unbroken(chains := chains_of(log, task))
        if (log.node(task) or {}).get("status") == "running":
            return Pushed(task, "running")
        body = gzip.compress(json.dumps(chains._asdict(), ensure_ascii=False).encode(), 3)
        sent = wire.send("POST", "/push", is_harmless=True, content=body, headers=_HEADERS)
    except Unauthenticated:
        raise
    except UsageError as error:
        return Pushed(task, "refused", notes=[str(error)])
    taken = wire.read(sent)
    return Pushed(task, taken["outcome"], taken["added"], taken["notes"])
