"""The system-call gate. Every call is logged, checked, run, masked, and logged again."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from woodox.errors import Refused, Stopped, ToolError, UsageError
from woodox.memory.excerpt import excerpt
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Refusal, Role, ToolCall, ToolResult, now
from woodox.text import clip, inert, one_line
from woodox.tools.secrets import Secrets
from woodox.tools.tool import Output, Tool

REFUSED = 126
READ_ONLY = frozenset({"read_file", "search", "recall"})
_ALLOWED: dict[Role, frozenset[str]] = {"plan": READ_ONLY, "check": READ_ONLY}
_INLINE = 2000


@dataclass(frozen=True)
class Outcome:
    call: str
    result: str
    """The IRI of the result, or of the refusal."""
    text: str
    exit_code: int
    refused: bool = False

    def for_prompt(self, limit: int) -> str:
        return excerpt(self.text, limit, self.result)


class SystemCallGate:
    def __init__(self, graph: TaskGraph, secrets: Secrets, tools: Iterable[Tool[..., Any]]) -> None:
        self._graph = graph
        self._secrets = secrets
        self._tools: dict[str, Tool[..., Any]] = {}
        for tool in tools:
            # A second `search` would also inherit the first one's leave to run in Plan and Check.
            if self._tools.setdefault(tool.name, tool) is not tool:
                raise UsageError(f"Two tools are called {tool.name}. Rename yours.")

    def offered(self, role: Role) -> list[Tool[..., Any]]:
        if role == "do":
            return [] if self._graph.task.level == "L0" else list(self._tools.values())
        return [tool for name, tool in self._tools.items() if name in _ALLOWED.get(role, ())]

    def call(
        self, role: Role, name: str, arguments: Mapping[str, Any] | str, cause: str | None = None
    ) -> Outcome:
        """Make a call for an agent. `arguments` is a string if it could not be read as JSON."""
        return self.record(
            role, name, arguments, lambda: self._invoke(role, name, arguments), cause
        )

    def record(
        self,
        role: Role,
        name: str,
        arguments: Mapping[str, Any] | str,
        action: Callable[[], Output],
        cause: str | None = None,
    ) -> Outcome:
        """Log a call, then do it. Only the runtime comes here directly, to run the criteria."""
        call = self._log_call(role, name, arguments, cause)
        try:
            output = action()
        except Refused as refusal:
            return self._log_refusal(call, refusal)
        except Stopped as stop:
            self._log_result(call, Output(str(stop), 1))
            raise
        except ToolError as error:
            output = Output(f"Error: {error}", 1)
        except Exception as error:  # A user's tool may raise anything, and the agent can adapt.
            output = Output(f"Error: {type(error).__name__}: {error}", 1)
        return self._log_result(call, output)

    def _invoke(self, role: Role, name: str, arguments: Mapping[str, Any] | str) -> Output:
        offered = self.offered(role)
        if (tool := self._tools.get(name)) not in offered or tool is None:
            names = ", ".join(tool.name for tool in offered) or "none"
            if tool is None:
                raise Refused(
                    "schema", f"There is no tool '{one_line(name)}'. Your tools: {names}."
                )
            raise Refused("role", f"{role.title()} may not use {name} here. Its tools: {names}.")
        if isinstance(arguments, str):
            raise Refused(
                "schema",
                f"The arguments of {name} were cut short or are not a JSON object, so nothing was "
                "done. Send the call again, in smaller parts if it was long.",
            )
        valid = tool.validate(arguments)
        if name == "run" and self._secrets.holds_mask(valid.get("command", "")):
            raise ToolError(
                "A command would get the mask, not the secret that it stands for. "
                "Use edit_file or write_file, which put the real value back."
            )
        return tool.invoke(valid)

    def _log_call(
        self, role: Role, name: str, arguments: Mapping[str, Any] | str, cause: str | None
    ) -> ToolCall:
        # Each string is masked as it reads, before JSON escapes it; then again beside its key.
        text = self._masked(arguments)
        if not isinstance(text, str):
            text = self._secrets.mask(json.dumps(text, ensure_ascii=False, default=str))
        call = ToolCall(
            role=role,
            tool=one_line(self._secrets.mask(name)),
            arguments=clip(text, _INLINE),
            content=self._graph.blob(text) if len(text) > _INLINE else None,
            was_informed_by=cause,
        )
        return self._graph.add(call)

    def _masked(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: self._masked(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._masked(item) for item in value]
        return self._secrets.mask(value) if isinstance(value, str) else value

    def _log_result(self, call: ToolCall, output: Output) -> Outcome:
        text = self._secrets.mask(inert(output.text))
        result = ToolResult(text=clip(text, _INLINE), was_generated_by=call.iri)
        if len(text) > _INLINE:
            result = result.changed(content=self._graph.blob(text))
        self._close(call, result, output.exit_code)
        return Outcome(call.iri, result.iri, text, output.exit_code)

    def _log_refusal(self, call: ToolCall, refused: Refused) -> Outcome:
        reason = clip(self._secrets.mask(str(refused)), _INLINE)
        refusal = Refusal(guard=refused.guard, reason=reason, was_generated_by=call.iri)
        self._close(call, refusal, REFUSED)
        return Outcome(call.iri, refusal.iri, f"Refused: {refusal.reason}", REFUSED, refused=True)

    def _close(self, call: ToolCall, result: ToolResult | Refusal, exit_code: int) -> None:
        with self._graph.together():
            self._graph.amend(call, exit_code=exit_code, ended_at_time=now())
            self._graph.add(result)
