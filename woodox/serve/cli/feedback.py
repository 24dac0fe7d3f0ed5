"""`woodox feedback`."""

from click import Command

COMMANDS: list[Command] = []
