"""Passing a caller's own Chat Completions request on to the endpoint, once."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import httpx2
import openai

from woodox.errors import ModelError
from woodox.models import faults
from woodox.models.completions import Completion, Declined, as_completion, read_completion
from woodox.models.server import Server
from woodox.models.waiting import polled
from woodox.models.wire import error_message, read_reply
from woodox.text import inert

_CONNECT_SECONDS = 10
# These are about the operator's key or proxy, and a caller would take them to be about its token.
_NOT_THE_CALLERS = (401, 407)


class Relay(Server):
    def complete(self, body: dict[str, Any], poll: Callable[[], None]) -> Completion:
        """Nothing is tried again: the caller's own client does that."""
        try:
            with closing(polled(self._post(body), poll)) as arriving:
                data = b"".join(arriving)
            # Some servers stream, whatever they are asked.
            return read_completion(data) or as_completion([read_reply([data])], body["model"])
        except faults.ERRORS as error:
            raise self._explained(error) from None

    def models(self) -> list[str]:
        try:
            listing = self.look_up("models")
        except faults.ERRORS as error:
            raise self._explained(error) from None
        entries = listing.get("data") if isinstance(listing, dict) else None
        return [
            inert(entry["id"])
            for entry in (entries if isinstance(entries, list) else ())
            if isinstance(entry, dict) and isinstance(entry.get("id"), str)
        ]

    def _post(self, body: dict[str, Any]) -> Generator[bytes, None, None]:
        timeout = httpx2.Timeout(self._seconds, connect=min(self._seconds, _CONNECT_SECONDS))
        yield self._client.post(
            "/chat/completions",
            body=body,
            cast_to=httpx2.Response,
            options={"headers": {**self._headers, "X-Woodox-Role": "do"}, "timeout": timeout},
        ).content

    def _explained(self, error: Exception) -> ModelError:
        if isinstance(error, openai.APIStatusError) and _is_for_the_caller(error.status_code):
            said = self.quote(error_message(error.body or error.response.reason_phrase))
            names = {"type": error.type, "code": error.code, "param": error.param}
            fields = {name: self.quote(str(value)) for name, value in names.items() if value}
            wait = faults.diagnose(error).wait
            return Declined(f"The endpoint refused: {said}.", error.status_code, fields, wait)
        fault = faults.diagnose(error)
        return ModelError(
            f"The model at {self.place} failed: {self.quote(fault.cause)}. {fault.remedy}"
        )


def _is_for_the_caller(status: int) -> bool:
    return 400 <= status < 500 and status not in _NOT_THE_CALLERS
