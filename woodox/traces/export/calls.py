"""What ATIF and OTLP both need of a trace's tool calls."""

from collections import Counter
from typing import Any

from woodox.traces.trace import Action


class CallIds:
    """A source may have no id for a call, or use one for several. These formats may not."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def next(self, action: Action) -> str:
        name = action.call_id or "call"
        while (uses := self._use(name)) > 1:
            name = f"{name}-{uses}"
        return name

    def _use(self, name: str) -> int:
        self._uses[name] += 1
        return self._uses[name]


def known(**fields: Any) -> dict[str, Any]:
    """Without those that are None, or hold nothing. An empty text is a value."""
    return {name: value for name, value in fields.items() if value not in (None, [], {})}
