"""`woodox run`."""

import signal
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from woodox.errors import WoodoxError
from woodox.memory.store import Store
from woodox.serve.cli.options import (
    BaseUrlOption,
    JsonOption,
    ModelOption,
    StoreOption,
    WorkspaceOption,
    standard_input,
)
from woodox.serve.cli.output import print_json, say
from woodox.serve.cli.report import print_diff, print_proof
from woodox.settings.sources import existing_workspace

if TYPE_CHECKING:
    from woodox.runtime.result import TaskResult

Texts = list[str] | None


def _option(metavar: str, words: str) -> Any:
    return Option(metavar=metavar, help=words)


def run(
    goal: Annotated[
        str, Argument(help="What should be done, or - to read it from standard input.")
    ],
    workspace: WorkspaceOption = ".",
    check: Annotated[Texts, _option("COMMAND", "A criterion: it must exit 0. Repeatable.")] = None,
    may_edit: Annotated[Texts, _option("GLOB", "Tests or their settings that may change.")] = None,
    level: Annotated[str | None, _option("L0|L1|L2", "Fix the level.")] = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    role_model: Annotated[Texts, _option("ROLE=MODEL", "Another model for one role.")] = None,
    lead: Annotated[
        bool | None, Option(help="Lead the model step by step. Default: if small.")
    ] = None,
    max_steps: Annotated[int | None, _option("N", "Model calls. Default: 500.")] = None,
    max_cycles: Annotated[int | None, _option("N", "Do-Check rounds. Default: 5.")] = None,
    max_tokens: Annotated[int | None, _option("N", "Tokens in and out.")] = None,
    max_seconds: Annotated[float | None, _option("N", "Wall time.")] = None,
    context_tokens: Annotated[int | None, _option("N", "No prompt is larger.")] = None,
    tool_timeout: Annotated[float | None, _option("SECONDS", "For one command.")] = None,
    model_timeout: Annotated[float | None, _option("SECONDS", "For an endpoint's silence.")] = None,
    allow_network: Annotated[bool | None, Option("--allow-network", help="For commands.")] = None,
    allow_path: Annotated[Texts, _option("DIR", "Another folder to read and write.")] = None,
    shapes: Annotated[str | None, _option("DIR", "Your own SHACL shapes for the gates.")] = None,
    yes: Annotated[bool | None, Option("--yes", help="Approve what would ask.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a task, and prove the result."""
    # Every other parameter is a setting of the same name.
    settings = {k: v for k, v in locals().items() if k not in ("goal", "as_json") and v != []}
    from woodox.runtime.runtime import Runtime
    from woodox.serve.cli.progress import Progress

    if goal == "-":
        goal = standard_input()
    for name in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(name) == signal.SIG_DFL:
            signal.signal(name, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Progress() as progress:
        can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
        with Runtime(approve=progress.approve if can_ask else None, **settings) as runtime:
            runtime.process_task(goal, on_event=progress)
    if progress.last is None or (result := progress.last.result) is None:
        raise WoodoxError("Stopped before the task began.")
    if as_json:
        print_json(result.to_dict())
    else:
        _print_outcome(result, Store.locate(store, existing_workspace(workspace)))
    raise Exit(0 if result.status == "completed" else 1)


def _print_outcome(result: "TaskResult", store: Store) -> None:
    from woodox.runtime.proof import read_proof

    with closing(store.open_log()) as log:
        if diff := (log.node(result.task) or {}).get("diff"):
            say()
            print_diff(log.blob(diff) or "", diff)
        if result.output.strip():
            say(f"\n{result.output.strip()}")
        say(f"\n{result.summary}", "bold")
        print_proof(read_proof(log, result.task))
