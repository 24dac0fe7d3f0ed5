"""JSON Lines of answers in, and a verdict or an error for each line out."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from woodox.errors import Forbidden, Unauthenticated, UsageError
from woodox.runtime.result import Verdict

_FIELDS = ("id", "text", "evidence", "question", "state")


class Verifying(Protocol):
    def verify(self, text: object, evidence: object, question: object, state: Any) -> Verdict: ...


def verify_lines(lines: Iterable[str], verifier: Verifying) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines, 1):
        # Files that were joined may each have begun with a byte order mark.
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        row: dict[str, Any] = {}
        try:
            row = _row(line)
            verdict = verifier.verify(*(row.get(name) for name in _FIELDS[1:]))
            yield {"id": row.get("id"), **verdict.to_dict()}
        except (Unauthenticated, Forbidden):
            raise  # No fault of this row.
        except UsageError as error:
            yield {"id": row.get("id"), "error": str(error), "line": number}


def _row(line: str) -> dict[str, Any]:
    try:
        # NaN and infinity could not be written back as JSON.
        row = json.loads(line, strict=False, parse_constant=str, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The line is not valid JSON: {error}.") from None
    if not isinstance(row, dict):
        raise UsageError("The line is not a JSON object.")
    return {key.strip().lower(): value for key, value in row.items()} | row


def _finite(digits: str) -> float | str:
    return number if math.isfinite(number := float(digits)) else digits
