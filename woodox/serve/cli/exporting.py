"""`woodox export`."""

import sys
from contextlib import closing

from click import Command, argument, command, option

from woodox.errors import UsageError
from woodox.memory.blackboard import resolve_task
from woodox.serve.cli.options import store_and_json, store_here


@command()
@argument("task")
@option("--format", "form", default="jsonld", metavar="atif|jsonld|turtle|nquads|otlp")
@option("--no-graph", is_flag=True, help="Keep ATIF or OTLP small: leave out the whole graph.")
@store_and_json
def export(task: str, form: str, no_graph: bool, store: str | None, as_json: bool) -> None:
    """Write a task, with its parts, to standard output. The default format is jsonld."""
    from woodox.traces.export import writing

    form = writing.format_named(form)
    if as_json and form in ("turtle", "nquads"):
        raise UsageError(f"The format {form} is not JSON. Leave out --json, or use jsonld.")
    if no_graph and form not in ("atif", "otlp"):
        raise UsageError(f"--no-graph is for atif and otlp. The format {form} is the graph.")
    with closing(store_here(store).open_log()) as log:
        text = writing.export(log, resolve_task(log, task), form, with_graph=not no_graph)
    # Each of these formats is UTF-8, whatever the locale.
    sys.stdout.buffer.write(text.encode())


COMMANDS: list[Command] = [export]
