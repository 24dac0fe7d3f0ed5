"""`fetch` and `web_search`. Neither repeats what it was asked, as its result is evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from woodox.errors import Refused, ToolError
from woodox.text import counted, one_line
from woodox.tools.secrets import Secrets
from woodox.tools.web.download import download
from woodox.tools.web.reading import pages_of, readable
from woodox.tools.web.waiting import within

SECONDS = 30.0
_URLS_KEPT = 4


@dataclass
class WebTools:
    secrets: Secrets
    poll: Callable[[], None]
    seconds: float
    page_size: int
    html_text: Callable[[str], str]
    search: Callable[[str], Sequence[str]]
    _read: dict[str, tuple[str, list[str]]] = field(default_factory=dict)

    def fetch(self, url: str, page: int = 1) -> str:
        """Read an http(s) URL as text. A long one comes in pages."""
        self._demand_no_secret(url)
        if page <= 1 or url not in self._read:
            found = download(url, self.seconds, self.poll)
            # Before it is cut, or a secret could lie across two pages.
            text = self.secrets.mask(readable(found, self.html_text))
            kept = list(self._read.items())[1 - _URLS_KEPT :]
            self._read = dict([*kept, (url, (str(found.url), pages_of(text, self.page_size)))])
        origin, pages = self._read[url]
        if not 1 <= page <= len(pages):
            raise ToolError(f"It has {counted(len(pages), 'page')}, counted from 1.")
        more = f"\n[Page {page} of {len(pages)}. For more, fetch it with page={page + 1}]"
        text = pages[page - 1].rstrip() or "[It holds no text. Scripts are not run.]"
        return f"{one_line(origin, 300)}\n{text}{more if page < len(pages) else ''}"

    def web_search(self, query: str) -> str:
        """Search the web. Gives each result's URL, title and snippet."""
        self._demand_no_secret(query)
        if not query.strip():
            raise ToolError("The query is empty.")
        results = within(self.seconds, lambda: self.search(query), self.poll)
        return "\n\n".join(results) or "[No results.]"

    def _demand_no_secret(self, text: str) -> None:
        for form in (text, unquote(text)):
            if self.secrets.holds_mask(self.secrets.mask(form)):
                raise Refused(
                    "network", "That holds a secret, or the mask of one. It was not sent."
                )
