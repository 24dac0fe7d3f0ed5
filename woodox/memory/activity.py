"""The few records that an operator watches, picked from the newest end of the log."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from woodox.memory.database import Database
from woodox.memory.log import IMPORTED
from woodox.ontology.terms import Document

_BATCH = 5000
_WATCHED = f"""
SELECT task, type, json_object(
    'status', json_extract(body, '$.status'),
    'decision', json_extract(body, '$.decision'),
    'by', json_extract(body, '$.by'),
    'input', json_extract(body, '$.inputTokens'),
    'output', json_extract(body, '$.outputTokens')
) FROM records AS record NOT INDEXED
WHERE position > ? AND position <= ? AND instr(task, '{IMPORTED}') != 1 AND (
    type IN ('wx:ModelCall', 'wx:Verdict')
    OR (
        type = 'wx:Submission' OR (type IS NULL AND node = task)
        -- One that has ended already holds a queued task's settings, and starts nothing.
        OR (type = 'wx:Execution' AND json_extract(body, '$.endedAtTime') IS NULL)
    )
    AND NOT EXISTS (
        SELECT 1 FROM records WHERE type = 'wx:Task' AND task = record.task
        AND json_extract(body, '$.carriesOut') IS NOT NULL
    )
) ORDER BY position
"""


class Happening(NamedTuple):
    task: str
    type: str | None
    """None for a change to the task itself."""
    values: Document


class Activity:
    """From now on, so its cost does not grow with history. Parts of tasks are left out."""

    def __init__(self, log_file: Path) -> None:
        self._database = Database(log_file, lambda _: None)
        self._position = self._end()

    def close(self) -> None:
        self._database.close()

    def news(self) -> Iterator[Happening]:
        end = self._end()
        while self._position < end:
            until = min(end, self._position + _BATCH)
            rows = self._database.select(_WATCHED, self._position, until)
            self._position = until
            yield from (Happening(task, kind, json.loads(values)) for task, kind, values in rows)

    def _end(self) -> int:
        return int(self._database.select("SELECT max(position) FROM records")[0][0] or 0)
