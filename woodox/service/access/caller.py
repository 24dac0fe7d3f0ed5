"""Whoever holds a token."""

from dataclasses import dataclass, field
from typing import Literal, Self, get_args

from woodox.errors import Forbidden

Scope = Literal["read", "run", "admin"]
"""Each includes those before it."""


@dataclass(frozen=True)
class Caller:
    name: str
    scope: Scope
    token_hash: str | None = field(default=None, repr=False, compare=False)
    """Of a token in the store, which may be revoked."""

    def may(self, needed: Scope) -> bool:
        return get_args(Scope).index(self.scope) >= get_args(Scope).index(needed)

    def demand(self, needed: Scope) -> Self:
        if not self.may(needed):
            raise Forbidden(f"This needs a token of the scope {needed}; yours has {self.scope}.")
        return self


OWNER = Caller("owner", "admin")
