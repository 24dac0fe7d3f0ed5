"""Pages of a list that is read whole, newest first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request, Response

from woodox.errors import UsageError

T = TypeVar("T")


@dataclass
class Slice:
    request: Request
    response: Response
    limit: Annotated[int, Query(ge=1, le=1000)] = 100
    cursor: str | None = None

    def of(self, items: Sequence[T], name: Callable[[T], str]) -> Sequence[T]:
        """The cursor names the last item seen, so newer ones shift nothing."""
        start = 0
        if self.cursor:
            start = next((n for n, item in enumerate(items, 1) if name(item) == self.cursor), 0)
            if not start:
                raise UsageError("The cursor is not of this list. Begin again without it.")
        page = items[start : start + self.limit]
        if start + self.limit < len(items):
            url = self.request.url.include_query_params(cursor=name(page[-1]))
            self.response.headers["Link"] = f'<{url}>; rel="next"'
        return page


Sliced = Annotated[Slice, Depends()]
