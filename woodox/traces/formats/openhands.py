"""OpenHands before its SDK: events that are each an `action` or an `observation`."""

from collections.abc import Iterable, Iterator

from woodox.traces.formats.conversation import Conversation, action_of, text_of
from woodox.traces.formats.fields import (
    Json,
    inner,
    joined,
    keep,
    merge,
    objects,
    peek,
    peek_int,
    peek_text,
    rest,
    take_cost,
    take_int,
    take_objects,
    take_text,
    take_time,
    take_usage,
)
from woodox.traces.formats.origin import Origin
from woodox.traces.reading.json_stream import Record
from woodox.traces.reading.keys import unique
from woodox.traces.trace import Action, Step, Trace

_HOUSEKEEPING = {
    *("change_agent_state", "agent_state_changed", "recall", "null", "initialize", "start"),
    *("condensation", "condensation_request", "condense", "loop_recovery"),
}


def is_event(record: Json) -> bool:
    kind = record.get("action") or record.get("observation")
    has_body = "args" in record or "extras" in record
    return type(kind) is str and has_body and ("source" in record or "message" in record)


def read(records: Iterable[Record], origin: Origin) -> Iterator[Trace]:
    run = _Run()
    events = ((line, e) for line, item in records for e in (item if type(item) is list else [item]))
    for index, (line, event) in enumerate(events):
        if peek_text(event, "action"):
            run.add_action(event, index)
        elif peek_text(event, "observation"):
            run.add_observation(event, index)
        else:
            origin.unknown(line, None)
            keep(run.trace.extra, "records", event)
    yield run.trace


class _Run:
    def __init__(self) -> None:
        self._talk = Conversation()
        self.trace = Trace("openhands", "", self._talk.steps, agent="openhands")
        self._replies: dict[str, tuple[Step, list[Action]]] = {}
        self._causes: dict[int | None, Action] = {}
        self._spent = 0.0

    def _note(self, event: Json) -> None:
        steps = self.trace.steps
        keep(steps[-1].extra if steps else self.trace.extra, "records", rest(event))

    def add_action(self, event: Json, index: int) -> None:
        kind, args = event["action"], inner(event, "args")
        call = inner(event, "tool_call_metadata")
        if kind in _HOUSEKEEPING and not call:
            self._note(event)
            return
        step = Step("model", index=index, at=take_time(event, "timestamp"))
        is_agents = event.pop("source", "agent") == "agent"
        if kind in ("message", "system", "finish") and not call:
            step.role = "system" if kind == "system" else "model" if is_agents else "user"
            step.text = take_text(args, "content", "final_thought", "thought")
            if peek_text(event, "message") in step.text:
                event.pop("message", None)
            self._charge(self._talk.add(step), event)
            merge(step.extra, event)
            return
        step.role = "model" if is_agents else "tool"
        at, (step, offered) = step.at, self._reply(step, inner(call, "model_response"))
        thought = take_text(args, "thought")
        said = [
            step.text,
            "" if thought in step.text else thought,
            take_text(args, "final_thought"),
        ]
        step.text = joined(said)
        call_id, tool = take_text(call, "tool_call_id"), take_text(call, "function_name") or kind
        action = next((each for each in offered if each.call_id == call_id), None)
        if action:
            offered.remove(action)
            given = action.arguments if type(action.arguments) is dict else {}
            event["args"] = {
                name: value for name, value in args.items() if given.get(name) != value
            }
        else:
            action = Action(tool, event.pop("args", {}), call_id=call_id or None)
        action.at = at
        self._causes[peek_int(event, "id")] = self._talk.call(step, action)
        self._charge(step, event)
        merge(action.extra, event)

    def _reply(self, step: Step, response: Json) -> tuple[Step, list[Action]]:
        """Each call of a response is an event of its own, with a copy of the whole response."""
        name = take_text(response, "id")
        if name in self._replies:
            response.clear()
            return self._replies[name]
        step.key, step.model = unique(name, step.at), take_text(response, "model") or None
        take_usage(step, inner(response, "usage"))
        message = inner([*objects(response.get("choices")), {}][0], "message")
        step.text = text_of(message.pop("content", None), step.extra)
        step.reasoning = take_text(message, "reasoning_content")
        reply = self._talk.add(step), [action_of(c) for c in take_objects(message, "tool_calls")]
        merge(step.extra, response)
        response.clear()
        return self._replies.setdefault(name, reply) if name else reply

    def _charge(self, step: Step, event: Json) -> None:
        total = take_cost(inner(event, "llm_metrics"), "accumulated_cost")
        if total and total > self._spent:
            step.cost, self._spent = (step.cost or 0) + total - self._spent, total

    def add_observation(self, event: Json, index: int) -> None:
        kind, cause, details = (
            event["observation"],
            peek_int(event, "cause"),
            inner(event, "extras"),
        )
        action = self._causes.get(cause) if cause is not None else None
        if action is None and (cause is None) and kind != "error":
            action = self._talk.waiting(peek_text(event, "tool_call_metadata", "tool_call_id"))
        if kind in _HOUSEKEEPING:
            self._note(event)
            return
        at, content = take_time(event, "timestamp"), event.pop("content", None)
        if event.get("message") == content:
            event.pop("message", None)
        if action is None or action.result is not None:
            step = self._talk.add(Step("tool", index=index, at=at, extra=rest(event)))
            step.text = text_of(content, step.extra)
            return
        event.pop("tool_call_metadata", None)  # As on the action.
        action.result, action.ended_at = text_of(content, action.extra), at
        code = take_int(inner(details, "metadata"), "exit_code")
        action.exit_code = take_int(details, "exit_code") if code is None else code
        if action.exit_code == -1:  # The command is still running.
            action.exit_code = None
        elif kind in ("error", "user_rejected") or action.result.startswith("ERROR:"):
            action.exit_code = action.exit_code or 1
        if details.get("command") == peek(action.arguments, "command"):
            details.pop("command", None)
        self.trace.workspace = self.trace.workspace or peek_text(details, "metadata", "working_dir")
        merge(action.extra, {"observation": rest(event)})
