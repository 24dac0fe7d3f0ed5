"""Any OpenAI-compatible endpoint, with bounded retries and a way around what it refuses."""

import os
import random
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from woodox.errors import ModelError, UsageError
from woodox.models.protocol import Reply, Request
from woodox.models.repair import tidy
from woodox.models.text_tools import as_text
from woodox.models.wire import BrokenReply, error_message, read_reply
from woodox.text import listed

_TRIES = 6
_TRIES_WITHOUT_AN_ANSWER = 3
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 120
_SMALL_BILLIONS = 4
_SIZE_IN_NAME = re.compile(r"(?<![a-z0-9.])(\d+(?:\.\d+)?)([bm])(?![a-z0-9])", re.IGNORECASE)

# What a request can do without, and the words by which a server objects to it.
_OPTIONAL = {
    "stream_options": "stream_options|include_usage",
    "response_format": "response_format|json_schema|json schema|structured output|grammar",
    "temperature": "temperature",
    "max_tokens": "unsupported.*max_tokens|max_tokens.*not supported",
    "tool_choice": "tool_choice",
    "tools": r"support (?:tool|function)|tools?\b.{0,30}(?:requires|not supported|unsupported)",
    "stream": r"\bstream",
}


class EndpointModel:
    context_tokens = 32_000

    def __init__(self, base_url: str, name: str | None, seconds: float) -> None:
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError("OPENAI_API_KEY holds a character that no key has. Set it again.")
        self._client = openai.OpenAI(base_url=base_url, api_key=key or "none", max_retries=0)
        self._headers: dict[str, Any] = {} if key else {"Authorization": openai.omit}
        self._seconds = seconds
        self._refused: set[str] = set()
        parts = urlsplit(base_url)
        self._place = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self.name = name or self._only_model()

    @property
    def is_small(self) -> bool:
        """Judged by the size in its name, as in `qwen2.5-coder:1.5b`."""
        sizes = _SIZE_IN_NAME.findall(self.name)
        # A lone "1m" is a context length.
        billions = [float(n) / (1 if unit in "bB" else 1000) for n, unit in sizes]
        return any(size >= 0.05 for size in billions) and max(billions) <= _SMALL_BILLIONS

    def complete(self, request: Request) -> Reply:
        repairs: list[str] = []
        failures = 0
        while True:
            body, wait, tries = self._body(request), None, _TRIES
            try:
                reply = tidy(self._send(body, request), request.tools)
                if reply.text.strip() or reply.calls:
                    return replace(reply, repairs=[*repairs, *reply.repairs])
                cause, tries = "its reply was empty", _TRIES_WITHOUT_AN_ANSWER
                if failures + 1 >= tries and request.role == "do":
                    # Some models end their turn in silence. Check will tell what that is worth.
                    return replace(reply, repairs=[*repairs, f"accepted: {cause}"])
            except openai.APIStatusError as error:
                if option := self._objection(error, body):
                    self._refused.add(option)
                    repairs.append(f"sent again without {option}")
                    continue
                cause, wait = self._passing_fault(error), _retry_after(error.response.headers)
            except (openai.APITimeoutError, httpx2.TimeoutException):
                cause, tries = "it did not answer in time (--model-timeout)", 2
            except openai.APIConnectionError as error:
                cause, tries = f"it cannot be reached: {error.__cause__}", _TRIES_WITHOUT_AN_ANSWER
            except (BrokenReply, httpx2.HTTPError) as error:
                cause = str(error) if isinstance(error, BrokenReply) else "the stream broke off"
            request.poll()
            if (failures := failures + 1) >= tries or (wait or 0) > _LONGEST_WAIT:
                asked = f" It asks for a wait of {wait:.0f} s." if wait else ""
                raise ModelError(
                    f"The endpoint {self._place} failed: {cause.rstrip('.')}.{asked} "
                    "Check --base-url, and that the server is running."
                )
            repairs.append(f"retried: {cause}")
            _sleep(wait or _FIRST_WAIT * 2 ** (failures - 1) * random.uniform(0.8, 1.2), request)

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.name,
            "messages": list(request.messages),
            "stream": True,
            "stream_options": None if "stream" in self._refused else {"include_usage": True},
            "temperature": request.temperature,
            "max_tokens": request.max_tokens,
        }
        if "tools" in self._refused:
            body["messages"] = as_text(request.messages, request.tools)
        elif request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
            body["tool_choice"] = "required" if request.must_call else None
        if request.schema:
            schema = {"name": request.role, "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {k: v for k, v in body.items() if v is not None and k not in self._refused}

    def _send(self, body: dict[str, Any], request: Request) -> Reply:
        seconds = max(min(self._seconds, request.seconds or self._seconds), 0.1)
        with self._client.chat.completions.with_streaming_response.create(
            **body,
            extra_headers={**self._headers, "X-Woodox-Role": request.role},
            timeout=httpx2.Timeout(seconds, connect=min(seconds, 10)),
        ) as response:

            def chunks() -> Iterator[bytes]:
                for chunk in response.iter_bytes():
                    request.poll()
                    yield chunk

            return read_reply(chunks())

    def _objection(self, error: openai.APIStatusError, body: dict[str, Any]) -> str | None:
        """The optional part of the request that the server will not take, if that is the fault."""
        if error.status_code not in (400, 404, 415, 422, 500, 501):
            return None
        said = str(error.body)
        for option, words in _OPTIONAL.items():
            if option in body and re.search(words, said, re.IGNORECASE):
                return option
        unexplained = error.status_code in (400, 422) and "response_format" in body
        return "response_format" if unexplained else None

    def _passing_fault(self, error: openai.APIStatusError) -> str:
        """Describe a fault that may pass. Raises for one that will not."""
        status, said = error.status_code, error_message(error.body or error.message)
        if (status in (408, 409, 429) or status >= 500) and error.code != "insufficient_quota":
            return f"it answered {status}: {said}"
        remedy = "Check --model and --base-url (which usually ends in /v1)."
        if status in (401, 402, 403, 429):
            remedy = "Check OPENAI_API_KEY and its account."
        elif re.search("context|too long|too many tokens", said, re.IGNORECASE):
            remedy = "Lower --context-tokens."
        raise ModelError(
            f"The endpoint {self._place} answered {status} for the model '{self.name}': "
            f"{said.rstrip('.')}. {remedy}"
        )

    def _only_model(self) -> str:
        try:
            page = self._client.models.list(extra_headers=self._headers, timeout=10)
            names = [model.id for model in page.data]
        except openai.APIConnectionError as error:
            raise UsageError(
                f"The endpoint {self._place} cannot be reached: {error.__cause__}. "
                "Check --base-url, and that the server is running."
            ) from error
        except (openai.OpenAIError, ValueError, TypeError, AttributeError):
            names = []
        if len(names) != 1:
            choice = f" It has: {listed(names, 10)}." if names else ""
            raise UsageError(f"Name a model of {self._place} with --model.{choice}")
        return names[0]


def _retry_after(headers: httpx2.Headers) -> float | None:
    value = headers.get("retry-after", "")
    try:
        if re.fullmatch(r"[\d.]+", value):
            return float(value)
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return None


def _sleep(seconds: float, request: Request) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        time.sleep(min(left, 0.1))
        request.poll()
