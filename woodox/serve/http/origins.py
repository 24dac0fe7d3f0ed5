"""Keeping web pages on other origins from driving the server."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from woodox.errors import Forbidden, UsageError


class Origins:
    def __init__(self, public_names: Iterable[str] = (), *, is_loopback: bool = True) -> None:
        self.public = {*map(_public, public_names)}
        self._names = {_name(each) for each in self.public}
        # Beyond loopback, the server cannot know all the names that lead to it.
        self._takes_any_name = not is_loopback and not self.public

    def admit(self, headers: Headers) -> None:
        host = headers.get("host", "localhost")
        if not self._is_ours(_name(host)):
            raise Forbidden(
                "This server does not answer to the name in `Host`. "
                "If the name is its own, start it with --public-name NAME."
            )
        origin = headers.get("origin")
        if origin is not None and _authority(origin) not in {_authority(host), *self.public}:
            raise Forbidden("A web page on another origin may not use this server.")

    def _is_ours(self, name: str) -> bool:
        """DNS rebinding needs a name that a stranger controls. An address is no such name."""
        if self._takes_any_name or name in self._names or f".{name}".endswith(".localhost"):
            return bool(name)
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return True


def _authority(text: str) -> str:
    scheme, _, rest = text.lower().rpartition("://")
    return rest.removesuffix({"http": ":80", "https": ":443"}.get(scheme, ""))


def _name(authority: str) -> str:
    try:
        parts = urlsplit(f"//{authority}")
        is_plain = parts.netloc == authority and parts.username is None and parts.port != 0
    except ValueError:
        return ""
    return (parts.hostname or "").removesuffix(".") if is_plain else ""


def _public(given: str) -> str:
    if not _name(authority := _authority(given.strip().rstrip("/"))) or " " in authority:
        raise UsageError(f"--public-name cannot be '{given}'. Give NAME or NAME:PORT.")
    return authority
