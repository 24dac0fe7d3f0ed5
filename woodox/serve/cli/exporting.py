"""`woodox export`."""

from click import Command

COMMANDS: list[Command] = []
