"""A report's texts: with no secret, each stored once, and all within a budget."""

import re
from hashlib import sha256
from typing import Any

from woodox.text import clip
from woodox.traces.importing.masking import Masker

_SHORT = 200
_MASK = "[masked:report]"
_CUT_WORD = re.compile(r"(?<!\S)\S{4,}(?=…)")


class Censor(Masker):
    """The log keeps the user's own words as they were given, and those may hold a key."""

    def __init__(self) -> None:
        super().__init__()
        self._met: set[str] = set()

    def may_be_in(self, data: bytes) -> bool:
        return super().may_be_in(data) or bool(self._met and "…".encode() in data)

    def mask(self, text: str) -> str:
        """Also a secret that was met whole, where a summary has cut it short."""
        text = super().mask(text)
        return _CUT_WORD.sub(self._mask_end, text) if self._met and "…" in text else text

    def _mask_end(self, word: re.Match[str]) -> str:
        for secret in self._met:
            if (start := word[0].rfind(secret[:4])) >= 0 and secret.startswith(word[0][start:]):
                return word[0][:start] + _MASK
        return word[0]

    def _mask_for(self, value: str) -> str:
        self._met.add(value)
        return _MASK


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
