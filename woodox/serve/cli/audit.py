"""`woodox audit` and `hook`."""

from click import Command

COMMANDS: list[Command] = []
