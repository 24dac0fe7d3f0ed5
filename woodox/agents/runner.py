"""The one agent loop: ask the model, pass its calls through the gate, and log all of it."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from woodox.agents.desk import Desk
from woodox.memory.digest import Action, Digest, Message, Turn, size
from woodox.models.protocol import Reply, Request, Schema
from woodox.models.repair import json_objects
from woodox.ontology.nodes import ModelCall, Role, now
from woodox.text import BYTES_PER_TOKEN, clip, estimate_tokens, inert
from woodox.tools.gate import Outcome

Shape = TypeVar("Shape", bound=BaseModel)
CLOSED_SCHEMA = ConfigDict(json_schema_extra={"additionalProperties": False})
"""For a structured reply: its schema allows no other key, though one that comes is ignored."""

_COMMAND_OUTPUT = 8_000
_FILE_TEXT = 24_000
_TEXT_IN_GRAPH = 20_000
_STRUCTURED_TRIES = 2


def result_limit(context_tokens: int, tool: str) -> int:
    """How many characters of one result a prompt takes."""
    most = _FILE_TEXT if tool in ("read_file", "recall") else _COMMAND_OUTPUT
    return min(most, context_tokens * BYTES_PER_TOKEN // 4)


class Runner:
    def __init__(self, desk: Desk, role: Role) -> None:
        self._desk = desk
        self.role: Role = role
        self.context_tokens = desk.context_tokens(role)
        self.last_call: str | None = None
        self._last_messages: Sequence[Message] = ()
        self._last_size = 0
        self._call_ids: set[str] = set()

    def tools(self, only: Collection[str] | None = None) -> list[Schema]:
        offered = self._desk.gate.offered(self.role)
        return [tool.schema for tool in offered if only is None or tool.name in only]

    def work(self, digest: Digest, tools: Sequence[Schema], *, must_call: bool = False) -> str:
        """Go on until a reply calls no tool, and return that reply."""
        while True:
            reply = self.ask(digest.messages(), tools=tools, must_call=must_call)
            if not reply.calls:
                return reply.text
            self._carry_out(reply, digest)
            must_call = False

    def structured(
        self, messages: Sequence[Message], shape: type[Shape], **options: Any
    ) -> Shape | None:
        """A reply of the given shape, or None if the model cannot give one."""
        digest = Digest(self.context_tokens)
        digest.pin(messages)
        for _ in range(_STRUCTURED_TRIES):
            reply = self.ask(digest.messages(), schema=shape.model_json_schema(), **options)
            if reply.calls:
                self._carry_out(reply, digest)
                continue
            problem = "It holds no JSON object."
            for value, _, _ in json_objects(reply.text):
                try:
                    return shape.model_validate(value)
                except ValidationError as error:
                    first = error.errors()[0]
                    problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
            again = f"That reply cannot be used. {problem} Send only the JSON object."
            digest.add(Turn(clip(reply.text, 1000), self.last_call or ""))
            digest.tell(again, self.last_call or "")
        return None

    def ask(self, messages: Sequence[Message], **options: Any) -> Reply:
        desk, model = self._desk, self._desk.models[self.role]
        desk.monitor.admit_model_call(self.role)
        began, seconds = now(), desk.monitor.seconds_left()
        request = Request(self.role, messages, seconds=seconds, poll=desk.monitor.poll, **options)
        reply = model.complete(request)
        known = len(self._last_messages)
        extends = known > 0 and messages[:known] == self._last_messages
        new_messages = messages[known:] if extends else messages
        self._last_size = size(new_messages) + (self._last_size if extends else 0)
        tokens_in, tokens_out = reply.usage or (
            self._last_size + size(request.tools),
            _size_of(reply),
        )
        call = ModelCall(
            role=self.role,
            model=model.name,
            input_tokens=tokens_in,
            output_tokens=tokens_out,
            estimated=reply.usage is None,
            prompt=desk.graph.blob(json.dumps(new_messages, ensure_ascii=False)),
            extends=self.last_call if extends else None,
            text=clip(desk.secrets.mask(reply.text), _TEXT_IN_GRAPH),
            reasoning=clip(desk.secrets.mask(reply.reasoning), _TEXT_IN_GRAPH) or None,
            repair=tuple(map(desk.secrets.mask, reply.repairs)),
            created_at=began,
            ended_at_time=now(),
        )
        self.last_call, self._last_messages = desk.graph.add(call).iri, messages
        return replace(reply, text=inert(reply.text))

    def use(self, name: str, arguments: Mapping[str, Any] | str) -> Outcome:
        self._desk.monitor.poll()
        given = {} if isinstance(arguments, str) else arguments
        self._desk.versions.before(name, given)
        outcome = self._desk.gate.call(self.role, name, arguments, self.last_call)
        self._desk.versions.after(name, given, outcome.call)
        return outcome

    def _carry_out(self, reply: Reply, digest: Digest) -> None:
        calls = [replace(call, id=self._fresh_id(call.id)) for call in reply.calls]
        actions = []
        for call in calls:
            outcome = self.use(call.name, call.arguments)
            text = outcome.for_prompt(result_limit(self.context_tokens, call.name))
            if call.name == "run" and not outcome.refused:
                text = f"{text.rstrip()}\n[exit {outcome.exit_code}]".lstrip()
            arguments = {} if isinstance(call.arguments, str) else call.arguments
            shown = text or "[empty]", outcome.exit_code, outcome.result
            actions.append(Action(call.name, arguments, *shown, call.id, call.extras))
        digest.add(Turn(reply.text, self.last_call or "", actions))

    def _fresh_id(self, given: str) -> str:
        # Nine letters and digits, which is the strictest form that a provider asks for.
        fresh = given if given and given not in self._call_ids else f"c{len(self._call_ids):08}"
        self._call_ids.add(fresh)
        return fresh


def _size_of(reply: Reply) -> int:
    arguments = (str(call.arguments) for call in reply.calls)
    return estimate_tokens("".join([reply.text, reply.reasoning, *arguments]))
