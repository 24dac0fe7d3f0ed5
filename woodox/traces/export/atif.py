"""A run as a trajectory in the Agent Trajectory Interchange Format."""

from collections.abc import Iterator
from datetime import datetime
from importlib.metadata import version

from woodox.ontology.terms import Document
from woodox.traces.export.calls import CallIds, known
from woodox.traces.recorded import OWN_FORMAT
from woodox.traces.trace import Action, Step, Trace

VERSION = "ATIF-v1.7"
"""The oldest that can say that no model made a call."""


def as_atif(trace: Trace) -> Document:
    ids = CallIds()
    steps = [each for step in trace.steps for each in _steps(step, ids)]
    replies = [step for step in trace.steps if step.role == "model"]

    def total(name: str) -> float | None:
        figures = [figure for step in replies if (figure := getattr(step, name)) is not None]
        return sum(figures) if figures else None

    return {
        "schema_version": VERSION,
        "extra": known(
            goal=trace.goal,
            workspace=trace.workspace or None,
            format=trace.format,
            succeeded=trace.succeeded,
            source=trace.extra,
        ),
        "session_id": trace.iri or trace.key,
        "trajectory_id": trace.iri or trace.key,
        "agent": known(
            name=trace.agent or trace.format,
            version=version("woodox") if trace.format == OWN_FORMAT else "unknown",
            model_name=next((step.model for step in replies), None),
        ),
        "steps": [{"step_id": number} | step for number, step in enumerate(steps, 1)],
        "final_metrics": known(
            total_prompt_tokens=total("input_tokens"),
            total_completion_tokens=total("output_tokens"),
            total_cost_usd=total("cost"),
            total_steps=len(steps),
        ),
    }


def _steps(step: Step, ids: CallIds) -> Iterator[Document]:
    extra = known(agent=step.agent, ended_at=_time(step.ended_at), source=step.extra)
    common = known(timestamp=_time(step.at), message=step.text, extra=extra)
    if step.role == "model":
        metrics = known(
            prompt_tokens=step.input_tokens,
            completion_tokens=step.output_tokens,
            cost_usd=step.cost,
        )
        own = known(
            model_name=step.model, reasoning_content=step.reasoning or None, metrics=metrics
        )
        yield {"source": "agent", **common, **own, "llm_call_count": 1, **_calls(step, ids)}
        return
    if step.role != "tool" or not step.actions:
        yield {"source": "user" if step.role == "user" else "system", **common}
        common = common | {"message": ""}
    # Only an agent's step may hold calls.
    if step.actions:
        yield {"source": "agent", **common, "llm_call_count": 0, **_calls(step, ids)}


def _calls(step: Step, ids: CallIds) -> Document:
    named = [(ids.next(action), action) for action in step.actions]
    results = [
        known(source_call_id=name, content=action.result)
        for name, action in named
        if action.result is not None
    ]
    return known(tool_calls=[_call(*each) for each in named], observation=known(results=results))


def _call(name: str, action: Action) -> Document:
    given = action.arguments
    extra = known(
        exit_code=action.exit_code,
        started_at=_time(action.at),
        ended_at=_time(action.ended_at),
        source=action.extra,
    )
    return {
        "tool_call_id": name,
        "function_name": action.tool,
        "arguments": given if isinstance(given, dict) else known(input=given),
        **known(extra=extra),
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
