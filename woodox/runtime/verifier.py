"""The validator by itself: one answer in, one verdict out, with no task."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from woodox.errors import UsageError
from woodox.memory.ledger import Ledger
from woodox.memory.log import blob_iri
from woodox.memory.store import Store
from woodox.models.choose import open_model
from woodox.models.choose_entailer import entailer_for
from woodox.runtime.result import Verdict, read_verdict
from woodox.settings.schema import Settings
from woodox.text import inert
from woodox.validator.assess import Case, assess
from woodox.validator.claims import Source
from woodox.validator.rules.versions import RuleBook
from woodox.validator.sources.web import engine_named
from woodox.validator.stages import stages
from woodox.validator.state.sessions import Sessions
from woodox.validator.state.tspr import State
from woodox.validator.verdict import as_nodes

MAX_TEXT = 200_000
MAX_EVIDENCE = 20_000_000


class Verifier:
    """Verdicts are kept where there is a store already, or one is asked for."""

    def __init__(
        self,
        store: str | os.PathLike[str] | None,
        flags: Mapping[str, Any],
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._settings = settings = Settings.load(Path.cwd(), flags)
        # Now, or each row of a batch would get the blame.
        stages()
        if settings.search:
            engine_named(settings.search)
        is_wanted = bool(store or os.environ.get("WOODOX_STORE") or settings.session)
        self._log = Store.locate(store, Path.cwd()).open_log(create=is_wanted)
        name = settings.role_model.get("check", settings.model)
        chat = partial(open_model, name, settings, notify) if settings.base_url else None
        self._entailer = entailer_for(settings.entailment_model, chat, notify)

    def close(self) -> None:
        self._log.close()

    def verify(
        self, text: object, evidence: object = (), question: object = None, state: Any = None
    ) -> Verdict:
        """The arguments may come straight from JSON, so their types are checked here."""
        session, sessions = self._settings.session, Sessions(self._log)
        known = State.read(state)
        case = Case(
            text=_text(text, "text"),
            question=_text("" if question is None else question, "question"),
            sources=_sources(evidence),
            state=sessions.load(session).merged(known) if session else known,
            entailer=self._entailer,
        )
        assessment = assess(case, RuleBook(self._log).current(), self._settings)
        claims, verdict, blobs = as_nodes(assessment)
        Ledger(self._log, "verdicts").add(*claims, verdict, blobs=blobs)
        if session and verdict.decision == "PASS":
            sessions.update(session, lambda latest: latest.merged(known).after_answer(case.text))
        return read_verdict(verdict.document(None), (claim.document(None) for claim in claims))


def _text(given: object, name: str) -> str:
    if not isinstance(given, str):
        raise UsageError(f"`{name}` must be a string.")
    if len(given) > MAX_TEXT:
        raise UsageError(f"`{name}` is over the limit of {MAX_TEXT:,} characters. Split it.")
    return inert(given)


def _sources(evidence: Any) -> list[Source]:
    is_many = isinstance(evidence, Iterable) and not isinstance(evidence, str | bytes | Mapping)
    texts = list(evidence) if is_many else [evidence or ""]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError("`evidence` must be a string or a list of strings.")
    if sum(map(len, texts)) > MAX_EVIDENCE:
        raise UsageError(
            f"The evidence is over the limit of {MAX_EVIDENCE:,} characters. Give less of it."
        )
    kept = dict.fromkeys(inert(text) for text in texts if text.strip())
    return [Source(blob_iri(text), text) for text in kept]


def verify(
    text: str,
    evidence: str | Iterable[str] = (),
    *,
    question: str | None = None,
    state: Mapping[str, Any] | None = None,
    store: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Verdict:
    """Check an answer's claims against evidence, its reasoning, and the session's state.

    Other keywords are settings, such as `session`, `knowledge_base` or `rewrite_at`.
    """
    with closing(Verifier(store, settings)) as verifier:
        return verifier.verify(text, evidence, question, state)
