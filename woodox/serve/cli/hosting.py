"""What `serve` and `mcp` share: both run other people's tasks, under roots."""

from collections.abc import Callable
from typing import Any

from click import Command, command, option

_OF_ONE_TASK = ("session", "deadline", "council")


def hosting_command(function: Callable[..., Any]) -> Command:
    roots = option(
        *("--root", "--workspace", "roots"),
        multiple=True,
        metavar="DIR",
        help="Tasks run only under these folders. Default: here.",
    )
    timeout = option("--query-timeout", metavar="SECONDS", help="For one query. Default: 30.")
    made = command()(roots(timeout(function)))
    made.params = [each for each in made.params if each.name not in _OF_ONE_TASK]
    return made
