"""The events of a Codex rollout: token counts, the ends of commands, and echoes of its items."""

from datetime import datetime

from woodox.traces.formats.fields import Json, inner, keep, merge, peek_text, rest, take_int
from woodox.traces.trace import Action, Extra, Step, Trace

EVENTS = "event_msg"
_ECHOES = {"user_message", "agent_message", "agent_reasoning", "agent_reasoning_raw_content"}
_COUNTS = ("input_tokens", "output_tokens")


class Events:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._reply: Step | None = None
        self._total: list[int] | None = None
        self._unclaimed: tuple[list[int], Json] | None = None
        self._ends: list[tuple[Json, Extra]] = []
        self._echoes: list[tuple[Json, int]] = []
        self._limits: object = None
        self._counts_come_first = False

    def _nearest(self) -> Extra:
        return self._trace.steps[-1].extra if self._trace.steps else self._trace.extra

    def note(self, record: Json, at: datetime | None) -> None:
        if at:
            record.setdefault("timestamp", at.isoformat())
        keep(self._nearest(), "records", record)

    def add(self, event: Json, at: datetime | None) -> None:
        kind = peek_text(event, "type")
        if kind == "token_count":
            self._count(inner(event, "info") or event)
            if (limits := event.get("rate_limits")) and limits != self._limits:
                self._limits = limits
                self.note({"rate_limits": limits}, at)
        elif kind in _ECHOES:
            self._echoes.append((event, len(self._trace.steps)))
        elif kind.endswith("_end") and "call_id" in event:
            self._ends.append((event, self._nearest()))
        elif "exit_code" in (item := inner(event, "item")):
            self._ends.append(({"call_id": item.get("id"), **item}, self._nearest()))
        else:
            self.note(rest(event), at)

    def _count(self, info: Json) -> None:
        """Totals are cumulative, and are often given twice. A fork may go on from its parent's."""
        totals, last = inner(info, "total_token_usage"), inner(info, "last_token_usage")
        total = [take_int(totals, name) or 0 for name in _COUNTS]
        spent = [take_int(last or info, name) or 0 for name in _COUNTS]
        if any(total):
            before, self._total = self._total, total
            if before and total[0] >= before[0] and total[1] >= before[1]:
                spent = [total[0] - before[0], total[1] - before[1]]
            elif not last or not (before or self._trace.parent):
                spent = total
        if not any(spent):
            return
        if self._unclaimed:
            spent = [sum(pair) for pair in zip(spent, self._unclaimed[0], strict=True)]
        self._unclaimed = spent, last
        merge(self._trace.extra, {"model_context_window": info.get("model_context_window")})
        self._counts_come_first |= self._reply is None
        if self._reply and (self._reply.input_tokens is None or not self._counts_come_first):
            self._charge()

    def begin(self, reply: Step) -> None:
        """Some versions write a reply's count before the reply."""
        self._reply = reply
        self._charge()

    def _charge(self) -> None:
        if self._reply and self._unclaimed:
            (read, written), details = self._unclaimed
            self._reply.input_tokens = (self._reply.input_tokens or 0) + read
            self._reply.output_tokens = (self._reply.output_tokens or 0) + written
            merge(self._reply.extra, {"usage": details})
            self._unclaimed = None

    def finish(self) -> None:
        self._charge()
        steps = self._trace.steps
        calls = {action.call_id: action for step in steps for action in step.actions}
        for event, nearest in self._ends:
            if action := calls.get(peek_text(event, "call_id")):
                _end(action, event)
            else:
                keep(nearest, "records", rest(event))
        for event, place in self._echoes:
            near = steps[max(place - 2, 0) : place + 2]
            for name in ("message", "text"):
                said = peek_text(event, name)
                if said and any(said in step.text or said in step.reasoning for step in near):
                    del event[name]
            if len(left := rest(event)) > 1:
                keep(
                    steps[max(place - 1, 0)].extra if steps else self._trace.extra, "records", left
                )


def _end(action: Action, event: Json) -> None:
    del event["call_id"]
    if (exit_code := take_int(event, "exit_code")) is not None:
        action.exit_code = exit_code
    elif event.get("success") is False or "Err" in inner(event, "result"):
        action.exit_code = action.exit_code or 1
    elif event.get("success") is True:
        action.exit_code = 0
    for name in ("aggregated_output", "formatted_output", "stdout", "stderr"):
        if action.result is None and peek_text(event, name):
            action.result = event[name]
        if type(event.get(name)) is str and event[name] in (action.result or ""):
            del event[name]
    merge(action.extra, {"end": rest(event)})
