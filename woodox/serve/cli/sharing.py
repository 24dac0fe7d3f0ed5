"""`woodox report`."""

from click import Command

COMMANDS: list[Command] = []
