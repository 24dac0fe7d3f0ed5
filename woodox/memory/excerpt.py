"""How a large result enters a prompt: its head, its error lines, its tail, and where the rest is."""

import re

_ERROR_LINE = re.compile(
    r"error|exception|traceback|fail|fatal|panic|assert|denied|not ok|not found|^E {2,}|错误|失败",
    re.IGNORECASE,
)
_MAX_LINE = 300


def error_lines(lines: list[str], first: int, budget: int) -> list[str]:
    """Numbered lines that report trouble, each kind once, within `budget` characters."""
    kept: dict[str, str] = {}
    for number, line in enumerate(lines, first):
        if found := _ERROR_LINE.search(line):
            start = max(0, min(found.start() - _MAX_LINE // 3, len(line) - _MAX_LINE))
            shown = line[start : start + _MAX_LINE]
            kind = re.sub(r"\d+", "0", shown)
            if kind not in kept:
                if (budget := budget - len(shown) - 10) < 0:
                    break
                kept[kind] = f"{number}: {shown}"
    return list(kept.values())


def excerpt(text: str, limit: int, iri: str) -> str:
    """`text` in about `limit` characters."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit * 3 // 10], text[len(text) - limit * 3 // 10 :]
    head = head[: head.rfind("\n") + 1] or head
    tail = tail[tail.find("\n") + 1 :] or tail
    middle = text[len(head) : len(text) - len(tail)].removesuffix("\n").split("\n")
    first = head.count("\n") + 1
    errors = error_lines(middle, first, limit // 4)
    notice = f"[Lines {first} to {first + len(middle) - 1} are left out; recall {iri} to read them."
    notice += "\n".join([" Error lines among them:", *errors, "]"]) if errors else "]"
    return f"{head.removesuffix(chr(10))}\n{notice}\n{tail}"
