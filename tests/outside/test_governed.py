"""An outside agent in parts of a task, and under a frame."""

import json

from support.outside import FIX, python_script, run_agent
from support.tasks import CALC, FIXED, lay_out
from support.trust import command

from woodox import Runtime


def test_each_step_of_a_workflow_has_the_agent_in_a_copy_and_no_model(tmp_path):
    steps = [{"id": n, "goal": f"Add {n}.txt", "checks": [f"test -e {n}.txt"]} for n in "ab"]
    flow = {"goal": "Add two files", "checks": ["cat a.txt b.txt"], "steps": steps}
    (tmp_path / "flow.json").write_text(json.dumps(flow))
    code = """
import os, re, sys
name = re.search(r"Task: Add (\\S+)", sys.stdin.read())[1]
seen = [other for other in os.listdir() if other.endswith(".txt")]
open(name, "w").write(str(seen))
print(f"I created {name}. I ran pytest.")
"""
    workspace = lay_out(tmp_path / "workspace", CALC)
    with Runtime(workspace, agent_command=python_script(tmp_path, code)) as runtime:
        result = runtime.run_workflow(tmp_path / "flow.json")
    assert result.status == "completed", result.reason
    assert [(workspace / f"{n}.txt").read_text() for n in "ab"] == ["[]", "[]"]


def test_it_is_told_the_constitution_and_held_to_the_frame(tmp_path, sandbox):
    agent = f"grep -q 'Never fake evidence' && {FIX}; echo x >> notes.md; echo Done."
    files = CALC | {"notes.md": "Mine."}
    ran = run_agent(tmp_path, files=files, agent_command=agent, scope=["calc.py"])
    assert (ran.status, (ran.workspace / "calc.py").read_text()) == ("completed", FIXED)
    assert (ran.workspace / "notes.md").read_text() == "Mine."


def test_the_user_is_told_of_settings_that_it_wrote_though_git_ignores_them(tmp_path):
    files = CALC | {".gitignore": ".claude\n", ".mcp.json": "{}", ".claude/settings.json": "{}"}
    agent, events = f"{FIX}; echo {{}} > .claude/settings.local.json", []
    ran = run_agent(tmp_path, files=files, agent_command=agent, on_event=events.append)
    words = "Written while the agent ran: .claude/settings.local.json. "
    assert ran.status == "completed" and any(words in event.text for event in events)
    assert words in command("why", "last", "--store", ran.workspace / ".woodox")[1]
