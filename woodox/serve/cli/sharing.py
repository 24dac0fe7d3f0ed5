"""`woodox report`."""

import sys

from click import Command, argument, command, option

from woodox.errors import UsageError
from woodox.serve.cli.output import note, print_json, say
from woodox.serve.cli.places import Place, anywhere
from woodox.text import counted


@command()
@argument("task")
@option(
    "-o",
    "--output",
    metavar="FILE",
    help="A file, a folder, or - for standard output. Default: woodox-ID.html.",
)
@option("--force", is_flag=True, help="Replace a file that is not a report.")
@anywhere
def report(task: str, output: str | None, force: bool, place: Place, as_json: bool) -> None:
    """Write a task and its proof as one HTML file, to share.

    TASK is an IRI, a unique prefix of an id, or `last`. The file needs no server and no network.
    """
    if output == "-" and as_json:
        raise UsageError("A report is not JSON. Leave out --json, or give -o a file.")
    made = place.report(task)
    if made.shortened:
        note(f"To keep the file small, {counted(made.shortened, 'long text')} had the middle cut.")
    if output == "-":
        sys.stdout.buffer.write(made.page)
        return
    path = made.save(output, force=force).absolute()
    if as_json:
        size = {"bytes": len(made.page), "shortened": made.shortened}
        print_json({"task": made.task, "path": str(path), **size})
    elif path.is_file():
        say(str(path))


COMMANDS: list[Command] = [report]
