"""Options and input that several commands share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from click import option

from woodox.encoding import MEGABYTE, decode_input
from woodox.memory.store import Store
from woodox.serve.cli.flags import governance, outside, tools, topology

Command = TypeVar("Command", bound=Callable[..., Any])

_store = option("--store", metavar="DIR", help="The store. Default: the nearest .woodox/.")
_json = option("--json", "as_json", is_flag=True, help="Print one JSON document.")
_workspace = option("--workspace", default=".", metavar="DIR", help="Where the work happens.")
_model = option("--model", metavar="NAME", help="An endpoint's model, or hf:NAME_OR_FOLDER.")
_base_url = option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint.")
_VALIDATOR = (
    option("--session", metavar="ID", help="The session whose state the answer must agree with."),
    option("--strict", is_flag=True, default=None, help="Also refuse what no source can settle."),
    option(
        "--knowledge-base", metavar="DIR", help="A folder of documents to check claims against."
    ),
    option("--search", metavar="URL|serper", help="A SearXNG server or Serper, likewise."),
    option("--entailment-model", metavar="NAME", help="Another classifier, or `none`."),
    option("--hri-weights", metavar="F,R,S", help="Default: 0.4,0.3,0.3."),
    option("--rewrite-at", metavar="HRI", help="Default: 0.2."),
    option("--block-at", metavar="HRI", help="Default: 0.5."),
)
_TASK = (
    option("--check", multiple=True, metavar="COMMAND", help="A criterion: it must exit 0."),
    option(
        "--may-edit", multiple=True, metavar="GLOB", help="Tests or their settings that may change."
    ),
    option("--role-model", multiple=True, metavar="ROLE=MODEL", help="Another model for one role."),
    option(
        "--lead/--no-lead", default=None, help="Lead the model step by step. Default: if small."
    ),
    option("--max-tokens", metavar="N", help="Tokens in and out."),
    option("--max-seconds", metavar="N", help="Wall time."),
    option("--max-cost", metavar="USD", help="Money."),
    option(
        "--price", multiple=True, metavar="[MODEL=]IN,OUT", help="Dollars for a million tokens."
    ),
    option(
        "--cycle-timeout", metavar="SECONDS", help="When the supervisor steps in. Default: 3600."
    ),
    option("--context-tokens", metavar="N", help="No prompt is larger than this."),
    option("--model-timeout", metavar="SECONDS", help="For an endpoint's silence."),
    option("--embedding-model", metavar="NAME", help="For `recall` by meaning, or `none`."),
    option("--keep-days", metavar="N", help="Remove finished tasks older than this."),
    option("--yes", is_flag=True, default=None, help="Approve what would ask."),
    *topology.FLAGS,
    *governance.FLAGS,
    *tools.FLAGS,
    *outside.FLAGS,
)


def store_and_json(command: Command) -> Command:
    return _store(_json(command))


def endpoint(command: Command) -> Command:
    return _model(_base_url(command))


def workspace_and_model(command: Command) -> Command:
    return _workspace(endpoint(command))


def validator_settings(command: Command) -> Command:
    for add in reversed(_VALIDATOR):
        command = add(command)
    return command


def task_settings(command: Command) -> Command:
    """Every flag that sets how a task runs."""
    command = validator_settings(store_and_json(command))
    for add in reversed(_TASK):
        command = add(command)
    return endpoint(command)


def store_here(given: str | None) -> Store:
    return Store.locate(given, Path.cwd())


def standard_input(megabytes: int = 1) -> str:
    # One byte past the limit is enough to refuse an endless stream.
    return decode_input(
        sys.stdin.buffer.read(megabytes * MEGABYTE + 1), "Standard input", megabytes
    )
