"""Each session's states, kept in a ledger of its own."""

import hashlib
from collections.abc import Callable

from woodox.memory.ledger import Ledger
from woodox.memory.log import Log
from woodox.ontology.nodes import SessionState
from woodox.ontology.terms import WX
from woodox.validator.state.tspr import State


class Sessions:
    def __init__(self, log: Log) -> None:
        self._log = log

    def load(self, name: str) -> State:
        """The latest state, or an empty one."""
        return _read(self._history(name))

    def has(self, name: str) -> bool:
        """Whether it has a state, or anything was asked in it."""
        return self._log.latest(f"{WX}ledger:{ledger_of(name)}") is not None

    def save(self, name: str, state: State) -> SessionState:
        """Replace the state, whatever it is by now."""
        return self.update(name, lambda _: state)

    def update(self, name: str, change: Callable[[State], State]) -> SessionState:
        """Of two writers that change one state, the first in the log wins. The other retries."""
        history = self._history(name)
        while True:
            text, before = change(_read(history)).model_dump_json(), _latest(history)
            node = SessionState(session=name, text=text, was_derived_from=before)
            Ledger(self._log, ledger_of(name)).add(node)
            history = self._history(name)
            if any(each.iri == node.iri for each in history):
                return node

    def _history(self, name: str) -> list[SessionState]:
        """Less the attempts that lost."""
        history: list[SessionState] = []
        for node in Ledger(self._log, ledger_of(name)).all(SessionState):
            if node.was_derived_from == _latest(history):
                history.append(node)
        return history


def ledger_of(session: str) -> str:
    # A hash fits in an IRI, whatever the name holds.
    digest = hashlib.sha256(session.encode(errors="surrogatepass")).hexdigest()
    return f"session:{digest[:32]}"


def _latest(history: list[SessionState]) -> tuple[str, ...]:
    return tuple(node.iri for node in history[-1:])


def _read(history: list[SessionState]) -> State:
    return State.model_validate_json(history[-1].text) if history else State()
