"""Options and input that several commands share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from click import option

from woodox.encoding import MEGABYTE, decode_input
from woodox.memory.store import Store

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


def store_here(given: str | None) -> Store:
    return Store.locate(given, Path.cwd())


def standard_input(megabytes: int = 1) -> str:
    # One byte past the limit is enough to refuse an endless stream.
    return decode_input(
        sys.stdin.buffer.read(megabytes * MEGABYTE + 1), "Standard input", megabytes
    )
