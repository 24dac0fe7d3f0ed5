"""Harbor's Agent Trajectory Interchange Format, from version 1.0 on."""

import os
from collections.abc import Iterator

from woodox.traces.formats.conversation import Conversation, action_of, text_of
from woodox.traces.formats.fields import (
    Json,
    inner,
    keep,
    merge,
    objects,
    peek,
    peek_text,
    take_cost,
    take_int,
    take_list,
    take_objects,
    take_text,
    take_time,
    take_usage,
)
from woodox.traces.formats.messages import ROLES
from woodox.traces.formats.origin import Origin
from woodox.traces.formats.totals import charge_totals
from woodox.traces.trace import Action, Step, Trace


def is_document(record: Json) -> bool:
    is_named = peek_text(record, "schema_version").upper().startswith("ATIF")
    return is_named and type(record.get("steps")) is list


def read_document(
    document: Json, line: int, origin: Origin, parent: str | None = None
) -> Iterator[Trace]:
    talk, agent = Conversation(), inner(document, "agent")
    trace = Trace("atif", "", talk.steps, agent=take_text(agent, "name") or None)
    files = [peek_text(document, "continued_trajectory_ref")]
    for index, record in enumerate(take_list(document, "steps")):
        if peek_text(record, "source") not in ROLES:
            origin.unknown(line, peek(record, "source"))
            keep(trace.extra, "records", record)
            continue
        for result in objects(peek(record, "observation", "results")):
            references = objects(result.get("subagent_trajectory_ref"))
            files += [peek_text(reference, "trajectory_path") for reference in references]
        _add_step(talk, record, index, peek_text(agent, "model_name"))
    embedded = take_objects(document, "subagent_trajectories")
    # The totals take in those of sub-agents and of the file that this one continues.
    if not (embedded or files[1:] or any("is_copied_context" in s.extra for s in trace.steps)):
        names = "total_prompt_tokens", "total_completion_tokens", "total_cost_usd"
        charge_totals(trace, *(peek(document, "final_metrics", name) for name in names))
    merge(trace.extra, document)
    trace.key = key = origin.keys.of(trace, [*origin.rows, {"id": parent}])
    trace.parent = parent or origin.keys.parents.get(os.path.normpath(origin.path))
    for name in filter(None, files):
        origin.keys.parents[os.path.normpath(origin.path.parent / name)] = key
    trace.parent = None if trace.parent == key else trace.parent
    yield trace
    for child in embedded:
        yield from read_document(child, line, origin, key)


def _add_step(talk: Conversation, record: Json, index: int, model: str) -> None:
    step = talk.add(Step(ROLES[record["source"]], index=index, at=take_time(record, "timestamp")))
    step.text = text_of(record.pop("message", None), step.extra)
    if record.get("step_id") == index + 1:
        del record["step_id"]
    if record.get("is_copied_context") is True:
        # The work was done, and is counted, in another file. Here it is only something told.
        step.role = "system" if step.role == "model" else step.role
        merge(step.extra, record)
        return
    del record["source"]
    record.pop("is_copied_context", None)
    if step.role == "model" and record.get("llm_call_count") == 0:
        step.role = "tool"
    if step.role == "model":
        step.model = take_text(record, "model_name") or model or None
        step.reasoning = take_text(record, "reasoning_content")
        step.cost = take_cost(inner(record, "metrics"), "cost_usd")
        take_usage(step, inner(record, "metrics"))
    for call in take_objects(record, "tool_calls"):
        talk.call(step, action_of(call))
    results = take_objects(inner(record, "observation"), "results")
    for result in results:
        _add_result(talk, step, result, is_only=len(results) == 1)
    merge(step.extra, record)


def _add_result(talk: Conversation, step: Step, result: Json, is_only: bool) -> None:
    call_id = take_text(result, "source_call_id")
    open_calls = [action for action in step.actions if action.result is None]
    if open_calls and not call_id:
        # One screen of output follows all of a step's commands.
        call_id = open_calls[-1 if is_only else 0].call_id or ""
    content = result.pop("content", None)
    if action := talk.answer(call_id, content, result, step.index):
        action.result = None if content is None else action.result
        _take_exit_code(action)


def _take_exit_code(action: Action) -> None:
    details = inner(action.extra, "extra")
    if (code := take_int(details, "exit_code", "returncode", "return_code")) is not None:
        action.exit_code = code
    elif details.get("is_error") is True or details.get("tool_result_is_error") is True:
        action.exit_code = action.exit_code or 1
