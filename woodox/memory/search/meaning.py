"""Finding passages by meaning, with a bounded amount of work for each search."""

import heapq
from array import array
from collections.abc import Sequence
from operator import mul
from typing import Protocol

from woodox.memory.search.index import Hit, SearchIndex

_MOST_EMBEDDED = 96
_MOST_COMPARED = 20_000
_NEAR = 0.35
# A task's oldest passages come first, as they have left its prompt. Then the newest of the others.
_IN_ORDER = (
    "SELECT id, shape, min(CASE WHEN task = ?1 THEN id ELSE (1 << 62) - id END) AS place "
    f"FROM passages GROUP BY shape ORDER BY place LIMIT {_MOST_COMPARED}"
)


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """A vector of length 1 for each text. Raises ModelError if the model cannot be had."""


def embed_more(index: SearchIndex, embedder: Embedder, task: str) -> int:
    """Give vectors to the next few passages. Returns how many still have none."""
    waiting = index.database.select(
        f"SELECT id, shape FROM ({_IN_ORDER}) "
        "WHERE shape NOT IN (SELECT shape FROM vectors WHERE model = ?2) ORDER BY place",
        task,
        embedder.name,
    )
    if batch := waiting[:_MOST_EMBEDDED]:
        vectors = embedder.embed([index.hit(number, 0).passage.text for number, _ in batch])
        with index.database.transaction() as db:
            for (_, shape), vector in zip(batch, vectors, strict=True):
                row = embedder.name, shape, array("f", vector).tobytes()
                db.execute("INSERT INTO vectors VALUES (?, ?, ?)", row)
    return len(waiting) - len(batch)


def nearest(
    index: SearchIndex, model: str, wanted: Sequence[float], task: str, limit: int
) -> list[Hit]:
    query = f"SELECT id, vector FROM ({_IN_ORDER}) JOIN vectors USING (shape) WHERE model = ?2"
    with index.database.connection() as db, index.database.decoding():
        rows = db.execute(query, (task, model))
        scored = ((sum(map(mul, wanted, array("f", vector))), number) for number, vector in rows)
        best = heapq.nlargest(limit, scored)
    return [index.hit(number, score) for score, number in best if score >= _NEAR]
