"""Steps and notes on their way into a prompt."""

from collections import deque

from woodox.agents.transcript import Step
from woodox.memory.digest import Action, Digest, Turn
from woodox.models.protocol import Call
from woodox.ontology.nodes import Note
from woodox.text import BYTES_PER_TOKEN
from woodox.tools.gate import Outcome

_COMMAND_OUTPUT = 8_000
_FILE_TEXT = 24_000
# More calls than any prompt holds whole.
_IDS_REMEMBERED = 500


def result_limit(context_tokens: int, tool: str) -> int:
    """How many characters of one result a prompt takes."""
    most = _FILE_TEXT if tool in ("read_file", "recall") else _COMMAND_OUTPUT
    return min(most, context_tokens * BYTES_PER_TOKEN // 4)


class Conversation:
    def __init__(self, context_tokens: int) -> None:
        self.digest = Digest(context_tokens)
        self._ids: deque[str] = deque(maxlen=_IDS_REMEMBERED)
        self._calls = 0

    def add(self, item: Step | Note) -> None:
        if isinstance(item, Note):
            self.digest.tell(item.text, item.iri, item.reason)
            return
        made = zip(item.reply.calls, item.outcomes, strict=False)
        actions = [self._action(call, outcome) for call, outcome in made]
        self.digest.add(Turn(item.reply.text or ("" if actions else "Done."), item.iri, actions))

    def _action(self, call: Call, outcome: Outcome) -> Action:
        text = outcome.for_prompt(result_limit(self.digest.budget, call.name))
        if call.name == "run" and not (outcome.refused or outcome.interrupted):
            text = f"{text.rstrip()}\n[exit {outcome.exit_code}]".lstrip()
        return Action(
            tool=call.name,
            # Servers refuse arguments that are not JSON.
            arguments={} if isinstance(call.arguments, str) else call.arguments,
            result=text or "[empty]",
            exit_code=None if outcome.interrupted else outcome.exit_code,
            iri=outcome.result,
            call_id=self._fresh_id(call.id),
            extras=call.extras,
        )

    def _fresh_id(self, given: str) -> str:
        self._calls += 1
        # Nine letters and digits, which is the strictest form that a provider asks for.
        fresh = given if given and given not in self._ids else f"c{self._calls:08}"
        self._ids.append(fresh)
        return fresh
