"""One GET, with its redirects, within limits, and with no cookie or credential."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from threading import Event
from typing import NamedTuple
from urllib.parse import urljoin
from urllib.request import getproxies, proxy_bypass

import httpx2

from woodox.encoding import MEGABYTE
from woodox.errors import ToolError
from woodox.text import one_line
from woodox.tools.web.addresses import Address, admit, resolve, web_url
from woodox.tools.web.waiting import within

MAX_MEGABYTES = 5
MAX_REDIRECTS = 10
_CONNECT_SECONDS = 10
_HEADERS = {
    "User-Agent": "Woodox",
    "Accept": "text/html, text/*, application/json, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
_BINARY = re.compile(r"(?:image/(?!svg)|audio/|video/|font/|application/(?:pdf|g?zip|wasm)$)")


class Download(NamedTuple):
    url: httpx2.URL
    """After any redirects."""
    media_type: str
    charset: str | None
    body: bytes


def download(address: str, seconds: float, poll: Callable[[], None]) -> Download:
    url, after_public, over = web_url(address), False, Event()

    def follow(closing: ExitStack) -> Download:
        nonlocal url, after_public
        for _ in range(MAX_REDIRECTS + 1):
            addresses = resolve(host := url.raw_host.decode())
            after_public = admit(host, addresses, after_public=after_public)
            if over.is_set():  # The look-up outlasted the call.
                break
            response = _get(url, addresses, seconds, closing)
            if not response.has_redirect_location:
                return _read(url, response)
            url = web_url(urljoin(str(url), response.headers["Location"]))
        raise ToolError(f"It redirects more than {MAX_REDIRECTS} times.")

    try:
        with ExitStack() as closing:
            closing.callback(over.set)
            return within(seconds, lambda: follow(closing), poll)
    except httpx2.TimeoutException as error:
        raise ToolError(f"{url.host} did not answer in time.") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise ToolError(f"{url.host} cannot be read: {one_line(str(error), 200)}") from error


def _get(
    url: httpx2.URL, addresses: Sequence[Address], seconds: float, closing: ExitStack
) -> httpx2.Response:
    proxy = _proxy_for(url, addresses)
    if not (addresses or proxy):
        raise ToolError(f"The host {url.host} was not found. Check its spelling.")
    # A bare transport has no cookies, and reads no .netrc.
    transport = closing.enter_context(httpx2.HTTPTransport(proxy=proxy))
    timeout = httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))

    def ask(target: httpx2.URL) -> httpx2.Response:
        headers = _HEADERS | {"Host": url.netloc.decode()}
        name = {} if proxy else {"sni_hostname": url.raw_host.decode()}
        extensions = {"timeout": timeout.as_dict(), **name}
        request = httpx2.Request("GET", target, headers=headers, extensions=extensions)
        return transport.handle_request(request)

    # To the very addresses that were admitted, as a second look-up could give others.
    *others, last = [url] if proxy else [url.copy_with(host=str(each)) for each in addresses]
    for target in others:
        with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
            return ask(target)
    return ask(last)


def _proxy_for(url: httpx2.URL, addresses: Sequence[Address]) -> str | None:
    if any(address.is_loopback for address in addresses) or proxy_bypass(url.netloc.decode()):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _read(url: httpx2.URL, response: httpx2.Response) -> Download:
    if not response.is_success:
        phrase = httpx2.codes.get_reason_phrase(response.status_code)
        raise ToolError(f"{url.host} answered HTTP {response.status_code} {phrase}".strip() + ".")
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if _BINARY.match(media_type):
        raise not_text(media_type)
    body = bytearray()
    # Unpacked a piece at a time, so the limit holds for a compressed reply too.
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_MEGABYTES * MEGABYTE:
            raise ToolError(f"It is over the limit of {MAX_MEGABYTES} MB. Download it with `run`.")
    return Download(url, media_type, response.charset_encoding, bytes(body))


def not_text(media_type: str) -> ToolError:
    return ToolError(f"It is {one_line(media_type) or 'binary'}, not text. Download it with `run`.")
