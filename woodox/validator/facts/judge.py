"""Judging claims against sources."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from woodox.validator.claims import Entailer, Judged, Source, Statement


class Facts(NamedTuple):
    claims: list[Judged]
    risk: float
    unverified_urls: int


def judge_facts(
    statements: Sequence[Statement],
    sources: Sequence[Source],
    entailer: Callable[[], Entailer] | None,
    question: str = "",
) -> Facts:
    claims = [_judge(statement, sources) for statement in statements]
    urls = [url for each in statements for url in re.findall(r"https?://\S*\w", each.text)]
    unverified = sum(all(url not in source.text for source in sources) for url in urls)
    return Facts(claims, 0.9 * any(each.verdict != "supported" for each in claims), unverified)


def _judge(statement: Statement, sources: Sequence[Source]) -> Judged:
    for source in sources:
        if statement.text in source.text:
            return Judged(*statement, "supported", "The evidence says so.", (source.iri,))
    return Judged(*statement, "unverifiable", "The evidence does not say so.")
