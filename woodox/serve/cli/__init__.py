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
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="woodox", standalone_mode=False))
    except typer.TyperException as error:
        _fail(f"{error.format_message()} See --help.", 2)
    except WoodoxError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    finally:
        _flush_quietly()


def _fail(message: str, exit_code: int) -> None:
    print(f"woodox: {plain(message)}", file=sys.stderr)
    if "--json" in sys.argv:
        print(json.dumps({"error": message}))
    sys.exit(exit_code)


def _flush_quietly() -> None:
    """A reader that left early, as `head` does, is no error."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
