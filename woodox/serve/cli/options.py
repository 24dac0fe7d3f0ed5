"""Options and input that several commands share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from click import option

from woodox.encoding import decode_input
from woodox.memory.store import Store

Command = TypeVar("Command", bound=Callable[..., Any])

_store = option("--store", metavar="DIR", help="The store. Default: the nearest .woodox/.")
_json = option("--json", "as_json", is_flag=True, help="Print one JSON document.")
_workspace = option("--workspace", default=".", metavar="DIR", help="Where the work happens.")
_model = option("--model", metavar="NAME", help="An endpoint's model, or hf:NAME_OR_FOLDER.")
_base_url = option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint.")


def store_and_json(command: Command) -> Command:
    return _store(_json(command))


def workspace_and_model(command: Command) -> Command:
    return _workspace(_model(_base_url(command)))


def store_here(given: str | None) -> Store:
    return Store.locate(given, Path.cwd())


def standard_input() -> str:
    # One byte past the limit is enough to refuse an endless stream.
    return decode_input(sys.stdin.buffer.read(2**20 + 1), "Standard input")
