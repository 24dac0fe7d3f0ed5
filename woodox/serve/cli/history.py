"""`woodox tasks`, `show` and `why`."""

import json
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime

from click import IntRange, argument, command, option

from woodox.errors import UsageError
from woodox.memory.blackboard import Blackboard, resolve
from woodox.ontology.terms import Document
from woodox.serve.cli.options import store_and_json, store_here
from woodox.serve.cli.output import print_json, print_table, say
from woodox.serve.cli.report import print_proof, proof_as_markdown
from woodox.text import one_line


@command()
@option("--limit", type=IntRange(min=1), metavar="N", help="Only the newest N.")
@store_and_json
def tasks(limit: int | None, store: str | None, as_json: bool) -> None:
    """List tasks, newest first."""
    from woodox.runtime.result import as_it_stands, pages, read_results

    with closing((place := store_here(store)).open_log()) as log:
        iris = log.tasks_by_time()[:limit]
        if as_json:
            return _print_array(result.to_dict() for result in read_results(place, log, iris))
        found = (task for page in pages(log, iris) for task in page)
        rows = [_row(*as_it_stands(place, log, task)) for task in found]
    if not rows:
        return say(f'No tasks in {place.folder}. Start one with: woodox run "GOAL"')
    return print_table(("task", "began", "status", "level", "summary"), rows)


def _row(task: Document, owner: str | None) -> tuple[str, ...]:
    remark = " (owner dead)" if owner == "dead" else " (imported)" if "format" in task else ""
    return (
        task["@id"].rpartition(":")[2],
        _local(task["createdAt"]),
        task["status"] + remark,
        task["level"],
        task["summary"] or one_line(task["goal"]),
    )


def _print_array(items: Iterable[Document]) -> None:
    """An item to a line, as they come, since there may be too many to hold."""
    print("[", end="")
    for number, item in enumerate(items):
        print(",\n" if number else "\n", json.dumps(item), end="")
    print("\n]")


@command()
@argument("iri")
@option("--depth", type=IntRange(min=0), default=0, metavar="N", help="Add nodes within N links.")
@option("--at", type=IntRange(min=0), metavar="STEP", help="As it stood after that step.")
@option("--graph", is_flag=True, help="Draw the task's topology as Mermaid.")
@store_and_json
def show(
    iri: str, depth: int, at: int | None, graph: bool, store: str | None, as_json: bool
) -> None:
    """Print a node as JSON-LD.

    IRI may also be a unique prefix of a task's id, or `last`.
    """
    if graph and (depth or at is not None):
        raise UsageError("--graph draws a whole task as it is now. Leave out --depth and --at.")
    with closing((place := store_here(store)).open_log()) as log:
        if graph:
            from woodox.runtime.drawing import mermaid

            drawing = mermaid(log, resolve(log, iri))
            return print_json({"mermaid": drawing}) if as_json else say(drawing)
        blackboard = Blackboard(place, log, query_timeout=0)
        node = (
            blackboard.expand_node(iri, depth, at=at) if depth else blackboard.get_node(iri, at=at)
        )
    return print_json(node)


@command()
@argument("task")
@option("--markdown", is_flag=True, help="In a form that suits a pull request.")
@store_and_json
def why(task: str, markdown: bool, store: str | None, as_json: bool) -> None:
    """Print the proof behind a task's verdict.

    TASK is an IRI, a unique prefix of an id, or `last`.
    """
    from woodox.runtime.proof import read_proof

    with closing(store_here(store).open_log()) as log:
        proof = read_proof(log, resolve(log, task))
    if as_json:
        print_json(proof)
    elif markdown:
        say(proof_as_markdown(proof))
    else:
        say(proof["goal"], "bold")
        print_proof(proof)


def _local(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M")
