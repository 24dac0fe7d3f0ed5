"""Whole runs in which another program is the Do, and no model of Woodox's may be asked."""

import shlex
import sys

from support.tasks import CALC, CHECK, Ran, lay_out

from woodox import Runtime
from woodox.models.scripted import ScriptedModel

FIX = "sed -i.old 's/+/*/' calc.py && rm calc.py.old"


def run_agent(folder, goal="Fix double", files=CALC, on_event=None, **settings):
    workspace, model = lay_out(folder / "workspace", files), ScriptedModel([])
    with Runtime(workspace, model=model, **{"check": [CHECK], **settings}) as runtime:
        result = runtime.process_task(goal, on_event=on_event)
    assert not model.requests
    return Ran(result, model, workspace)


def python_script(folder, code, name="agent.py"):
    """The command for a script that lies outside the workspace, where the sandbox hides it."""
    (path := folder / name).write_text(code)
    return shlex.join([sys.executable, "-S", str(path)])


def calls_of(ran):
    """Do's calls, less the turns themselves."""
    calls = (call for call in ran.nodes("ToolCall") if call["role"] == "do")
    return [(call["tool"], call.get("exitCode")) for call in calls if call["tool"] != "agent"]


def turns_of(ran):
    return [call for call in ran.nodes("ToolCall") if call["tool"] == "agent"]


def claims_of(ran):
    """Each verdict on each sentence, over all cycles."""
    return [(c["text"], c["verdict"]) for c in ran.nodes("Claim") if "criterion" not in c]


def author_of(ran, path):
    """The tool whose call last changed a file."""
    version = [node for node in ran.nodes("FileVersion") if node["path"] == path][-1]
    tools = {call["@id"]: call["tool"] for call in ran.nodes("ToolCall")}
    return tools.get(version["wasGeneratedBy"])
