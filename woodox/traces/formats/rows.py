"""The rows of a data set: a run under some column, with an outcome label beside it."""

from woodox.traces.formats.fields import Json, merge, peek, peek_text
from woodox.traces.trace import Step, Trace

RUN_COLUMNS = (
    *("trajectory", "traj", "messages", "history", "events", "trace", "transcript"),
    *("conversation", "conversations", "chat_history", "spans", "items", "data", "input"),
)
_LABELS = (
    *("resolved", "is_resolved", "success", "succeeded", "passed", "is_correct", "is_corrected"),
    *("correct", "reward", "target", "label", "outcome", "score"),
)
_REPORTS = ("report", "test_result", "reward_info", "result", "metadata")
_WORDS = {
    **dict.fromkeys(("true", "1", "success", "resolved", "pass", "passed", "correct"), True),
    **dict.fromkeys(("false", "0", "failure", "unresolved", "fail", "failed", "incorrect"), False),
}
_GOALS = ("question", "instruction", "problem_statement")


def apply_row(trace: Trace, row: Json) -> None:
    """Give a run what its row says of it."""
    left = dict(row)
    if trace.succeeded is None:
        trace.succeeded = outcome_of(row)
    if column := next((name for name in _GOALS if peek_text(row, name)), None):
        trace.goal = trace.goal or left.pop(column)
    model = peek_text(row, "model") or peek_text(row, "model_name")
    for step in trace.steps if model else ():
        if step.role == "model":
            step.model = step.model or model
    # Anthropic's requests hold the system prompt beside the messages.
    if peek_text(row, "system") and not any(step.role == "system" for step in trace.steps):
        trace.steps.insert(0, Step("system", left.pop("system")))
    merge(trace.extra, left)


def outcome_of(row: Json) -> bool | None:
    """A score that is neither 0 nor 1 is on an unknown scale, unless it is a reward."""
    for holder in (row, *(row.get(name) for name in _REPORTS), peek(row, "test_result", "report")):
        for name in _LABELS if type(holder) is dict else ():
            value = peek(holder, name)
            if type(value) is str and value.lower() in _WORDS:
                return _WORDS[value.lower()]
            if type(value) in (bool, int, float) and (value in (0, 1) or name == "reward"):
                return bool(value >= 1 - 1e-6)
    return False if "mistake_step" in row else None
