"""Each session's states, kept in a ledger of its own."""

import hashlib

from woodox.memory.ledger import Ledger
from woodox.memory.log import Log
from woodox.ontology.nodes import SessionState
from woodox.validator.state.tspr import State


class Sessions:
    def __init__(self, log: Log) -> None:
        self._log = log

    def load(self, name: str) -> State:
        """The latest state, or an empty one."""
        history = self._ledger(name).all(SessionState)
        return State.model_validate_json(history[-1].text) if history else State()

    def save(self, name: str, state: State) -> SessionState:
        ledger = self._ledger(name)
        before = tuple(node.iri for node in ledger.all(SessionState)[-1:])
        node = SessionState(session=name, text=state.model_dump_json(), was_derived_from=before)
        ledger.add(node)
        return node

    def _ledger(self, name: str) -> Ledger:
        # A hash fits in an IRI, whatever the name holds.
        digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
        return Ledger(self._log, f"session:{digest[:32]}")
