"""Options that several commands share."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from woodox.encoding import decode_input
from woodox.memory.store import Store

StoreOption = Annotated[
    str | None, Option("--store", metavar="DIR", help="The store. Default: the nearest .woodox/.")
]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON document.")]
WorkspaceOption = Annotated[str, Option(metavar="DIR", help="Where the work happens.")]
ModelOption = Annotated[
    str | None, Option(metavar="NAME", help="An endpoint's model, or hf:NAME_OR_FOLDER.")
]
BaseUrlOption = Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible endpoint.")]
TaskArgument = Annotated[
    str, Argument(metavar="TASK", help="A task's IRI, a unique prefix of its id, or `last`.")
]


def store_here(given: str | None) -> Store:
    return Store.locate(given, Path.cwd())


def standard_input() -> str:
    # One byte past the limit is enough to refuse an endless stream.
    return decode_input(sys.stdin.buffer.read(2**20 + 1), "Standard input")
