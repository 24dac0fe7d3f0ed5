"""Claude Code's session files, and its `stream-json` output."""

from collections.abc import Iterable, Iterator
from typing import Any

from woodox.traces.formats.conversation import Conversation
from woodox.traces.formats.fields import (
    Json,
    inner,
    keep,
    merge,
    objects,
    peek,
    peek_text,
    rest,
    take_cost,
    take_text,
    take_time,
    take_usage,
)
from woodox.traces.formats.origin import Origin
from woodox.traces.reading.json_stream import Record
from woodox.traces.reading.keys import unique
from woodox.traces.trace import Action, Step, Trace

_NOTES = {
    *("summary", "system", "progress", "attachment", "result", "file-history-snapshot", "tag"),
    *("queue-operation", "custom-title", "ai-title", "last-prompt", "agent-name", "agent-color"),
    *("agent-setting", "permission-mode", "mode", "pr-link", "worktree-state", "stream_event"),
    *("attribution-snapshot", "content-replacement", "saved_hook_context", "rate_limit_event"),
}
_ON_EVERY_LINE = (
    *("sessionId", "session_id", "agentId", "isSidechain", "cwd", "version", "gitBranch"),
    *("userType", "slug", "entrypoint"),
)
_NOT_TYPED = ("<local-command-", "<system-reminder>", "<task-notification>", "<bash-std")
_NOT_A_GOAL = ("<command-", "<bash-input>", "[Request interrupted")


def is_record(record: Json) -> bool:
    kind = peek_text(record, "type")
    if kind in ("user", "assistant"):
        return "role" in inner(record, "message") or "content" in inner(record, "message")
    marks = ("sessionId", "leafUuid", "messageId", "claude_code_version")
    return kind in _NOTES and any(name in record for name in marks)


def read(records: Iterable[Record], origin: Origin) -> Iterator[Trace]:
    session, side_chains = _Session(), dict[str, _Session]()
    chain_of: dict[str, str] = {}
    for index, (line, record) in enumerate(records):
        kind = peek_text(record, "type")
        if kind not in _NOTES and kind not in ("user", "assistant"):
            origin.unknown(line, kind)
        if type(record) is not dict:
            keep(session.trace.extra, "records", record)
            continue
        named = peek_text(record, "sessionId") or peek_text(record, "session_id")
        is_first = "message" in record and not record.get("parentUuid")
        if is_first and named and session.id not in ("", named):  # Files joined end to end.
            yield from _finished(session, side_chains)
            session, side_chains, chain_of = _Session(), {}, {}
        target = session
        if chain := _side_chain(record, chain_of):
            target = side_chains.get(chain) or side_chains.setdefault(chain, _Session())
        if named and named != session.id and ("message" in record or not session.id):
            # A resumed session opens with the lines of the one that it continues.
            session.trace.parent, session.id = session.id or None, named
        target.add(record, index)
    yield from _finished(session, side_chains)


def _side_chain(record: Json, chain_of: dict[str, str]) -> str:
    """The sub-agent that wrote a line. Early versions name none, so it is known by its root."""
    if record.get("isSidechain") is not True:
        return peek_text(record, "parent_tool_use_id")
    uuid = peek_text(record, "uuid")
    chain = peek_text(record, "agentId") or chain_of.get(peek_text(record, "parentUuid"))
    chain_of[uuid] = chain or (record.get("parentUuid") and chain_of.get("")) or uuid or "side"
    chain_of[""] = chain_of[uuid]
    return chain_of[uuid]


def _finished(session: "_Session", side_chains: dict[str, "_Session"]) -> Iterator[Trace]:
    session.trace.key = session.id
    for name, side in side_chains.items():
        side.trace.key, side.trace.parent = f"{session.id}/{name}", session.id or None
        if not session.trace.steps:
            merge(side.trace.extra, session.trace.extra)
    own = [session] if session.trace.steps or not side_chains else []
    for trace in (each.trace for each in (*own, *side_chains.values())):
        trace.workspace = take_text(trace.extra, "cwd")
        asked = [step.text for step in trace.steps if step.role == "user"]
        trace.goal = next((text for text in asked if not text.startswith(_NOT_A_GOAL)), "")
        yield trace


