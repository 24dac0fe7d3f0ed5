"""Hooks around a tool call."""


class ToolGuard:
    """Adds context before a call, and validates its result after."""
