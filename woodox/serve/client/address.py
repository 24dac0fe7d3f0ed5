"""Where a server is, and the token for it. No file can set either."""

import ipaddress
import os
from typing import NamedTuple, Self

import httpx2

from woodox.errors import Unauthenticated, UsageError
from woodox.text import inert

_EXAMPLE = "Give one like http://127.0.0.1:8765, and the token in WOODOX_TOKEN."


class Address(NamedTuple):
    url: str
    is_this_machine: bool

    @classmethod
    def read(cls, given: str) -> Self:
        """An error does not repeat it, as the link that a server prints holds a token."""
        try:
            url = httpx2.URL(given.strip() if "://" in given else f"http://{given.strip()}")
            host, is_sound = url.host, url.scheme in ("http", "https") and (url.port or 0) < 2**16
        except (httpx2.InvalidURL, ValueError):
            host, is_sound = "", False
        if not (host and is_sound) or url.userinfo:
            raise UsageError(f"The server's URL cannot be used. {_EXAMPLE}")
        bare = str(url.copy_with(query=None, fragment=None)).rstrip("/")
        return cls(bare, _is_loopback(host))


def authorization(token: str | None) -> bytes:
    if not (token := (os.environ.get("WOODOX_TOKEN", "") if token is None else token).strip()):
        raise Unauthenticated("There is no token for the server. Set WOODOX_TOKEN to yours.")
    if inert(token) != token or len(token.splitlines()) > 1:
        raise Unauthenticated("The token holds a character that is not text. Copy it again.")
    return f"Bearer {token}".encode()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
