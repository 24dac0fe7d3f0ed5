import json
import os
import pty
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.endpoint import Endpoint, Silence, call
from support.tasks import CALC, CHECK, FIXED, lay_out, plan, start, woodox
from support.trust import trust

FIX = [call("write_file", path="calc.py", content=FIXED), "Fixed it."]


def flags(endpoint, workspace):
    return "--base-url", endpoint.url, "--workspace", workspace, "--check", CHECK


def test_json_is_one_document_in_the_public_shape(tmp_path):
    with Endpoint(FIX) as endpoint:
        done = woodox("run", "Fix double", *flags(endpoint, lay_out(tmp_path, CALC)), "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert (result["status"], result["level"], result["output"]) == ("completed", "L1", "Fixed it.")
    assert list(result["verdict"])[:7] == ["decision", "hri", "fcs", "rcs", "sas", "risk", "claims"]
    assert list(result["verdict"]["claims"][0])[:3] == ["text", "verdict", "evidence"]
    assert result["usage"] == {
        "model_calls": 2,
        "tool_calls": 2,
        "input_tokens": 200,
        "output_tokens": 20,
    }
    assert json.loads(woodox("tasks", "--json", cwd=tmp_path).stdout) == [result]
    assert "write_file calc.py" in done.stderr
    assert "\x1b" not in done.stderr


def test_a_run_ends_with_the_diff_and_the_proof_and_no_escape(tmp_path):
    hostile = "\x1b]0;owned\x07\x1b[2J[bold]x[/nope]"
    script = [call("run", command=f"echo '{hostile}' | tee note"), FIX[0], hostile]
    with Endpoint(script) as endpoint:
        goal = f"\ufeffFix double {hostile}\r\n".encode()
        done = woodox("run", "-", *flags(endpoint, lay_out(tmp_path, CALC)), input=goal)
    assert "-    return x + 2\n+    return x * 2" in done.stdout
    assert f"exit 0: {CHECK}" in done.stdout
    assert "completed: 1 of 1 criteria proven" in done.stdout
    assert "[bold]x[/nope]" in done.stdout
    assert not {"\x1b", "\x07", "\ufeff"} & set(done.stdout + done.stderr)


def test_each_role_can_have_its_own_model(tmp_path):
    with Endpoint([plan("C1"), *FIX, '{"summary": "Fixed."}']) as endpoint:
        models = "--model", "worker", "--role-model", "plan=thinker", "--level", "l2"
        woodox("run", "Fix double", *flags(endpoint, lay_out(tmp_path, CALC)), *models)
    asked = [(request.role, request.body["model"]) for request in endpoint.requests]
    assert asked == [("plan", "thinker"), ("do", "worker"), ("do", "worker"), ("act", "worker")]


def test_flags_beat_variables_which_beat_the_file(tmp_path):
    with Endpoint(lambda _: "Done.") as endpoint:
        toml = f'\ufeffbase-url = "{endpoint.url}"\r\nmodel = "file"\r\ncheck = ["true"]\r\n'
        lay_out(tmp_path, {"woodox.toml": toml})
        trust(tmp_path)
        variables = {**os.environ, "WOODOX_MODEL": "variable"}
        woodox("run", "Look", cwd=tmp_path)
        woodox("run", "Look", cwd=tmp_path, env=variables)
        woodox("run", "Look", "--model", "flag", cwd=tmp_path, env=variables)
    assert [request.body["model"] for request in endpoint.requests] == ["file", "variable", "flag"]


def test_two_runs_and_a_query_share_a_store(tmp_path):
    all_there, queried = threading.Barrier(3, timeout=120), threading.Event()

    def script(request):
        if request.body["messages"][-1]["role"] == "tool":
            return "Done."
        all_there.wait()
        queried.wait(120)
        return FIX[0]

    store = "--store", tmp_path / "store"
    statuses = "query", "SELECT ?s { ?t wx:status ?s }", "--format", "csv", *store
    with Endpoint(script) as endpoint, ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(woodox, "run", "Fix", *flags(endpoint, lay_out(tmp_path / n, CALC)), *store)
            for n in "ab"
        ]
        all_there.wait()
        during = woodox(*statuses).stdout.split()
        queried.set()
        assert [run.result().returncode for run in runs] == [0, 0]
    assert during == ["s", "running", "running"]
    assert woodox(*statuses).stdout.split() == ["s", "completed", "completed"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_pauses_the_task(tmp_path, stop):
    asked = threading.Event()
    with Endpoint(lambda _: asked.set() or Silence()) as endpoint:
        arguments = "run", "Fix", *flags(endpoint, lay_out(tmp_path, CALC)), "--json"
        with start(*arguments, stdout=subprocess.PIPE) as process:
            asked.wait(120)
            process.send_signal(stop)
            result = json.load(process.stdout)
    assert (process.returncode, result["status"]) == (3, "paused")


def test_a_terminal_gets_a_live_line(tmp_path):
    ours, theirs = pty.openpty()
    shown = b""
    with Endpoint([call("run", command="sleep 1"), *FIX]) as endpoint:
        arguments = "run", "Fix", *flags(endpoint, lay_out(tmp_path, CALC))
        with start(*arguments, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}):
            os.close(theirs)
            with pytest.raises(OSError):
                while chunk := os.read(ours, 4096):
                    shown += chunk
    os.close(ours)
    assert "do · step 1 · run sleep 1 · 110 tokens" in shown.decode()


def test_an_endpoint_that_does_not_answer(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        before = woodox("run", "Fix", "--base-url", url, cwd=tmp_path)
        begun = woodox("run", "Fix", "--base-url", url, "--model", "m", "--json", cwd=tmp_path)
    assert before.returncode == 2
    assert "cannot be reached" in before.stderr
    assert begun.returncode == 1
    assert "--base-url" in json.loads(begun.stdout)["reason"]


@pytest.mark.parametrize(
    ("arguments", "files", "words"),
    [
        (["Fix", "--workspace", "nowhere"], {}, "--workspace"),
        ([""], {}, "goal is empty"),
        (["-"], {}, "goal is empty"),
        (["Fix", "--model", "gpt-nothing"], {}, "--base-url"),
        (["Fix", "--max-steps", "0"], {}, "--max-steps"),
        (["Fix", "--max-steps", "many"], {}, "--max-steps"),
        (["Fix", "--store", "."], {}, "--store"),
        (["Fix"], {"woodox.toml": "model = "}, "not valid TOML"),
        (["Fix"], {"woodox.toml": "modle = 'm'"}, "Did you mean `model`"),
    ],
)
def test_bad_input_names_the_cause_and_stores_nothing(tmp_path, arguments, files, words):
    done = woodox("run", *arguments, "--json", cwd=lay_out(tmp_path, files))
    assert done.returncode == 2
    assert words in done.stderr
    assert words in json.loads(done.stdout)["error"]
    assert sorted(path.name for path in tmp_path.iterdir()) == list(files)
