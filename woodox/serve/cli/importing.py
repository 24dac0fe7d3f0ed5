"""`woodox import`."""

from click import Command

COMMANDS: list[Command] = []
