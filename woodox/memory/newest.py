"""The latest nodes of a type, at a cost that does not grow with the older ones."""

import json

from woodox.memory.log import Log
from woodox.ontology.terms import WX, Document


def newest(log: Log, kind: str, limit: int, ledger: str | None = None) -> list[Document]:
    """Newest first, of a type that is never amended."""
    within, chain = ("AND task = ?", [f"{WX}ledger:{ledger}"]) if ledger else ("", [])
    rows = log.database.select(
        "SELECT body FROM records WHERE position IN (SELECT position FROM records "
        f"WHERE type = ? {within} ORDER BY position DESC LIMIT ?) ORDER BY position DESC",
        *(kind, *chain, limit),
    )
    with log.database.decoding():
        return [json.loads(body) for (body,) in rows]
