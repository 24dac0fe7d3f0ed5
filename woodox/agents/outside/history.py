"""What the log says of an outside agent's earlier turns. Each is a call of the tool `agent`."""

from collections.abc import Iterable
from typing import NamedTuple

from woodox.agents.desk import Desk
from woodox.memory.blackboard import read_whole
from woodox.memory.lineage import earlier_tasks
from woodox.ontology.nodes import Note, ToolCall
from woodox.ontology.terms import Document, type_of

TURN = "agent"
UNSEEN = "commands_unseen"
"""The argument that marks a call which ran something, and did not say exactly what."""
# Any other tool may only hand back the agent's own words, as a subagent or a to-do list does.
_WITNESSES = ("run", "read_file", "search", "fetch", "web_search")


class Past(NamedTuple):
    answer: str
    """The latest, or that of the task which this one follows."""
    notes: list[Note]
    """Those that came after the turn of that answer began."""
    is_unchecked: bool
    """That answer was given in this very phase, and the runtime died before passing it on."""
    was_cut_off: bool
    open_calls: list[ToolCall]


def read_past(desk: Desk) -> Past:
    log, task = desk.graph.log, desk.graph.task.iri
    answer = next((earlier["output"] for earlier in reversed(earlier_tasks(log, task))), "")
    notes: list[Note] = []
    open_calls: dict[str, ToolCall] = {}
    turn, told, went_well, is_unchecked = None, 0, True, False
    for record in log.history(task):
        match type_of(node := record.document):
            case "wx:Note":
                notes.append(Note.model_validate(node))
            case "wx:Checkpoint":
                is_unchecked = False
            case "wx:ToolCall" if node["role"] == "do":
                open_calls[node["@id"]] = ToolCall.model_validate(node)
                if node["tool"] == TURN:
                    turn, told, went_well, is_unchecked = node["@id"], len(notes), False, False
            case None if node["@id"] == turn and "exitCode" in node:
                went_well = node["exitCode"] == 0
            case "wx:ToolResult" | "wx:Refusal":
                open_calls.pop(node["wasGeneratedBy"], None)
                if node["wasGeneratedBy"] == turn and went_well:
                    answer = (read_whole(log, node["@id"]) or node)["text"]
                    notes, is_unchecked = notes[told:], True
    return Past(answer, notes, is_unchecked, not went_well, list(open_calls.values()))


def shows_every_command(calls: Iterable[tuple[str, Document]]) -> bool:
    """A plain command shows none, and the Agent Client Protocol leaves it to the agent."""
    protocols, has_calls = set(), False
    for tool, arguments in calls:
        if UNSEEN in arguments:
            return False
        if tool == TURN:
            protocols.add(arguments.get("protocol"))
        has_calls |= tool != TURN
    return "command" not in protocols and (has_calls or "acp" not in protocols)


def can_vouch(desk: Desk, tool: str) -> bool:
    """Whether a result of this tool can bear out a claim."""
    return not desk.settings.has_outside_agent or tool in _WITNESSES or tool.startswith("mcp__")
