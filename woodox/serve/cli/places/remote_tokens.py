"""A server's tokens, with the methods of `Register`."""

from dataclasses import fields
from typing import Any, TypeVar

from woodox.serve.client.wire import Wire, segment
from woodox.service.access.caller import Scope
from woodox.service.access.register import NewToken, Token

T = TypeVar("T", bound=Token)


class RemoteTokens:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire

    def create(self, name: str, scope: Scope) -> NewToken:
        return _read(NewToken, self._wire.post("/tokens", {"name": name, "scope": scope}))

    def all(self) -> list[Token]:
        return [_read(Token, each) for each in self._wire.items("/tokens")]

    def revoke(self, name: str) -> Token:
        reply = self._wire.send("DELETE", f"/tokens/{segment(name, 'token')}")
        return _read(Token, self._wire.read(reply))


def _read(kind: type[T], given: dict[str, Any]) -> T:
    """A newer server may send more fields."""
    return kind(**{field.name: given[field.name] for field in fields(kind)})
