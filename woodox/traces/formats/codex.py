"""Codex CLI's rollouts: Responses items, with events between them."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from woodox.traces.formats import responses
from woodox.traces.formats.codex_events import EVENTS, Events
from woodox.traces.formats.conversation import Conversation
from woodox.traces.formats.fields import (
    Json,
    inner,
    keep,
    merge,
    peek,
    peek_text,
    rest,
    take_text,
    take_time,
)
from woodox.traces.formats.origin import Origin
from woodox.traces.reading.json_stream import Record
from woodox.traces.reading.keys import digest, unique
from woodox.traces.trace import Step, Trace

_LINES = {"session_meta", "response_item", "turn_context", "compacted", EVENTS}
_NOTES = {
    *("compacted", "compaction", "compaction_summary", "context_compaction", "ghost_snapshot"),
    *("state", "session_state", "world_state", "agent_message", "other"),
    *("inter_agent_communication", "inter_agent_communication_metadata"),
}
_NOT_TYPED = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>"),
    *("<turn_aborted>", "<subagent_notification>", "<permissions instructions>"),
)


def is_record(record: Json) -> bool:
    is_wrapped = peek_text(record, "type") in _LINES and type(record.get("payload")) is dict
    return is_wrapped or _is_early_header(record) or record.get("record_type") == "state"


def _is_early_header(record: Json) -> bool:
    return {"id", "timestamp"} < record.keys() <= {"id", "timestamp", "instructions", "git"}


def read(records: Iterable[Record], origin: Origin) -> Iterator[Trace]:
    rollout = _Rollout()
    for index, (line, record) in enumerate(records):
        if type(record) is not dict:
            origin.unknown(line, None)
            keep(rollout.trace.extra, "records", record)
            continue
        kind, payload = peek_text(record, "type"), inner(record, "payload")
        if not payload:  # Early versions wrap nothing.
            kind = "session_meta" if _is_early_header(record) else "response_item"
            payload, record = record, {}
        if kind == "session_meta" and rollout.is_followed_by(payload):
            yield rollout.finished()
            rollout = _Rollout()
        at = take_time(record, "timestamp")
        if len(record) > 2:
            merge(payload, {n: v for n, v in record.items() if n not in ("type", "payload")})
        if unknown := rollout.add(kind, payload, index, at):
            origin.unknown(line, unknown)
    yield rollout.finished()


class _Rollout:
    def __init__(self) -> None:
        self._talk = Conversation()
        self.trace = Trace("codex", "", self._talk.steps, agent="codex")
        self._events = Events(self.trace)
        self._reply: Step | None = None
        self._context: Json = {}
        self._family: list[str] = []
        """This session's id, then those of the sessions that it replays, the oldest last."""
        self._last_key = ""

    def is_followed_by(self, header: Json) -> bool:
        return bool(self.trace.steps) and peek_text(header, "id") not in self._family

    def add(self, kind: str, payload: Json, index: int, at: datetime | None) -> str | None:
        """Returns the record's type, if that is unknown."""
        if kind == EVENTS:
            self._events.add(payload, at)
        elif kind == "session_meta":
            self._add_header(payload)
        elif kind == "turn_context":
            self.trace.workspace = self.trace.workspace or peek_text(payload, "cwd")
            if changed := {n: v for n, v in payload.items() if self._context.get(n) != v}:
                self._events.note({"type": kind, **changed}, at)
            self._context = payload
        elif kind == "response_item":
            return self._add_item(payload, index, at)
        else:
            self._events.note({"type": kind, "payload": payload}, at)
            return None if kind in _NOTES else kind or "none"
        return None

    def _add_header(self, header: Json) -> None:
        trace, forked_from = self.trace, peek_text(header, "forked_from_id")
        self._family += filter(None, (peek_text(header, "id"), forked_from))
        if trace.key:
            keep(trace.extra, "records", header)
        else:
            trace.key, trace.workspace = take_text(header, "id"), take_text(header, "cwd")
            merge(trace.extra, header)
        opener = peek_text(header, "source", "subagent", "thread_spawn", "parent_thread_id")
        others = (name for name in (opener, *self._family) if name and name != trace.key)
        trace.parent = trace.parent or next(others, None)

    def _add_item(self, item: Json, index: int, at: datetime | None) -> str | None:
        if responses.is_written_by_model(item):
            if self._reply is None:
                model = peek_text(self._context, "model") or None
                self._reply = self._add(Step("model", index=index, model=model, at=at), item)
                self._events.begin(self._reply)
            self._reply.ended_at = at
            responses.add_item(self._talk, self._reply, item, at)
            return None
        kind = peek_text(item, "type") or peek_text(item, "record_type")
        self._reply = self._reply if kind == "state" else None
        if responses.is_output(item):
            responses.add_output(self._talk, item, index, at)
        elif kind == "message":
            step = self._add(Step("system", index=index, at=at), item)
            self._talk.fill(step, item.pop("content", None))
            if item.get("role") == "user" and not step.text.lstrip().startswith(_NOT_TYPED):
                step.role = item.pop("role")
            del item["type"]
            merge(step.extra, item)
        else:
            self._events.note(rest(item), at)
            return None if kind in _NOTES else kind or "none"
        return None

    def _add(self, step: Step, item: Json) -> Step:
        """A fork gives what it replays new times, so a step is known by what it holds."""
        root = self._family[-1] if self._family else step.at
        own = peek_text(item, "call_id") or peek_text(item, "encrypted_content")[-64:]
        said = peek(item, "content"), peek(item, "summary")
        step.key = self._last_key = digest(
            root, unique(own, self._last_key) or (self._last_key, said)
        )
        return self._talk.add(step)

    def finished(self) -> Trace:
        self._events.finish()
        return self.trace
