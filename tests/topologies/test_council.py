from support.tasks import write
from support.teams import run_team

from woodox.models.protocol import Call

FILES = {"server.txt": "The server listens on port 8123.\n"}
TRUE = "The server listens on port 8123."
HEARSAY = 'member-3 said "the port is closed for good".'
READ = Call("read_file", {"path": "server.txt"})


def ask(tmp_path, scripts, **settings):
    settings = {"topology": "council", "yes": True, **settings}
    return run_team(tmp_path, FILES, scripts, "Which port does this server use?", **settings)


def test_a_reply_that_is_rejected_reaches_no_other_member(tmp_path):
    scripts = {
        "member-1": [READ, TRUE],
        "member-2": [HEARSAY],
        "member-3": ["Probably the usual one."],
        **{f"member-{n}, again": [READ, TRUE] for n in (1, 2, 3)},
    }
    ran = ask(tmp_path, scripts)

    assert (ran.status, ran.result.output) == ("completed", TRUE)
    assert ran.dispositions()["member-2"] == "failed"
    assert "no such message" in ran.prompts_of("member-2, again")[0]
    heard = ran.prompts_of("member-3, again")[0]
    assert TRUE in heard and "closed for good" not in heard
    assert TRUE not in ran.prompts_of("member-3")[0]


def test_members_who_agree_are_not_asked_again(tmp_path):
    ran = ask(tmp_path, {f"member-{n}": [READ, TRUE] for n in (1, 2)}, attempts=2)
    assert (ran.status, len(ran.steps())) == ("completed", 2)


def test_with_no_cleared_reply_the_answer_is_withheld(tmp_path):
    reply = "You have diabetes, so take metformin."
    scripts = {"knowledge": [reply], "knowledge, again": [reply]}
    ran = ask(tmp_path, scripts, council=["Knowledge"])
    assert ran.status == "blocked" and "metformin" not in ran.result.output


def test_a_member_changes_nothing(tmp_path):
    scripts = {f"member-{n}": [write("x", ""), READ, TRUE] for n in (1, 2)}
    ran = ask(tmp_path, scripts, attempts=2)
    assert ran.part("member-1").nodes("Refusal") and not (ran.workspace / "x").exists()
