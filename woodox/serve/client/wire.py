"""Requests to a server: tried again where that is safe, and refused with Woodox's own errors."""

import json
import random
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any
from urllib.parse import quote

import httpx2

from woodox import errors
from woodox.errors import Busy, NotFound, TooFrequent, UsageError, WoodoxError
from woodox.serve.client.address import Address, authorization
from woodox.text import inert, one_line

PATIENCE = 60.0
"""For how many seconds a server that is busy, or has gone away, is tried again."""
_TIMEOUT = httpx2.Timeout(600, connect=10)
# A connection is let go of before the server would, so that no request is lost in between.
_POOL = httpx2.Limits(max_connections=None, keepalive_expiry=2)
_PAGE = 1000
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout)
_FROM_A_GATEWAY = (502, 503, 504)
_ERRORS: dict[int, type[WoodoxError]] = {
    401: errors.Unauthenticated,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.Conflict,
    413: errors.TooLarge,
    502: errors.ModelError,
    507: errors.DiskFull,
}


class Unreachable(WoodoxError):
    """No answer came."""


class Wire:
    """It follows no redirect and no link, so the token goes to one place only."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self.address = Address.read(url)
        self._has_answered = False
        self._http = httpx2.Client(
            base_url=self.address.url,
            headers={b"Authorization": authorization(token)},
            timeout=_TIMEOUT,
            limits=_POOL,
            trust_env=not self.address.is_this_machine,
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **params: Any) -> Any:
        return self.read(self.send("GET", path, params))

    def post(
        self, path: str, body: Any = None, *, is_harmless: bool = False, key: str | None = None
    ) -> Any:
        # In ASCII, since half a character has no UTF-8.
        content = None if body is None else json.dumps(body).encode()
        headers = given({"Content-Type": "application/json", "Idempotency-Key": key})
        is_harmless |= key is not None
        sent = self.send("POST", path, is_harmless=is_harmless, content=content, headers=headers)
        return self.read(sent)

    def items(self, path: str, limit: int | None = None, **params: Any) -> Iterator[Any]:
        """A list, page after page."""
        while limit is None or limit > 0:
            response = self.send("GET", path, params | {"limit": min(limit or _PAGE, _PAGE)})
            yield from (page := self.read(response))
            if (following := response.links.get("next")) is None:
                return
            params["cursor"] = httpx2.URL(following["url"]).params["cursor"]
            limit = limit and limit - len(page)

    def read(self, response: httpx2.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise self._stranger(response) from None

    def send(
        self,
        method: str,
        path: str,
        params: Mapping[str, Any] | None = None,
        *,
        is_harmless: bool = False,
        stream: bool = False,
        **parts: Any,
    ) -> httpx2.Response:
        """A request `is_harmless` if to do it twice is to do it once."""
        is_harmless |= method == "GET"
        request = self._http.build_request(method, path, params=given(params or {}), **parts)
        deadline, pause = time.monotonic() + PATIENCE, 0.1
        while True:
            try:
                return self._once(request, stream)
            except (Busy, Unreachable) as error:
                did_nothing = isinstance(error, TooFrequent) or isinstance(
                    error.__cause__, _NEVER_SENT
                )
                # If nothing has ever answered, the URL is more likely wrong than the server away.
                is_hopeless = isinstance(error.__cause__, _NEVER_SENT) and not self._has_answered
                wait = max(pause, getattr(error, "retry_after", 0)) * random.uniform(1, 1.2)
                is_late = time.monotonic() + wait > deadline
                if is_hopeless or is_late or not (is_harmless or did_nothing):
                    raise
            time.sleep(wait)
            pause = min(pause * 2, 2)

    def _once(self, request: httpx2.Request, stream: bool) -> httpx2.Response:
        if self._http.is_closed:
            raise UsageError("This Runtime is closed. Make a new one.")
        try:
            response = self._http.send(request, stream=stream)
            self._has_answered = True
            if response.is_success:
                return response
            with closing(response):
                response.read()
        except httpx2.RequestError as error:
            cause = one_line(str(error) or type(error).__name__, 200).rstrip(".")
            advice = "Check the URL, and that `woodox serve` runs there."
            if not isinstance(error, _NEVER_SENT):
                advice = "It may have done what was asked, so look before you try again."
            raise Unreachable(f"No answer from {self.address.url}: {cause}. {advice}") from error
        raise self._refusal(response)

    def _refusal(self, response: httpx2.Response) -> WoodoxError:
        status = response.status_code
        with suppress(ValueError, LookupError, TypeError):
            detail = str(response.json()["detail"])
            if status in (429, 503) and "retry-after" in response.headers:
                kind = TooFrequent if status == 429 else Busy
                return kind(detail, float(response.headers["retry-after"]))
            return _ERRORS.get(status, UsageError if status < 500 else WoodoxError)(detail)
        if status in _FROM_A_GATEWAY:
            return Unreachable(f"The gateway at {self.address.url} gets no answer ({status}).")
        return self._stranger(response)

    def _stranger(self, response: httpx2.Response) -> WoodoxError:
        moved = one_line(response.headers.get("location", ""), 200)
        how = f"{response.status_code}, to {moved}" if moved else response.status_code
        return WoodoxError(f"{self.address.url} does not answer as Woodox ({how}). Check the URL.")


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Those that have a value, in a form that a URL can hold."""
    return {
        inert(name): inert(value) if isinstance(value, str) else value
        for name, value in fields.items()
        if value is not None
    }


def segment(name: str, what: str = "task") -> str:
    """One part of a path. A slash or dots would lead to another route."""
    if "/" in name or not name.strip().strip("."):
        raise NotFound(f"There is no {what} '{one_line(name)}' on this server.")
    return quote(inert(name.strip()), safe=":")
