"""Claude Code's Stop hook: a "done" that the transcript contradicts goes back to the agent."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from woodox.text import one_line
from woodox.traces.audit.verdict import audit
from woodox.traces.reading.reader import read_traces
from woodox.traces.trace import Step, Trace

_TRANSCRIPTS = {"Stop": "transcript_path", "SubagentStop": "agent_transcript_path"}
_MOST_OBJECTIONS = 8
_OPENING = "Woodox held your answer against your own tool calls, and they do not bear it out:"
_ADVICE = "Do the work and check it, or correct your answer to say what really happened."


def objection(event: Mapping[str, Any]) -> str | None:
    """Why the agent may not stop yet."""
    path = event.get(_TRANSCRIPTS.get(event.get("hook_event_name", "Stop"), ""))
    if not path or not (trace := _own_run(Path(path).expanduser())):
        return None
    _catch_up(trace, event.get("last_assistant_message"))
    found = audit(trace, only_last_turn=True)
    false = [claim for claim in found.claims if claim.verdict == "contradicted"]
    lines = [f'- "{one_line(claim.text, 200)}" {claim.reason}' for claim in false]
    lines = lines or [f"- {finding.partition(': ')[2]}" for finding in found.findings]
    return "\n".join([_OPENING, *lines[:_MOST_OBJECTIONS], _ADVICE]) if lines else None


def _own_run(path: Path) -> Trace | None:
    """An older transcript also holds the runs of its sub-agents."""
    traces = list(read_traces([path], lambda problem: None))
    return next((trace for trace in traces if not trace.parent), next(iter(traces), None))


def _catch_up(trace: Trace, last_words: object) -> None:
    """The hook may start before the last reply has reached the file."""
    if not isinstance(last_words, str) or not last_words.strip():
        return
    last = next((step for step in reversed(trace.steps) if step.role != "system"), None)
    if not (last and last.role == "model" and last_words.strip() in last.text):
        trace.steps.append(Step("model", last_words, last.index + 1 if last else 0))
