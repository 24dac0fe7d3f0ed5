"""Looking after the store."""

from click import Command

COMMANDS: list[Command] = []
