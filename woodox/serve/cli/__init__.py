"""The command line. Each command imports what it needs only when it runs."""

import json
import os
import sys

import typer

from woodox.errors import UsageError, WoodoxError
from woodox.serve.cli import doctor, history, query, run
from woodox.text import plain

app = typer.Typer(
    help='A graph-native agent runtime in which "completed" means proven.',
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (run.run, history.tasks, history.show, history.why, query.query, doctor.doctor):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"woodox {version('woodox')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, help="Print the version."
    ),
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="woodox")
    except WoodoxError as error:
        print(f"woodox: {plain(str(error))}", file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        _flush_quietly()


def _flush_quietly() -> None:
    """A reader that left early, as `head` does, is no error."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
