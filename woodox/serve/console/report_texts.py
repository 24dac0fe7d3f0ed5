"""A report's long texts: each stored once, and all within a budget."""

from hashlib import sha256
from typing import Any

from woodox.text import clip

_SHORT = 200


class Texts:
    """Past its budget of characters, the longest texts lose their middles."""

    def __init__(self, budget: int) -> None:
        self.kept: list[str] = []
        self._places: dict[bytes, int] = {}
        self._lengths: list[int] = []
        self._budget = self._limit = budget
        self._size = 0

    @property
    def shortened(self) -> int:
        return sum(length > self._limit for length in self._lengths)

    def refer(self, value: Any) -> Any:
        """A JSON value, with `{"$": place}` for each long text."""
        if isinstance(value, dict):
            return {key: self.refer(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.refer(item) for item in value]
        return {"$": self._keep(value)} if isinstance(value, str) and len(value) > _SHORT else value

    def _keep(self, text: str) -> int:
        if (digest := sha256(text.encode()).digest()) not in self._places:
            self._places[digest] = len(self.kept)
            self._lengths.append(len(text))
            self.kept.append(clip(text, self._limit))
            self._size += len(self.kept[-1])
            self._fit()
        return self._places[digest]

    def _fit(self) -> None:
        while self._size > self._budget and self._limit > _SHORT:
            self._limit = max(_SHORT, min(self._limit, max(self._lengths)) * 3 // 4)
            self.kept = [clip(text, self._limit) for text in self.kept]
            self._size = sum(map(len, self.kept))
