"""The tokens that a server knows."""

import hmac

from woodox.errors import Unauthenticated
from woodox.service.access.caller import OWNER, Caller
from woodox.service.host import Host


class Tokens:
    def __init__(self, host: Host, owners: str | None) -> None:
        self._owners = owners

    def caller(self, authorization: str | None) -> Caller:
        """Whoever sent this `Authorization` header. Quick enough for an event loop."""
        scheme, _, token = (authorization or "").partition(" ")
        given = token.strip().encode(errors="replace")
        is_owners = self._owners and hmac.compare_digest(given, self._owners.encode())
        if scheme.lower() != "bearer" or not is_owners:
            raise Unauthenticated("Give a token, as `Authorization: Bearer TOKEN`.")
        return OWNER
