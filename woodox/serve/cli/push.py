"""`woodox push`."""

from click import Command

COMMANDS: list[Command] = []
