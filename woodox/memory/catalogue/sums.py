"""What nodes add to the figures of their minute and hour, and to their task's spending."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from woodox.ontology.terms import Document

MINUTE, HOUR, DAY = 60, 3600, 86_400
SCORES = ("hri", "fcs", "rcs", "sas")
DECISIONS = ("PASS", "REWRITE", "BLOCK")
CLAIM_VERDICTS = ("supported", "contradicted", "unverifiable")
_SPENT = ("input", "output", "cost", "priced")
FIGURES = (*_SPENT, "calls", *SCORES, *DECISIONS, *CLAIM_VERDICTS)

_LARGEST = 1e15
"""No count in a trace, however absurd, may overflow a sum."""

Figures = dict[str, float]


def _zeros() -> Figures:
    return dict.fromkeys(FIGURES, 0.0)


def milliseconds(moment: str) -> int:
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


class Sums:
    def __init__(self) -> None:
        self._minutes: dict[int, Figures] = defaultdict(_zeros)
        self._spent: dict[str, Figures] = defaultdict(_zeros)
        self._rulings: Counter[tuple[str, str, int]] = Counter()
        self._caught: list[tuple[int, str, str]] = []

    def add(self, task: str, kind: str, node: Document) -> None:
        if kind == "wx:ModelCall":
            self.add_call(task, node)
        elif kind == "wx:Verdict":
            (figures := self._figures(node))[node["decision"]] += 1
            for score in SCORES:
                figures[score] += node[score]
        elif kind == "wx:Claim" and "criterion" not in node:  # Nobody claimed an unmet criterion.
            self._figures(node)[node["verdict"]] += 1
            if node["verdict"] == "contradicted" and "copyOf" not in node:
                self._caught.append((milliseconds(node["createdAt"]), node["@id"], task))
        elif kind == "wx:Assertion":
            self._rulings[node["member"], node["ruling"], _minute(node)] += 1

    def add_call(self, task: str, call: Document, sign: int = 1) -> None:
        taken, given, cost = (
            sign * min(call.get(key, 0), _LARGEST)
            for key in ("inputTokens", "outputTokens", "cost")
        )
        for figures in (self._figures(call), self._spent[task]):
            figures["calls"] += sign
            figures["input"] += taken
            figures["output"] += given
            figures["cost"] += cost
            figures["priced"] += sign * ("cost" in call)

    def write(self, db: sqlite3.Connection) -> None:
        slots = (
            (grain, minute // grain * grain, *figures.values())
            for minute, figures in self._minutes.items()
            for grain in (MINUTE, HOUR)
        )
        _add(db, "figures", 2, FIGURES, slots)
        spent = ((task, *map(sums.get, _SPENT)) for task, sums in self._spent.items())
        _add(db, "spent", 1, _SPENT, spent)
        _add(db, "rulings", 3, ["count"], ((*key, n) for key, n in self._rulings.items()))
        db.executemany("INSERT OR IGNORE INTO caught VALUES (?, ?, ?)", self._caught)

    def _figures(self, node: Document) -> Figures:
        # What a fork copied from its parent happened only once.
        return _zeros() if "copyOf" in node else self._minutes[_minute(node)]


def _minute(node: Document) -> int:
    return int(datetime.fromisoformat(node["createdAt"]).timestamp() // MINUTE) * MINUTE


def _add(
    db: sqlite3.Connection,
    table: str,
    keys: int,
    sums: Sequence[str],
    rows: Iterable[Sequence[object]],
) -> None:
    marks = ", ".join("?" * (keys + len(sums)))
    added = ", ".join(f"{name} = {name} + excluded.{name}" for name in sums)
    db.executemany(f"INSERT INTO {table} VALUES ({marks}) ON CONFLICT DO UPDATE SET {added}", rows)
