"""`woodox diagnose` and `diff`."""

from click import Command

COMMANDS: list[Command] = []
