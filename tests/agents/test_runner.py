import json
import re

import pytest
from support.tasks import BUGGY, CALC, CHECK, FIXED, run_task, shell, write

from woodox.memory.digest import size
from woodox.models.protocol import Call, Reply


def test_do_is_offered_the_seven_tools(tmp_path):
    ran = run_task(tmp_path, {}, ["Done."], check=["true"])
    names = [tool["name"] for tool in ran.model.requests[0].tools]
    assert names == ["read_file", "write_file", "edit_file", "search", "run", "recall", "give_up"]


def test_a_large_result_enters_the_prompt_cut_and_recall_opens_it(tmp_path):
    def recall(request):
        iri = re.search(r"urn:woodox:\w+:\w+", request.messages[-1]["content"])[0]
        return Call("recall", {"query": f"{iri}#L31000"})

    script = [shell("seq 30000; echo 'Error: buried'; seq 30002 60000"), recall, "Done."]
    ran = run_task(tmp_path, {}, script, check=["true"])
    cut, recalled = (request.messages[-1]["content"] for request in ran.model.requests[1:])
    assert len(cut) < 9000
    assert cut.startswith("1\n2\n")
    assert "Error: buried" in cut
    assert cut.endswith("60000\n[exit 0]")
    assert recalled.startswith("31000\n31001\n")


def test_no_prompt_is_larger_than_the_context(tmp_path):
    script = [*(shell(f"seq {n} 900") for n in range(30)), "Done."]
    ran = run_task(tmp_path, {}, script, "Fix it in ink", check=["true"], context_tokens=3000)
    assert ran.status == "completed"
    assert max(size([*r.messages, *r.tools]) for r in ran.model.requests) <= 3000
    assert all("Fix it in ink" in prompt for prompt in ran.prompts())


def test_history_is_valid_whatever_the_model_sent(tmp_path):
    calls = [
        Call("write_file", '{"path": "calc.py", "content": "de'),
        Call("nothing", {}, "a"),
        Call("search", {"pattern": "\ud800"}, "a"),
    ]
    ran = run_task(tmp_path, CALC, [Reply("\ud800\0", calls), "Done."], check=["true"])
    asked, *results = ran.model.requests[1].messages[2:]
    ids = [call["id"] for call in asked["tool_calls"]]
    assert len(set(ids)) == 3
    assert ids == [result["tool_call_id"] for result in results]
    assert json.loads(asked["tool_calls"][0]["function"]["arguments"]) == {}
    assert json.dumps(ran.model.requests[1].messages, ensure_ascii=False).encode()
    assert len(ran.nodes("Refusal")) == 2
    assert (ran.workspace / "calc.py").read_text() == BUGGY


def test_a_secret_reaches_neither_the_model_nor_the_log(tmp_path):
    secret = "ghp_" + "a1B2" * 9
    files = {"config.py": f'TOKEN = "{secret}"\nDEBUG = 1\n', "AGENTS.md": f"Use {secret}"}

    def write_back(request):
        return write("config.py", request.messages[-1]["content"].replace("= 1", "= 0"))

    script = [Call("read_file", {"path": "config.py"}), write_back, "Done."]
    ran = run_task(tmp_path, files, script, check=["cat config.py"])
    assert (ran.workspace / "config.py").read_text() == f'TOKEN = "{secret}"\nDEBUG = 0\n'
    assert secret not in "".join(ran.prompts())
    assert secret.encode() not in (ran.workspace / ".woodox/log.sqlite").read_bytes()


@pytest.mark.parametrize("change", [write("./calc.py", FIXED), shell("sed -i s/+/*/ calc.py")])
def test_a_file_version_names_the_call_that_made_it(tmp_path, change):
    ran = run_task(tmp_path, CALC, [change, "Done."], check=[CHECK])
    (version,) = ran.nodes("FileVersion")
    call = ran.nodes("ToolCall")[0]
    assert version["wasGeneratedBy"] == call["@id"]
    assert call["wasInformedBy"] == ran.nodes("ModelCall")[0]["@id"]
