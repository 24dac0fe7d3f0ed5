"""`woodox mcp`."""

from click import Command

COMMANDS: list[Command] = []
