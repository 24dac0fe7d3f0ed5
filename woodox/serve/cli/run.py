"""`woodox run`."""

import signal
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from click import argument, command, option

from woodox.errors import WoodoxError
from woodox.memory.store import Store
from woodox.serve.cli.options import (
    standard_input,
    store_and_json,
    validator_settings,
    workspace_and_model,
)
from woodox.serve.cli.output import print_json, say
from woodox.serve.cli.report import print_diff, print_proof
from woodox.settings.sources import existing_workspace

if TYPE_CHECKING:
    from woodox.runtime.result import TaskResult


@command()
@argument("goal")
@workspace_and_model
@option("--check", multiple=True, metavar="COMMAND", help="A criterion: it must exit 0.")
@option(
    "--may-edit", multiple=True, metavar="GLOB", help="Tests or their settings that may change."
)
@option("--level", metavar="L0|L1|L2", help="Fix the level.")
@option("--role-model", multiple=True, metavar="ROLE=MODEL", help="Another model for one role.")
@option("--lead/--no-lead", default=None, help="Lead the model step by step. Default: if small.")
@option("--max-steps", metavar="N", help="Model calls. Default: 500.")
@option("--max-cycles", metavar="N", help="Do-Check rounds. Default: 5.")
@option("--max-tokens", metavar="N", help="Tokens in and out.")
@option("--max-seconds", metavar="N", help="Wall time.")
@option("--context-tokens", metavar="N", help="No prompt is larger than this.")
@option("--tool-timeout", metavar="SECONDS", help="For one command.")
@option("--model-timeout", metavar="SECONDS", help="For an endpoint's silence.")
@option("--allow-network", is_flag=True, default=None, help="Let commands reach the network.")
@option("--allow-path", multiple=True, metavar="DIR", help="Another folder to read and write.")
@option("--shapes", metavar="DIR", help="Your own SHACL shapes for the gates.")
@option("--yes", is_flag=True, default=None, help="Approve what would ask.")
@validator_settings
@store_and_json
def run(goal: str, workspace: str, store: str | None, as_json: bool, **flags: Any) -> int:
    """Run a task, and prove the result. A GOAL of - is read from standard input."""
    from woodox.runtime.runtime import Runtime
    from woodox.serve.cli.progress import Progress

    settings = {name: value for name, value in flags.items() if value != ()}
    if goal == "-":
        goal = standard_input()
    for name in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(name) == signal.SIG_DFL:
            signal.signal(name, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Progress() as progress:
        can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
        with Runtime(
            workspace, store=store, approve=progress.approve if can_ask else None, **settings
        ) as runtime:
            runtime.process_task(goal, on_event=progress)
    if progress.last is None or (result := progress.last.result) is None:
        raise WoodoxError("Stopped before the task began.")
    if as_json:
        print_json(result.to_dict())
    else:
        _print_outcome(result, Store.locate(store, existing_workspace(workspace)))
    return 0 if result.status == "completed" else 1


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
