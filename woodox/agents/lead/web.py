"""What a led model is shown of the web: the harness makes the calls, and picks the passages."""

import re

from woodox.agents.runner import Runner
from woodox.validator.facts.urls import URL
from woodox.validator.sources.passages import Index, passages, terms

_URL = re.compile(URL, re.IGNORECASE | re.ASCII)
_MOST_URLS = 2
_MOST_PAGES = 10
_HAS_MORE = re.compile(r"\n\[Page \d+ of \d+\. [^\n]*\]$")


def pages_named(goal: str, runner: Runner, limit: int) -> dict[str, str]:
    """What each URL in the goal says about it, in at most `limit` characters."""
    named = (url.rstrip(".,;:!?") for url in _URL.findall(goal) if runner.tools(["fetch"]))
    urls = list(dict.fromkeys(url if "://" in url else f"https://{url}" for url in named))
    wanted = terms(_URL.sub(" ", goal))
    return {url: _closest(_read(url, runner), wanted, limit) for url in urls[:_MOST_URLS]}


def search_results(goal: str, runner: Runner, limit: int) -> dict[str, str]:
    if not runner.tools(["web_search"]):
        return {}
    outcome = runner.use("web_search", {"query": goal})
    return {} if outcome.exit_code else {"a web search": outcome.text[:limit]}


def _read(url: str, runner: Runner) -> str:
    texts = []
    for page in range(1, _MOST_PAGES + 1):
        outcome = runner.use("fetch", {"url": url, "page": page})
        text, has_more = _HAS_MORE.subn("", outcome.text)
        texts.append(text if outcome.exit_code else text.partition("\n")[2])
        if not has_more:
            break
    return "\n".join(texts).partition("\n\nLinks:\n")[0]


def _closest(text: str, wanted: set[str], limit: int) -> str:
    if len(text) <= limit:
        return text
    parts = list(passages(text))
    best = Index(parts, wanted).closest(wanted, 3)
    return ("\n".join(parts[position] for position in best) or text)[:limit]
