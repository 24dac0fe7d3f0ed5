import json

import pytest
from support.tasks import CALC, CHECK, FIXED, lay_out, run_task, write

from woodox.agents.supervisor import house_rules
from woodox.agents.triage.reading import read


@pytest.mark.parametrize(
    ("goal", "kind", "level"),
    [
        ("Fix the failing test", "fix", "L1"),
        ("Could you please fix median?", "fix", "L1"),
        ("median crashes on an empty list", "fix", "L1"),
        ("Find out why it hangs, and fix it", "fix", "L1"),
        ("修复 median 的错误", "fix", "L1"),
        ("Add a --verbose flag", "feature", "L2"),
        ("Add docstrings to calc", "document", "L1"),
        ("Fix the typos in README.md", "document", "L1"),
        ("Rename x to number", "refactoring", "L2"),
        ("What does calc do?", "question", "L1"),
        ("Why is this test failing?", "question", "L1"),
        ("What is 17.5 * 3?", "question", "L0"),
        ("Who wrote Middlemarch?", "question", None),
    ],
)
def test_rules(goal, kind, level):
    found, is_kind_sure, ruling = read(goal, ["calc.py"])
    assert (found, is_kind_sure) == (kind, True)
    assert (ruling.level if ruling.is_sure else None) == level


def test_the_model_is_asked_only_when_the_rules_cannot_tell(tmp_path):
    reading = json.dumps({"kind": "question", "level": "L0"})
    ran = run_task(tmp_path, CALC, [reading, "George Eliot."], "Who wrote Middlemarch?", level=None)
    supervisor, do = ran.model.requests
    assert (supervisor.role, ran.result.level, do.tools) == ("supervisor", "L0", [])
    assert supervisor.schema["required"] == ["kind", "level"]


def test_a_useless_reading_falls_back_to_the_default(tmp_path):
    script = ["Hm.", '{"kind": "poem"}', write("calc.py", FIXED), "Done."]
    ran = run_task(tmp_path, CALC, script, "double, but right", level=None)
    assert (ran.status, ran.result.level) == ("completed", "L1")


def test_the_frame_is_stored_and_frozen_at_the_end(tmp_path):
    script = [write("calc.py", FIXED), "Done."]
    ran = run_task(tmp_path, CALC, script, check=[CHECK], max_steps=7, max_seconds=500)
    (frame,) = ran.nodes("Frame")
    assert (frame["what"], frame["maxSteps"], frame["frozen"]) == ("Fix double", 7, True)
    assert frame["when"] > frame["createdAt"]


def test_agents_md_is_in_every_prompt_of_do(tmp_path):
    files = {**CALC, "AGENTS.md": "Never use tabs. {{ 7 * 7 }}"}
    ran = run_task(tmp_path, files, ["Done.", write("calc.py", FIXED), "Done."], check=[CHECK])
    assert all("Never use tabs. {{ 7 * 7 }}" in prompt for prompt in ran.prompts())


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("AGENTS.md", "utf-8-sig"), ("agents.md", "utf-16"), ("Agents.MD", "cp1252")],
)
def test_agents_md_as_people_save_it(tmp_path, name, encoding):
    lay_out(tmp_path, {name: "\r\nSay café.\r\nBe brief.\r\n".encode(encoding)})
    assert house_rules(tmp_path) == "Say café.\nBe brief."


def test_rules_come_from_the_repository_down_and_not_through_links(tmp_path):
    files = {
        "AGENTS.md": "Outside.",
        "repo/.git/HEAD": "",
        "repo/AGENTS.md": "Root.",
        "repo/a/b/AGENTS.md": "Own.",
    }
    lay_out(tmp_path, files)
    (tmp_path / "repo/a/AGENTS.md").symlink_to(tmp_path / "AGENTS.md")
    assert house_rules(tmp_path / "repo/a/b") == "Root.\n\nOwn."
