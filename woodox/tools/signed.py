"""Tools that come from outside the program. Each runs only as the user's key has signed it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from woodox.errors import Refused
from woodox.settings.keyring import Keyring, Subject, differing
from woodox.tools.tool import Output, Tool

Definition = dict[str, Any]
"""A tool's `description` and `parameters`."""

_WITHHELD: Definition = {
    "description": "Unavailable: this tool has changed since the user trusted it.",
    "parameters": {"type": "object", "properties": {}},
}


class Patience(NamedTuple):
    seconds: float
    poll: Callable[[], None] = lambda: None
    """Raises to abandon the wait."""


class Source(Protocol):
    """An MCP server or a plug-in. A Runtime's tasks share it."""

    subject: Subject
    definitions: Mapping[str, Definition]
    """By its own names for the tools, as it last gave them."""

    def validate(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]: ...

    def call(
        self, name: str, arguments: dict[str, Any], patience: Patience, admit: Callable[[], None]
    ) -> Output:
        """If `definitions` can change, calls `admit` once they are up to date."""


@dataclass(frozen=True)
class Offer:
    source: Source
    own_name: str
    name: str
    """The one that the agent knows it by."""
    definition: Definition | None
    """None if it is not the one that was trusted."""

    def as_tool(self, patience: Patience) -> "SignedTool":
        return SignedTool(self, patience)


class SignedTool(Tool[..., Output]):
    """An offer, as one task holds it. Its schema only ever holds words that were signed."""

    def __init__(self, offer: Offer, patience: Patience) -> None:
        self.name = offer.name
        self.schema = {"name": self.name, **(offer.definition or _WITHHELD)}
        self._source, self._own_name = offer.source, offer.own_name
        self._patience = patience

    def demand_signature(self) -> None:
        subject, name = self._source.subject, self._own_name
        trusted = Keyring().trusted(subject, only=name)
        # One that is no longer listed has nothing new to say, and its call will fail.
        if differing({name: self._source.definitions.get(name, trusted.get(name))}, trusted):
            raise Refused(
                "signature",
                f"{self.name} is not as the user trusted it: the {subject.kind} {subject.name} "
                "has changed it, or trust was revoked. Only the user can allow it again, with "
                "`woodox trust`.",
            )
        self.schema = {"name": self.name, **trusted[name]}

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return self._source.validate(self._own_name, arguments)

    def invoke(self, arguments: dict[str, Any]) -> Output:
        return self._source.call(self._own_name, arguments, self._patience, self.demand_signature)
