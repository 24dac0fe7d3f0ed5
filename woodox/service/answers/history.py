"""Guarded answers, read back from the log. Their secrets are masked."""

from collections.abc import Iterator

from woodox.errors import NotFound
from woodox.memory.ledger import Ledger
from woodox.memory.log import Log
from woodox.ontology.nodes import Answer
from woodox.ontology.terms import Document, type_of
from woodox.runtime.result import read_verdict
from woodox.service.answers.outcome import Attempt, Guarded
from woodox.text import inert, one_line
from woodox.validator.state.sessions import ledger_of


def recalled(log: Log, iri: str) -> Guarded:
    """The answer, with the tries that led to it."""
    if type_of(last := log.node(iri) or {}) != "wx:Answer":
        raise NotFound(f"There is no answer {inert(one_line(iri))}.")
    attempts = [_attempt(log, node) for node in _back_from(log, last)]
    return Guarded(last["session"], last["goal"], attempts[::-1])


def given_in(log: Log, session: str) -> list[Answer]:
    """Newest first, less the tries that were sent back."""
    answers = Ledger(log, ledger_of(session)).all(Answer)
    return [answer for answer in reversed(answers) if answer.disposition != "sent-back"]


def _back_from(log: Log, node: Document | None) -> Iterator[Document]:
    while node:
        yield node
        node = next(map(log.node, node.get("wasDerivedFrom", ())), None)


def _attempt(log: Log, answer: Document) -> Attempt:
    linked = log.several([answer["judgedBy"], answer["wasGeneratedBy"]])
    verdict, call = linked[answer["judgedBy"]], linked[answer["wasGeneratedBy"]]
    return Attempt(
        log.blob(answer.get("content", "")) or answer["text"],
        read_verdict(verdict, map(log.node, verdict.get("claim", ()))),
        answer["disposition"],
        answer["@id"],
        call["inputTokens"],
        call["outputTokens"],
    )
