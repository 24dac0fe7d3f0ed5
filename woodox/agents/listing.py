"""The workspace's files, as much of them as a prompt can spare."""

from woodox.agents.desk import Desk
from woodox.text import inert

_MOST_CHARACTERS = 3000


def file_listing(desk: Desk, context_tokens: int) -> str:
    """Those at the start, the shallowest first, as they say most about a project."""
    with desk.bench.at_start():
        paths = sorted(desk.bench.files(), key=lambda path: (path.count("/"), path))
    room = min(_MOST_CHARACTERS, context_tokens // 8)
    shown: list[str] = []
    for path in paths:
        if (room := room - len(path) - 2) < 0:
            return ", ".join([*shown, f"and {len(paths) - len(shown):,} more"])
        shown.append(inert(path))
    return ", ".join(shown)
