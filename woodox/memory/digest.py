"""L1: what a prompt holds. The pinned parts stay whole; old turns fold into one line each."""

import json
import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from woodox.errors import Stopped
from woodox.text import BYTES_PER_TOKEN, clip, estimate_tokens

Message = dict[str, Any]
"""A message in the Chat Completions form."""

_FOLDED = "Earlier steps, one line each. `recall` opens an IRI.\n"
_POINTER = re.compile(r"recall urn:woodox:\w+:\w+")


def size(messages: Sequence[object]) -> int:
    return sum(estimate_tokens(json.dumps(message, ensure_ascii=False)) for message in messages)


@dataclass(frozen=True)
class Action:
    """One tool call, with its result as a prompt shows it."""

    tool: str
    arguments: Mapping[str, Any]
    result: str
    exit_code: int | None
    """None if the outcome is unknown."""
    iri: str
    """Of the result."""
    call_id: str
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Fields that the endpoint wants back with the call."""


@dataclass(frozen=True)
class Turn:
    """One reply of the model, with what came of its calls."""

    text: str
    iri: str
    actions: Sequence[Action] = ()


@dataclass(frozen=True)
class _Turn:
    messages: Sequence[Message]
    summary: str
    tokens: int


class Digest:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._pinned: Sequence[Message] = ()
        self._pinned_tokens = 0
        self._folded: deque[str] = deque()
        self._folded_tokens = 0
        self._turns: deque[_Turn] = deque()
        self._turn_tokens = 0
        self._begun = False

    @property
    def is_new(self) -> bool:
        return not self._begun

    def pin(self, messages: Sequence[Message], overhead: int = 0) -> None:
        """Set the opening messages. `overhead` is what else a request holds, such as tools."""
        self._pinned = messages
        self._pinned_tokens = size(messages) + overhead

    @property
    def least(self) -> int:
        """The smallest budget that holds the pinned parts and leaves room to work."""
        return self._pinned_tokens + 300

    def add(self, turn: Turn) -> None:
        """A tool call and its result share a turn, so they are never parted."""
        calls = [
            {
                "id": a.call_id,
                "type": "function",
                "function": {
                    "name": a.tool,
                    "arguments": json.dumps(a.arguments, ensure_ascii=False),
                },
                **a.extras,
            }
            for a in turn.actions
        ]
        said = {"role": "assistant", "content": turn.text} | (
            {"tool_calls": calls} if calls else {}
        )
        results = [
            {"role": "tool", "tool_call_id": a.call_id, "content": a.result} for a in turn.actions
        ]
        summary = "\n".join(f"{a.tool}: exit {a.exit_code}, {a.iri}" for a in turn.actions)
        self._add([said, *results], summary or turn.iri)

    def tell(self, text: str, iri: str, failure: str | None = None) -> None:
        """Words from the runtime. `failure` is why Check sent the work back, in one line."""
        self._add([{"role": "user", "content": text}], f"{failure or 'A note'}: {iri}")

    def _add(self, messages: Sequence[Message], summary: str) -> None:
        self._turns.append(turn := _Turn(messages, summary, size(messages)))
        self._turn_tokens += turn.tokens
        self._begun = True

    def messages(self) -> list[Message]:
        room = self.budget - self._pinned_tokens
        if room < 0:
            raise Stopped(
                f"The goal, rules and tools need {self._pinned_tokens:,} tokens, and the context "
                f"holds {self.budget:,}. Raise --context-tokens, or shorten the goal."
            )
        if self._folded_tokens + self._turn_tokens > room:
            self._fold(room)
        turns = [message for turn in self._turns for message in turn.messages]
        return [*self._opening(), *turns]

    def _opening(self) -> list[Message]:
        if not self._folded:
            return list(self._pinned)
        history = _FOLDED + "\n".join(self._folded)
        if not self._pinned:
            return [{"role": "user", "content": history}]
        # Joined to the last pinned message, as some chat templates refuse two user turns in a row.
        *first, last = self._pinned
        return [*first, {**last, "content": f"{last['content']}\n\n{history}"}]

    def _fold(self, room: int) -> None:
        """Fold down to half the room at once, so that the next requests share their prefix."""
        while len(self._turns) > 1 and self._turn_tokens > room // 2:
            self._fold_oldest()
        if self._turn_tokens > room * 3 // 4:
            self._shrink_latest(room * 3 // 4)
        # Counted as a message of its own, which it is when nothing is pinned.
        tokens = size([{"role": "user", "content": _FOLDED}, *self._folded])
        while self._folded and tokens > room // 4:
            tokens -= size([self._folded.popleft()])
        self._folded_tokens = tokens if self._folded else 0

    def _fold_oldest(self) -> None:
        turn = self._turns.popleft()
        self._turn_tokens -= turn.tokens
        self._folded.append(turn.summary)

    def _shrink_latest(self, tokens: int) -> None:
        turn = self._turns[0]
        limit = tokens * BYTES_PER_TOKEN // max(len(turn.messages), 1)
        while limit > 100:
            shrunk = [_clipped(message, limit) for message in turn.messages]
            if size(shrunk) <= tokens:
                self._turns.clear()
                self._turn_tokens = 0
                self._add(shrunk, turn.summary)
                return
            limit //= 2
        self._fold_oldest()


def _clipped(message: Message, limit: int) -> Message:
    if len(content := message.get("content") or "") <= limit:
        return message
    short = clip(content, limit)
    # An excerpt names its IRI in the middle, which is the part that goes.
    if (pointer := _POINTER.search(content)) and pointer[0] not in short:
        short += f"\n[For all of it, {pointer[0]}]"
    return {**message, "content": short}
