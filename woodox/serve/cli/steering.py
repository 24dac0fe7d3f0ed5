"""`woodox approve`, `deny`, `steer` and `cancel`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from click import argument, command

from woodox.memory.blackboard import resolve
from woodox.memory.log import Log
from woodox.serve.cli.options import standard_input, store_and_json, store_here
from woodox.serve.cli.output import print_json, say


@command()
@argument("task")
@store_and_json
def approve(task: str, store: str | None, as_json: bool) -> None:
    """Approve the call that a task waits on."""
    from woodox.runtime import steering

    with _reporting(task, store, as_json) as (log, iri, lines):
        lines.append(f"Approved: {steering.answer(log, iri, 'approve')}")


@command()
@argument("task")
@argument("reason", default="")
@store_and_json
def deny(task: str, reason: str, store: str | None, as_json: bool) -> None:
    """Refuse the call that a task waits on. The agent is told the REASON."""
    from woodox.runtime import steering

    with _reporting(task, store, as_json) as (log, iri, lines):
        lines.append(f"Denied: {steering.answer(log, iri, 'deny', reason)}")


@command()
@argument("task")
@argument("text")
@store_and_json
def steer(task: str, text: str, store: str | None, as_json: bool) -> None:
    """Add to an unfinished task. The words stay in every later prompt."""
    from woodox.runtime import steering

    with _reporting(task, store, as_json) as (log, iri, lines):
        steering.steer(log, iri, standard_input() if text == "-" else text)
        lines.append("The agent will see it at its next step.")


@command()
@argument("task")
@store_and_json
def cancel(task: str, store: str | None, as_json: bool) -> None:
    """Stop a task for good. Its changes stay; `undo` takes them out."""
    from woodox.runtime import steering

    with _reporting(task, store, as_json) as (log, iri, _):
        steering.cancel(store_here(store), log, iri)


COMMANDS = [approve, deny, steer, cancel]


@contextmanager
def _reporting(task: str, store: str | None, as_json: bool) -> Iterator[tuple[Log, str, list[str]]]:
    """Afterwards, prints the lines and how the task stands."""
    from woodox.runtime.result import read_result

    lines: list[str] = []
    with closing((place := store_here(store)).open_log()) as log:
        yield log, (iri := resolve(log, task)), lines
        result = read_result(place, log, iri)
    if as_json:
        print_json(result.to_dict())
        return
    go_on = f" To go on: woodox resume {iri.rpartition(':')[2]}" if result.resumable else ""
    say("\n".join([*lines, f"The task is {result.status}.{go_on}"]))
