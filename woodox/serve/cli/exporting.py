"""`woodox export`."""

import sys

from click import Command, argument, command, option

from woodox.errors import UsageError
from woodox.serve.cli.places import Place, anywhere


@command()
@argument("task")
@option("--format", "form", default="jsonld", metavar="atif|jsonld|turtle|nquads|otlp")
@option("--no-graph", is_flag=True, help="Keep ATIF or OTLP small: leave out the whole graph.")
@anywhere
def export(task: str, form: str, no_graph: bool, place: Place, as_json: bool) -> None:
    """Write a task, with its parts, to standard output. The default format is jsonld."""
    from woodox.traces.export import writing

    form = writing.format_named(form)
    if as_json and form in ("turtle", "nquads"):
        raise UsageError(f"The format {form} is not JSON. Leave out --json, or use jsonld.")
    if no_graph and form not in ("atif", "otlp"):
        raise UsageError(f"--no-graph is for atif and otlp. The format {form} is the graph.")
    # Each of these formats is UTF-8, whatever the locale.
    sys.stdout.buffer.write(place.export(task, form, not no_graph))


COMMANDS: list[Command] = [export]
