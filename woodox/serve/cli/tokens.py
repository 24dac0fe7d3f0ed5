"""`woodox tokens`."""

from click import Command

COMMANDS: list[Command] = []
