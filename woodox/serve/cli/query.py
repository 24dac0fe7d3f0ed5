"""`woodox query`."""

import csv
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from click import argument, command, option

from woodox.encoding import read_input
from woodox.errors import UsageError
from woodox.memory.blackboard import moment_of
from woodox.memory.querying import answer_query
from woodox.serve.cli.options import standard_input, store_and_json, store_here
from woodox.serve.cli.output import print_json, print_table, say
from woodox.settings import sources
from woodox.text import inert

_FORMATS = ("table", "json", "csv", "tsv", "turtle")
_NUMBERS = ("#integer", "#decimal", "#double", "#float")


@command()
@argument("sparql")
@option("--format", "form", metavar="|".join(_FORMATS))
@option("--set", "bindings", multiple=True, metavar="NAME=TEXT", help="Bind a selected variable.")
@option("--task", metavar="TASK", help="Only this task.")
@option("--at", type=int, metavar="STEP", help="As of this step of --task, or of the last task.")
@option("--query-timeout", type=float, metavar="SECONDS", help="Default: 30.")
@store_and_json
def query(
    sparql: str,
    form: str | None,
    bindings: tuple[str, ...],
    task: str | None,
    at: int | None,
    query_timeout: float | None,
    store: str | None,
    as_json: bool,
) -> None:
    """Run a read-only SPARQL 1.1 query over all tasks.

    SPARQL may also be @FILE, - for standard input, or a saved query: recent-tasks, failing-tools,
    tokens-by-role or who-changed.
    """
    form = "json" if as_json else form and form.lower()
    if form and form not in _FORMATS:
        raise UsageError(f"There is no format '{form}'. Use one of {', '.join(_FORMATS)}.")
    if not all("=" in binding for binding in bindings):
        raise UsageError("Write --set as NAME=TEXT, as in --set path=stats.py.")
    values = {name.lstrip("?"): text for name, _, text in (b.partition("=") for b in bindings)}
    seconds = sources.query_timeout(Path.cwd(), query_timeout)
    with closing((place := store_here(store)).open_log()) as log:
        moment = moment_of(log, task, at)
    text = _text_of(sparql)
    answer = answer_query(place, text, seconds, values, tsv=form == "tsv", moment=moment)
    if form == "turtle" and not answer.is_graph:
        raise UsageError("Turtle is for CONSTRUCT and DESCRIBE. Use another --format.")
    if form == "tsv" and answer.is_graph:
        raise UsageError("TSV is for SELECT and ASK. Use --format turtle.")
    if form in ("turtle", "tsv") or (form is None and answer.is_graph):
        say(answer.body.removesuffix("\n"))
    elif form == "json":
        print_json(answer.results())
    else:
        _print_rows(answer.results(), as_csv=form == "csv")


def _text_of(argument: str) -> str:
    if argument == "-":
        return standard_input()
    return read_input(Path(argument[1:]).expanduser()) if argument.startswith("@") else argument


def _print_rows(results: dict[str, Any], *, as_csv: bool) -> None:
    if "boolean" in results:
        say(str(results["boolean"]).lower())
        return
    names = results["head"]["vars"]
    rows = [[row.get(name, {}) for name in names] for row in results["results"]["bindings"]]
    if as_csv:
        csv.writer(sys.stdout).writerows([names, *([*map(_spreadsheet_cell, r)] for r in rows)])
    else:
        print_table(names, [[str(term.get("value", "")) for term in row] for row in rows])


def _spreadsheet_cell(term: dict[str, Any]) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = inert(str(term.get("value", "")))
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula and not term.get("datatype", "").endswith(_NUMBERS) else text
