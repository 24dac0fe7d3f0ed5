"""Parsing Python that may be broken."""

import ast
import warnings


def parse(text: str) -> ast.Module:
    """An empty module if the text is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])