class _Session:
    def __init__(self) -> None:
        self.id = ""
        self._talk = Conversation()
        self.trace = Trace("claude-code", "", self._talk.steps, agent="claude-code")
        self._replies: dict[str, Step] = {}
        self._seen: set[tuple[str, str]] = set()

    def add(self, record: Json, index: int) -> None:
        for name in _ON_EVERY_LINE:
            if name in record and self.trace.extra.setdefault(name, record[name]) == record[name]:
                del record[name]
        kind, message = record.get("type"), inner(record, "message")
        if not message or kind not in ("user", "assistant"):
            self._add_note(record, index)
            return
        line = peek_text(record, "uuid"), peek_text(record, "timestamp")
        if all(line) and line in self._seen:
            return
        self._seen.add(line)
        del record["type"]
        message.pop("role", None)
        (self._add_reply if kind == "assistant" else self._add_told)(record, message, index)

    def _add_note(self, record: Json, index: int) -> None:
        steps = self.trace.steps
        if record.get("type") == "system" and (text := take_text(record, "content")):
            step = Step("system", text, index, at=take_time(record, "timestamp"))
            step.key, step.extra = unique(take_text(record, "uuid"), step.at, text), rest(record)
            steps.append(step)
        else:
            is_of_run = not steps or "timestamp" not in record
            keep(self.trace.extra if is_of_run else steps[-1].extra, "records", record)

    def _add_reply(self, record: Json, message: Json, index: int) -> None:
        """Each block of a response has a line of its own, which repeats the response's usage."""
        at = take_time(record, "timestamp")
        name = take_text(message, "id") or peek_text(record, "requestId") or f"line {index}"
        if (step := self._replies.get(name)) is None:
            step = self._replies[name] = self._talk.add(Step("model", index=index, at=at))
            step.key = unique(name, at, at or self.trace.extra.get("sessionId"))
        step.ended_at, step.model = at, take_text(message, "model") or step.model
        content = message.pop("content", None)
        if step.actions and type(content) is list:
            made = [action.call_id for action in step.actions if action.call_id]
            content = [block for block in content if peek(block, "id") not in made]
        self._talk.fill(step, content, at)
        step.cost = take_cost(record, "costUSD") or step.cost
        if usage := inner(message, "usage"):
            before = step.input_tokens, step.output_tokens
            take_usage(step, usage)
            step.input_tokens = step.input_tokens or before[0] or step.input_tokens
            step.output_tokens = max(step.output_tokens or 0, before[1] or 0)
            step.extra["usage"] = inner(step.extra, "usage") | message.pop("usage")
        message.pop("type", None)
        keep(step.extra, "lines", [record.pop("uuid", None), record.pop("parentUuid", None)])
        merge(step.extra, record.pop("message"))
        merge(step.extra, record)

    def _add_told(self, record: Json, message: Json, index: int) -> None:
        step = Step("user", index=index, at=take_time(record, "timestamp"))
        content = message.pop("content", None)
        for block in objects(content):
            if block.get("type") == "tool_result":
                block.setdefault("is_error", False)
        answered = self._talk.fill(step, content, step.at)
        if answered:
            _take_details(answered[0], record)
        if answered and not (step.text or step.extra):
            merge(answered[0].extra, record)
            return
        is_added = record.get("isMeta") or record.get("isCompactSummary")
        if is_added or step.text.startswith(_NOT_TYPED) or not (step.text or step.extra):
            step.role = "system"
        step.key = unique(take_text(record, "uuid"), step.at, step.text)
        merge(step.extra, record)
        self._talk.add(step)


def _take_details(action: Action, record: Json) -> None:
    """`toolUseResult` says much again that the call and its result have said."""
    result = action.result or ""
    given = action.arguments.values() if type(action.arguments) is dict else ()

    def is_repeated(value: Any) -> bool:
        return type(value) is str and len(value) > 20 and (value in given or value in result)

    details = record.pop("toolUseResult", None)
    if type(details) is dict:
        if details.get("backgroundTaskId") or details.get("isAsync"):
            action.exit_code = action.exit_code or None  # It has only begun.
        details = {name: value for name, value in details.items() if not is_repeated(value)}
    if details != result and details != f"Error: {result}":
        merge(action.extra, {"toolUseResult": details})
