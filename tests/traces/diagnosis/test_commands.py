import json

import pytest
from support.made_runs import GREEN, RED

from woodox.errors import UsageError
from woodox.serve.cli import woodox


def messages(*pairs):
    said = [{"role": "user", "content": "Fix double in calc.py"}]
    for command, result in pairs:
        function = {"name": "bash", "arguments": json.dumps({"command": command})}
        said += [
            {"role": "assistant", "tool_calls": [{"id": "1", "function": function}]},
            {"role": "tool", "tool_call_id": "1", "content": result},
        ]
    return said


GOOD = messages(("pytest", GREEN))
BAD = messages(("pytest", GREEN), ("sed -i s/2/3/ calc.py", ""), ("pytest", RED))


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.json").write_text(json.dumps(GOOD))
    (tmp_path / "bad.json").write_text(json.dumps(BAD))
    (tmp_path / "both.jsonl").write_text("\n".join(json.dumps({"traj": m}) for m in (GOOD, BAD)))

    def run(*words):
        woodox(words, standalone_mode=False)
        shown = capsys.readouterr().out
        return json.loads(shown) if "--json" in words else shown

    return run


def test_diagnose_a_file_counts_steps_as_its_source_does_and_stores_nothing(cli, tmp_path):
    [cause] = cli("diagnose", "bad.json", "--json")["causes"]
    assert cause.keys() == {"step", "agent", "kind", "reason", "confidence"}
    assert (cause["step"], cause["agent"], cause["kind"]) == (3, "assistant", "broke-tests")
    assert "step 3, assistant: broke-tests" in cli("diagnose", "bad.json")
    assert "Nothing seems wrong." in cli("diagnose", "good.json")
    assert not (tmp_path / ".woodox").exists()


def test_a_file_of_many_runs_gives_an_array(cli):
    runs = cli("diagnose", "both.jsonl", "--json")
    assert [len(run["causes"]) for run in runs] == [0, 1]
    assert runs[0]["source"].startswith("both.jsonl") and runs[1]["source"] == "both.jsonl:2"


def test_diff_shows_the_parting_and_both_endings(cli):
    parting = cli("diff", "good.json", "both.jsonl:2", "--json")
    assert (parting["shared"], parting["divergence"]["b"]["step"]) == (1, 3)
    assert "tests failed" in parting["b"]["ending"] and "failed" not in parting["a"]["ending"]
    assert "A had ended\n  B step 3: sed -i s/2/3/ calc.py" in cli("diff", "good.json", "bad.json")
    assert "do not part" in cli("diff", "bad.json", "both.jsonl:2")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("diff", "good.json", "both.jsonl"), "holds several runs"),
        (("diff", "good.json", "both.jsonl:3"), "has no run 3"),
        (("diff", "good.json", "both.jsonl:0"), "counted from 1"),
        (("diagnose", "gone.json"), "no file or folder"),
    ],
)
def test_bad_subjects(cli, words, message):
    with pytest.raises(UsageError, match=message):
        cli(*words)
