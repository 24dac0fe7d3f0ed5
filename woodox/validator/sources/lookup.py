"""Asking each configured source about an answer's claims."""

from collections.abc import Sequence
from pathlib import Path

from woodox.validator.claims import Statement
from woodox.validator.sources.folder import search_folder
from woodox.validator.sources.found import Found

__all__ = ["Found", "look_up"]


def look_up(
    statements: Sequence[Statement], knowledge_base: Path | None, search: str | None
) -> Found:
    """A source that fails is named in `down`. Only a bad `search` raises."""
    claims = list(dict.fromkeys(s.text for s in statements if s.text.strip()))
    results = []
    if search:
        # Most checks never search, and should not wait for an HTTP client to load.
        from woodox.validator.sources.web import engine_named, search_web

        results.append(search_web(claims, engine_named(search)))
    if knowledge_base is not None and claims:
        results.insert(0, search_folder(claims, knowledge_base))
    return Found(
        list(dict.fromkeys(source for found in results for source in found.sources)),
        list(dict.fromkeys(fault for found in results for fault in found.down)),
    )
