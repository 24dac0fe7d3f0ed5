"""The calls of two runs in step with each other, and where they parted."""

from woodox.memory.log import Log
from woodox.ontology.terms import Document
from woodox.text import inert, one_line
from woodox.traces.aligning import aligned
from woodox.traces.parting import Divergence, Move, parting_of
from woodox.traces.recorded import trace_of

_WORDS = 120


def read_comparison(log: Log, first: str, second: str) -> Document:
    """`at` is a place in `pairs`. The last pair holds the answers, if there are any."""
    parting = parting_of(trace_of(log, first), trace_of(log, second))
    a, b = parting.moves
    pairs = [
        (None if i is None else a[i], None if j is None else b[j])
        for i, j in aligned([move.call for move in a], [move.call for move in b])
    ]
    # Runs that only talk are aligned by their messages, and their answers are among those.
    if not parting.is_by_words and any(parting.answers):
        pairs.append(parting.answers)

    def placed(found: Divergence | None) -> Document | None:
        if found is None:
            return None
        at = {"call": parting.shared, "answer": len(pairs) - 1}.get(found.kind)
        sides = zip("ab", found[1:], found.texts(), strict=True)
        return {
            "kind": found.kind,
            "at": pairs.index(found[1:]) if at is None else at,
            **{side: move and inert(text) for side, move, text in sides},
        }

    return {
        "pairs": [{"a": _shown(x), "b": _shown(y), "relation": _relation(x, y)} for x, y in pairs],
        "shared": parting.shared,
        "unit": "message" if parting.is_by_words else "call",
        "divergence": placed(parting.divergence),
        "earlier_result": placed(parting.earlier_result),
    }


def _shown(move: Move | None) -> Document | None:
    return None if move is None else {"node": move.iri, "text": inert(one_line(move.call, _WORDS))}


def _relation(a: Move | None, b: Move | None) -> str:
    if not (a and b):
        return "a" if a else "b"
    return "call" if a.call != b.call else "same" if a.ends_like(b) else "result"
