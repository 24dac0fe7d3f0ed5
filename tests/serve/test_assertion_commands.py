import json

import pytest
from support.tasks import woodox
from support.trust import trust

SETTINGS = '[members.support.checks.promise]\nwhen = ["refund"]\noutcome = "warn"\n'


def test_rulings_set_the_exit_status_and_are_logged(tmp_path):
    def run(*arguments):
        done = woodox(*arguments, "--json", cwd=tmp_path)
        return done.returncode, json.loads(done.stdout)

    (tmp_path / "woodox.toml").write_text(SETTINGS)
    trust(tmp_path)
    claim = ("verify", "check", "knowledge", "fact", "知识库中有三篇文章。")
    status, rejected = run(*claim)
    assert (status, rejected["passed"], rejected["outcome"]) == (1, False, "reject")
    assert rejected["recommendations"] and all(stage["detail"] for stage in rejected["stages"])
    assert woodox(*claim, "--tool-call", "search", cwd=tmp_path).stdout.startswith("pass")
    status, warned = run("verify", "check", "support", "communication", "A refund is due.")
    assert (status, warned["passed"], warned["outcome"]) == (0, True, "warn")

    assert run("verify", "log", "--limit", 1, "--days", 1)[1] == [warned]
    figures = run("verify", "stats", "--member", "knowledge")[1]
    assert (figures["total"], figures["pass"], figures["reject"]) == (2, 1, 1)
    rows = run("query", 'SELECT ?a { ?a a wx:Assertion ; wx:ruling "reject" }')[1]
    assert [row["a"]["value"] for row in rows["results"]["bindings"]] == [rejected["iri"]]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (("nobody", "fact", "Hi."), "[members.NAME]"),
        (("research", "rumour", "Hi."), "fact, action or communication"),
        (("research", "fact", "Hi.", "--tool-call", "{oops"), "name of a tool"),
    ],
)
def test_bad_input_exits_2_with_a_remedy(arguments, remedy, tmp_path):
    done = woodox("verify", "check", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and remedy in done.stderr
