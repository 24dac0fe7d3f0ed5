"""Idempotency keys. They are in the log, and this is an index of them."""

import hashlib
from functools import cached_property

from woodox.errors import Conflict, UsageError
from woodox.memory import submissions
from woodox.memory.log import Log
from woodox.ontology.nodes import Submission
from woodox.service.tasks.order import Order
from woodox.settings.keyring import canonical

_LONGEST = 1000


def submission_of(by: str, order: Order, key: str | None) -> Submission:
    if key is None:
        return Submission(by=by)
    if not key.strip() or len(key) > _LONGEST:
        raise UsageError(f"An idempotency key has 1 to {_LONGEST:,} characters. A UUID will do.")
    asked = {name: value for name, value in order if value}
    return Submission(by=by, key=_hash([by, key]), request_hash=_hash(asked))


class Keys:
    def __init__(self, log: Log) -> None:
        self._log = log

    def task_of(self, submission: Submission) -> str | None:
        """The task that the same request has made before, unless that was removed."""
        if not (submission.key and (first := self._log.node(self._known.get(submission.key, "")))):
            return None
        if first["requestHash"] != submission.request_hash:
            raise Conflict(
                f"That idempotency key was used for another request, which made {first['task']}. "
                "Give a new key for a new task."
            )
        return str(first["task"])

    def add(self, submission: Submission) -> None:
        if submission.key:
            self._known[submission.key] = submission.iri

    @cached_property
    def _known(self) -> dict[str, str]:
        return submissions.by_key(self._log)


def _hash(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()
