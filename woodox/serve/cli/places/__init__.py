"""Where a command does its work: in a store here, or on a server. Both have the same methods."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeAlias

from woodox.serve.cli.options import SERVER, store_json_and_server
from woodox.serve.cli.places.local import Local

if TYPE_CHECKING:
    from woodox.serve.cli.places.remote import Remote

Place: TypeAlias = "Local | Remote"


def anywhere(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--store`, `--server` and `--json`. The command gets `place` for the first two."""

    @wraps(command)
    def placed(store: str | None, server: str | None, **rest: Any) -> Any:
        # A flag beats a variable. No file is read, so a workspace cannot redirect the token.
        if server is None and (store or not (server := os.environ.get(SERVER))):
            return command(place=Local(store), **rest)
        from woodox.serve.cli.places.remote import Remote
        from woodox.serve.client.wire import Wire

        with closing(Wire(server)) as wire:
            return command(place=Remote(wire), **rest)

    return store_json_and_server(placed)
