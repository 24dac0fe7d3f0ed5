"""Web search, through SearXNG or Serper. Only the results' snippets are read, never their pages."""

import json
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from threading import Event

import httpx2

from woodox.errors import UsageError
from woodox.text import inert, one_line
from woodox.validator.claims import Source
from woodox.validator.sources.found import Found, quoted_from

MAX_CLAIMS = 20
MAX_REPLY_BYTES = 2_000_000
REQUEST_SECONDS = 10.0
TOTAL_SECONDS = 30.0
_AT_ONCE = 4
_RESULTS_PER_QUERY = 5
_QUERY_CHARACTERS = 300
_SNIPPET_CHARACTERS = 1000
_HOST = re.compile(rb"[\w.:-]+")
_SERPER_URL = "https://google.serper.dev"
# What an engine would obey: !engine, :language, <timeout, -word, "a phrase" and site:host.
_OPERATOR = re.compile(r'["!<|]|(?<!\d):|:(?!\d)|(?<!\S)[-+?~]+')


class _Down(Exception):
    """Why a search gave nothing."""


@dataclass(frozen=True)
class Engine:
    url: httpx2.URL
    serper_key: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        # The rest of the address may hold a password.
        return f"{'Serper' if self.serper_key else 'SearXNG'} at {self.url.netloc.decode()}"


def engine_named(search: str) -> Engine:
    kind, _, address = search.strip().partition(":")
    if kind.lower() != "serper":
        return Engine(_endpoint(search.strip()))
    url = _endpoint(address or _SERPER_URL)
    key = os.environ.get("SERPER_API_KEY", "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise UsageError("Searching with Serper needs a key. Set SERPER_API_KEY.")
    return Engine(url, key)


def _endpoint(address: str) -> httpx2.URL:
    try:
        url = httpx2.URL(address)
        usable = (
            url.scheme in ("http", "https")
            and _HOST.fullmatch(url.raw_host)
            and 0 <= (url.port or 0) < 2**16
        )
        if usable and " " not in address:
            return url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search")
    except (httpx2.InvalidURL, ValueError):
        pass
    raise UsageError(
        "--search is not a search engine. Give the http or https address of a SearXNG server, "
        '"serper", or "serper:URL".'
    )


def search_web(claims: Sequence[str], engine: Engine) -> Found:
    if not claims:
        return Found([], [])
    # A claim is no query: its signs must not steer the engine.
    plain = [_OPERATOR.sub(" ", claim[:_QUERY_CHARACTERS]) for claim in claims[:MAX_CLAIMS]]
    found = _ask(plain, engine)
    if len(claims) > MAX_CLAIMS:
        found.down.append(f"{engine} was asked about the first {MAX_CLAIMS} claims only.")
    return found


def search_for(query: str, engine: Engine) -> Found:
    """An agent's own query, with its operators. SearXNG's `!!` would redirect to another site."""
    return _ask([query[:_QUERY_CHARACTERS].replace("!!", " ")], engine)


def _ask(queries: Sequence[str], engine: Engine) -> Found:
    try:
        # A compressed reply could be of any size once unpacked.
        client = httpx2.Client(timeout=REQUEST_SECONDS, headers={"Accept-Encoding": "identity"})
    except (httpx2.InvalidURL, ValueError, ImportError, OSError):
        return Found([], [f"{engine} cannot be reached: check the proxy and certificate settings."])
    found, over, pool = Found([], []), Event(), ThreadPoolExecutor(_AT_ONCE)
    with client:
        searches = [pool.submit(_search, client, engine, query, over) for query in queries]
        done = wait(searches, TOTAL_SECONDS).done
        over.set()
        pool.shutdown(wait=False, cancel_futures=True)
    for search in searches:
        try:
            if search not in done:
                raise _Down("did not answer in time")
            found.sources.extend(search.result())
        except _Down as why:
            found.down.append(f"{engine} {why}.")
    return found


def _search(client: httpx2.Client, engine: Engine, words: str, over: Event) -> list[Source]:
    query = " ".join(inert(words).split())
    if not query:
        return []
    try:
        return _results(_reply(client, engine, query, over), engine)
    except httpx2.TimeoutException as error:
        raise _Down("did not answer in time") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise _Down("cannot be reached") from error


def _reply(client: httpx2.Client, engine: Engine, query: str, over: Event) -> bytes:
    if engine.serper_key:
        key = {"X-API-KEY": engine.serper_key}
        request = client.stream("POST", engine.url, json={"q": query}, headers=key)
    else:
        request = client.stream("GET", engine.url.copy_merge_params({"q": query, "format": "json"}))
    with request as response:
        if response.status_code != 200:
            remedy = "check SERPER_API_KEY" if engine.serper_key else "allow its json format"
            refused = response.status_code in (401, 403)
            raise _Down(f"answered HTTP {response.status_code}{f': {remedy}' if refused else ''}")
        body = bytearray()
        for chunk in response.iter_raw():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise _Down(f"sent over {MAX_REPLY_BYTES // 10**6} MB")
            if over.is_set():
                raise _Down("did not answer in time")
        return bytes(body)


def _results(body: bytes, engine: Engine) -> list[Source]:
    listing, address, snippet = (
        ("organic", "link", "snippet") if engine.serper_key else ("results", "url", "content")
    )
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise _Down("did not answer in JSON") from error
    if not isinstance(reply, dict) or not isinstance(results := reply.get(listing), list):
        raise _Down("sent no list of results")
    if not results and reply.get("unresponsive_engines"):
        raise _Down("got no answer from its engines")
    sources = []
    for result in results[:_RESULTS_PER_QUERY]:
        if isinstance(result, dict) and isinstance(url := result.get(address), str):
            parts = (result.get("title"), result.get(snippet))
            lines = [one_line(p, _SNIPPET_CHARACTERS) for p in parts if p and isinstance(p, str)]
            if lines:
                sources.append(quoted_from(url, "\n".join(lines)))
    return sources
