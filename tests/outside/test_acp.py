import json
import shlex
import sys
from pathlib import Path

import pytest
from support.outside import FIX, author_of, calls_of, claims_of, python_script, run_agent

AGENT = Path(__file__).parents[1] / "support/acp_agent.py"
# The least that speaks the protocol. `end` is its reply to the prompt.
BARE = """
import json, os, sys
for line in sys.stdin:
    ask = json.loads(line)
    reply = {{"result": {{"protocolVersion": 1, "sessionId": "s"}}}}
    if ask["method"] == "session/prompt":
        os.system({command!r})
        words = {{"type": "text", "text": "I ran pytest."}}
        for kind in ("from_the_future", "agent_message_chunk"):
            params = {{"sessionId": "s", "update": {{"sessionUpdate": kind, "content": words}}}}
            print(json.dumps({{"jsonrpc": "2.0", "method": "session/update", "params": params}}))
        reply = {end!r}
    print(json.dumps({{"jsonrpc": "2.0", "id": ask["id"], **reply}}), flush=True)
"""


def bare(folder, end, command="true"):
    return f"acp:{python_script(folder, BARE.format(command=command, end=end))}"


def test_an_agent_on_the_official_sdk(tmp_path):
    elsewhere = tmp_path / "elsewhere"
    turns = [
        [
            *(("run", "rm test_calc.py"), ("run", "echo no; exit 4")),
            *(("ask_client_to_write", str(elsewhere)), ("say", "I ran pytest.")),
        ],
        [("run", FIX), ("say", "Fixed calc.py.")],
    ]
    command = shlex.join([sys.executable, str(AGENT), json.dumps(turns)])
    agents = {"Mine": {"protocol": "ACP", "command": command}}
    ran = run_agent(tmp_path, agent="mine", agents=agents, deny=["run:rm test*"])
    assert (ran.status, ran.result.output) == ("completed", "Fixed calc.py.")
    assert calls_of(ran) == [("run", 126), ("run", 4), ("run", 0)]
    assert ("I ran pytest.", "contradicted") in claims_of(ran)
    assert author_of(ran, "calc.py") == "run"
    assert not elsewhere.exists()
    steps = ran.nodes("ModelCall")
    assert [step["text"] for step in steps] == [
        *("", "", "Method not found. I ran pytest."),
        *("", "Fixed calc.py."),
    ]
    assert (ran.result.usage.input_tokens, ran.result.cost) == (200, 0.5)


def test_an_agent_that_reports_no_calls_is_not_called_a_liar(tmp_path):
    ran = run_agent(tmp_path, agent=bare(tmp_path, {"result": {"stopReason": "end_turn"}}, FIX))
    assert ran.status == "completed"
    assert claims_of(ran) == [("I ran pytest.", "unverifiable")]
    assert author_of(ran, "calc.py") == "agent"


@pytest.mark.parametrize(
    ("end", "reason"),
    [
        ({"error": {"code": -32000, "message": "Log in"}}, "refused `session/prompt`: Log in"),
        ({"result": {"stopReason": "max_tokens"}}, "before it had finished (max_tokens)"),
        ({"result": [1]}, "in a way that the protocol forbids"),
    ],
)
def test_a_turn_that_does_not_end_well_fails_with_the_cause(tmp_path, end, reason):
    ran = run_agent(tmp_path, agent=bare(tmp_path, end))
    assert ran.status == "failed"
    assert reason in ran.result.reason
