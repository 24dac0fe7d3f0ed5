"""One quick pass over a text, which tells what kinds of secret it may hold."""

from collections.abc import Sequence

import re2


class Signs:
    def __init__(self, patterns: Sequence[str]) -> None:
        """The patterns are RE2's, over bytes. It looks for all at once, in linear time."""
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.log_errors = False
        self._count = len(patterns)
        self._set = re2.Set.SearchSet(options)
        # The last is always found, so that a search that fails is not taken for a clean text.
        for pattern in (*patterns, ""):
            self._set.Add(pattern.encode())
        self._set.Compile()

    def found_in(self, data: bytes) -> list[int]:
        """The numbers of the patterns that match, in order."""
        return sorted(self._set.Match(data) or range(self._count + 1))[:-1]
