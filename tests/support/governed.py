"""Runs that end before Check, for a look at what the guards said."""

from support.tasks import run_task

from woodox.models.protocol import Call

GIVE_UP = Call("give_up", {"reason": "That is all."})


def read(path):
    return Call("read_file", {"path": path})


def make_calls(folder, files, calls, goal="Fix double", **settings):
    return run_task(folder, files, [*calls, GIVE_UP], goal, **{"check": "true", **settings})


def guards(ran):
    """For each of Do's calls but `give_up`, the guard that refused it or None."""
    refusals = {node["wasGeneratedBy"]: node["guard"] for node in ran.nodes("Refusal")}
    calls = (c for c in ran.nodes("ToolCall") if c["role"] == "do" and c["tool"] != "give_up")
    return [refusals.get(call["@id"]) for call in calls]


def advice(ran):
    return [node["text"] for node in ran.nodes("Note") if ":toolcall:" in node["wasGeneratedBy"]]
