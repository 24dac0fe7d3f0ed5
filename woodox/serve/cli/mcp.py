"""`woodox mcp`."""

import os
import signal
from typing import Any

from click import Command

from woodox.serve.cli.hosting import hosting_command
from woodox.serve.cli.options import task_settings


@hosting_command
@task_settings
def mcp(roots: tuple[str, ...], store: str | None, as_json: bool, **flags: Any) -> None:
    """Give an MCP client Woodox's tools, over standard input and output."""
    import asyncio

    from woodox.serve.logs import logging_lines
    from woodox.serve.mcp.backing import of_its_own
    from woodox.serve.mcp.transports import over_stdio
    from woodox.service.limits import Limits
    from woodox.service.readiness import ready_host

    # The read of standard input cannot be interrupted, and the log loses nothing.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    settings = {name: value for name, value in flags.items() if value not in (None, ())}
    with (
        logging_lines("warning"),
        of_its_own(ready_host(roots, store, settings, Limits.load({}))) as backing,
    ):
        asyncio.new_event_loop().run_until_complete(over_stdio(backing))
    # A thread may still run a task, or wait on a model, for a client that has gone.
    os._exit(0)


COMMANDS: list[Command] = [mcp]
