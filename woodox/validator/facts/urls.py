"""Web addresses, compared by where they lead."""

import re

URL = r"\b(?:https?://|www\.)[^\s<>\"'`()\[\]\\\u3000-\u9fff\uff00-\uffef]+"
_URL = re.compile(URL, re.IGNORECASE | re.ASCII)
_PREFIX = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)


def urls(text: str) -> set[str]:
    """Each without its scheme, `www.`, fragment and final slash."""
    found = set()
    for url in _URL.findall(text):
        host, slash, path = _PREFIX.sub("", url).partition("#")[0].partition("/")
        found.add(f"{host.lower()}{slash}{path}".rstrip("/.,;:!?*_"))
    return found


def urls_and_hosts(text: str) -> set[str]:
    """The addresses that a text vouches for. A page vouches for its site, but not the reverse."""
    found = urls(text)
    return found | {url.partition("/")[0] for url in found}


def without_urls(text: str) -> str:
    return _URL.sub(" ", text)
