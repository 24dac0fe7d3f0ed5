"""A diff and a proof, for people."""

from typing import Any

from woodox.serve.cli.output import say
from woodox.text import one_line

_MOST_DIFF_LINES = 400
_MARKS = {
    "supported": ("✓", "green"),
    "contradicted": ("✗", "red"),
    "unverifiable": ("?", "yellow"),
}
_STATUS_COLOURS = {"completed": "green", "failed": "red"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def print_diff(diff: str, iri: str) -> None:
    lines = [line for line in diff.removesuffix("\n").split("\n") if not line.startswith("index ")]
    for line in lines[:_MOST_DIFF_LINES]:
        say(line if len(line) < 500 else f"{line[:500]}…", _DIFF_COLOURS.get(line[:1]))
    if len(lines) > _MOST_DIFF_LINES:
        say(f"[{len(lines) - _MOST_DIFF_LINES:,} more lines: woodox show {iri}]", "dim")


def print_proof(proof: dict[str, Any]) -> None:
    for claim in proof["claims"]:
        mark, colour = _MARKS[claim["verdict"]]
        say(f"{mark} {claim['verdict']}: {claim['text']}", colour)
        say(f"    {claim['reason']}")
        for evidence in claim["evidence"]:
            say(
                f"    evidence {evidence['iri']}, on workspace {evidence['workspace_hash'][:12]}",
                "dim",
            )
            for source in evidence["sources"]:
                if "command" in source:
                    say(f"      $ {one_line(source['command'], 200)}")
                say(f"        {_in_words(source)}{source['iri']}", "dim")
    for gate in proof["gates"]:
        for violation in gate["violations"]:
            say(f"The {gate['gate']} gate refused: {violation}", "dim")
    say(f"{proof['status']}: {proof['reason']}", _STATUS_COLOURS.get(proof["status"], "yellow"))
    say(proof["task"], "dim")


def _in_words(source: dict[str, Any]) -> str:
    if "command" not in source:
        return ""
    restored = one_line(", ".join(source["restored"]))
    return f"exit {source['exit_code']}{f' with {restored} as at the start' if restored else ''}: "
