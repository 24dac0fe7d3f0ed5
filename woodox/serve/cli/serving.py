"""`woodox serve`."""

from click import Command

COMMANDS: list[Command] = []
