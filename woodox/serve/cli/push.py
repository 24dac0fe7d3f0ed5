"""`woodox push`."""

import os
from collections import Counter
from contextlib import closing
from dataclasses import asdict

from click import Command, argument, command

from woodox.errors import UsageError
from woodox.memory.blackboard import resolve_task
from woodox.memory.lineage import outermost
from woodox.serve.cli.options import SERVER, store_here, store_json_and_server
from woodox.serve.cli.output import note, print_json, say
from woodox.text import counted

_OUTCOMES = ("added", "updated", "unchanged", "running", "refused")


@command()
@argument("tasks", nargs=-1, metavar="[TASK]...")
@store_json_and_server
def push(tasks: tuple[str, ...], server: str | None, store: str | None, as_json: bool) -> int:
    """Send this store's tasks to a server. Default: all that it lacks."""
    from woodox.serve.client import pushing
    from woodox.serve.client.wire import Wire

    if server is None and tasks and "://" in tasks[0]:  # As one writes for git.
        server, tasks = tasks[0], tasks[1:]
    if not (server := server or os.environ.get(SERVER)):
        raise UsageError(f"Name the server, with --server URL or {SERVER}.")
    pushed = []
    with closing(Wire(server)) as wire, closing((here := store_here(store)).open_log()) as log:
        named = dict.fromkeys(outermost(log, resolve_task(log, task)) for task in tasks)
        for each in pushing.push(wire, log, [*named] or log.tasks()[::-1]):
            pushed.append(each)
            for words in each.notes:
                note(words if each.task in words else f"{each.task}: {words}")
    counts = Counter[str](each.outcome for each in pushed)
    if as_json:
        print_json({name: counts[name] for name in _OUTCOMES} | {"tasks": [*map(asdict, pushed)]})
    elif pushed:
        figures = ", ".join(f"{counts[name]:,} {name}" for name in _OUTCOMES if counts[name])
        say(f"{counted(len(pushed), 'task')} for {wire.address.url}: {figures}.", "bold")
        if counts["running"]:
            say("A running task is sent by a later push, once it has ended or paused.", "dim")
    else:
        say(f"There is no task in {here.folder} to push.")
    return 1 if counts["refused"] else 0


COMMANDS: list[Command] = [push]
