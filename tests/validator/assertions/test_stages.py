import subprocess
from datetime import timedelta

import pytest

from woodox.errors import UsageError
from woodox.memory.ledger import Ledger
from woodox.memory.log import Log
from woodox.ontology.nodes import Assertion, now
from woodox.tools.secrets import Secrets
from woodox.validator.assertions import finder
from woodox.validator.assertions.check import check_assertion
from woodox.validator.assertions.history import History, statistics
from woodox.validator.assertions.members import Members
from woodox.validator.assertions.request import read_request

KB = "According to the knowledge base, refunds take 14 days."


@pytest.fixture
def log():
    return Log(None)


@pytest.fixture
def check(log, tmp_path):
    def check(member, content, kind="fact", call=None, at=tmp_path, **tables):
        fields = {"member_id": member, "assertion_type": kind, "content": content}
        request = read_request(fields | {"tool_call": call})
        return check_assertion(request, Members(tables), log, at, Secrets({}).mask)

    return check


@pytest.fixture
def git(tmp_path):
    def git(*arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.test")
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, capture_output=True)

    git("init", "-b", "main")
    (tmp_path / "a.txt").write_text("one\n")
    git("add", ".")
    git("commit", "-m", "First")
    return git


@pytest.mark.parametrize("content", [" \n", "you have " * 120_000], ids=["blank", "1 MB"])
def test_a_failed_pre_check_skips_the_rest(check, content):
    report = check("knowledge", content)
    assert [stage.outcome for stage in report.stages] == ["reject", *["skipped"] * 3]
    assert len(report.content) < 21_000


def test_every_stage_that_objects_is_reported(check):
    report = check("research", "Acme reports that sales grew 5% and will double.")
    assert [(stage.name, stage.outcome) for stage in report.stages] == [
        ("pre-check", "pass"),
        ("tool call", "reject"),
        ("boundary", "reject"),
        ("fact", "reject"),
    ]
    assert len(report.recommendations) == 3


@pytest.mark.parametrize(
    ("call", "outcome"),
    [
        ("search", "pass"),
        ('{"function": {"name": "search", "arguments": "{\\"q\\": 1}"}}', "pass"),
        ({"name": "search", "result": "Refunds: 14 days"}, "pass"),
        ({"name": "search", "result": "Refunds: 30 days"}, "warn"),
        ({"name": "search", "error": "down"}, "reject"),
        ("weather", "reject"),
    ],
)
def test_a_tool_call_backs_a_claim_if_it_is_allowed_and_succeeded(check, call, outcome):
    assert check("knowledge", KB, call=call, knowledge={"tools": ["search"]}).outcome == outcome


def test_the_tool_calls_arguments_are_within_the_boundary_too(check, git):
    export = {"name": "export", "arguments": {"format": "xml", "sources": ["arXiv", "Acme"]}}
    reason = check("research", "Exporting.", "action", export).reason
    assert "xml" in reason and "Acme" in reason and "arXiv" not in reason
    reset = {"name": "run", "arguments": {"command": ["git", "reset", "--hard"]}}
    assert "`reset` permission" in check("workflow", "Tidying up.", "action", reset).reason


@pytest.mark.parametrize(
    ("domains", "content", "passed"),
    [
        (["health"], "Sleep helps memory.", True),
        (["health"], "睡眠有助于记忆。", True),
        (["health", "robot"], "Robots weld cars.", True),
        (["health"], "Bonds fell today.", False),
        (["example.test"], "See https://docs.example.test/a.", True),
        (["example.test"], "See https://notexample.test/a.", False),
    ],
)
def test_allowed_domains_are_subjects_or_sites(check, domains, content, passed):
    assert check("knowledge", content, knowledge={"allowed-domains": domains}).passed == passed


def test_a_quote_needs_that_members_passed_message(check):
    def quoted(text):
        return check("workflow", text, "communication")

    check("research", "Batch 8 is ready.", "fact")
    check("research", "Batch 9 is ready. Source: my cousin", "communication")
    quoted("The deploy is done.")
    sent = check(
        "research", "Batch 7 is ready, but the chart is not. 数据已清洗。", "communication"
    )

    assert sent.iri in quoted("The research member said that batch 7 was ready.").stages[3].detail
    assert quoted("Another member said batch 7 is ready.").passed
    assert quoted("Another member said: batch 7 is ready, but the chart is not.").passed
    assert quoted("研究助手说数据已经清洗了。").passed
    for false in (
        "The knowledge member said batch 7 is ready.",
        "The research member said batch 7 is not ready.",
        "The research member said batch 8 is ready.",
        "The research member said batch 9 is ready.",
        "Another member said the deploy is done.",
        "研究助手说数据没清洗。",
    ):
        assert not quoted(false).passed, false


def test_a_commit_needs_changes_and_a_reported_one_needs_none_left(check, git, tmp_path):
    proposed, reported = "git commit -am 'Merged the lists'", "I committed the changes."
    assert "nothing to commit" in check("workflow", proposed, "action").reason
    assert check("workflow", reported).outcome == "pass"
    call = {"name": "run", "arguments": {"command": proposed}}
    assert check("workflow", reported, call=call).outcome == "pass"
    (tmp_path / "a.txt").write_text("changed\n")
    assert check("workflow", proposed, "action").outcome == "pass"
    assert check("workflow", reported).outcome == "warn"


def test_a_push_needs_a_remote_and_permission(check, git):
    assert "no remote" in check("workflow", "git push", "action").reason
    git("remote", "add", "origin", "../elsewhere")
    assert check("workflow", "git push", "action").outcome == "pass"
    assert not check("workflow", "git push", workflow={"permissions": ["commit"]}).passed
    assert check("workflow", "git push -f", workflow={"more_permissions": ["force-push"]}).passed
    assert check("workflow", "已推送到远程。").outcome == "warn"
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    git("pack-refs", "--all")
    assert check("workflow", "已推送到远程。").outcome == "pass"


def test_a_conflict_stops_all_but_the_way_out(check, git, tmp_path):
    for start in (("-b", "side"), ("main",)):
        git("checkout", *start)
        (tmp_path / "a.txt").write_text(start[-1])
        git("commit", "-am", "Edit")
    git("merge", "side")
    assert "conflicts" in check("workflow", "git commit", "action").reason
    assert "merge is unfinished" in check("workflow", "I merged side into main.").reason
    assert check("workflow", "git merge --abort", "action").outcome == "pass"


def test_a_linked_worktree_is_a_repository_and_an_empty_dot_git_is_not(check, git, tmp_path):
    git("worktree", "add", "linked")
    assert "nothing to commit" in check("workflow", "git commit", at=tmp_path / "linked").reason
    (tmp_path / "hollow/.git").mkdir(parents=True)
    assert "needs a repository" in check("workflow", "git status", at=tmp_path / "hollow").reason


def test_the_repositorys_own_commands_never_run(check, git, tmp_path):
    marker = tmp_path / "ran"
    hook = tmp_path / ".git/hooks/post-index-change"
    hook.write_text(f"#!/bin/sh\ntouch {marker}\n")
    hook.chmod(0o755)
    git("config", "core.fsmonitor", str(hook))
    git("config", "filter.mark.clean", str(hook))
    (tmp_path / ".gitattributes").write_text("* filter=mark\n")
    (tmp_path / "a.txt").write_text("two\n")
    index = (tmp_path / ".git/index").read_bytes()

    assert check("workflow", "git commit -a", "action").outcome == "pass"
    assert not marker.exists() and (tmp_path / ".git/index").read_bytes() == index
    git("status")
    assert marker.exists()


def test_settings_extend_override_and_add_members(check):
    text = "Source: Acme, arXiv"
    assert check("research", text, research={"more_sources": ["Acme"]}).passed
    assert not check("research", text, research={"sources": ["Acme"]}).passed
    assert check(
        "knowledge", KB, knowledge={"checks": {"knowledge-base": {"enabled": False}}}
    ).passed
    promise = {"when": "refund|退款", "outcome": "warn", "reason": "It promises money"}
    support = {"extends": "knowledge", "checks": {"promise": promise}}
    assert check("support", "我们会退款。", support=support).outcome == "warn"
    assert not check("support", "You have asthma.", support=support).passed


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"sorces": []}, "members.mine.sorces"),
        ({"allowed_domains": ["billing"]}, "allowed_domains.*extends"),
        ({"extends": "mine"}, "members.mine.extends"),
        ({"checks": {"a": {"when": "("}}}, "not a pattern"),
        ({"checks": {"a": {"when": "<nothing>"}}}, "no list <nothing>"),
    ],
)
def test_a_wrong_profile_names_its_place(check, table, cause):
    with pytest.raises(UsageError, match=cause):
        check("mine", "Hello.", mine=table)


def test_a_pattern_that_times_out_rejects(check, monkeypatch):
    monkeypatch.setattr(finder, "SECONDS", 0.02)
    report = check("mine", "a" * 60 + "!", mine={"checks": {"slow": {"when": "(a|aa)+$"}}})
    assert not report.passed and "timed out" in report.reason


def test_history_filters_by_days_and_member(check, log):
    old = {"member": "research", "assertion_type": "fact", "text": "Old.", "ruling": "pass"}
    then = now() - timedelta(days=3)
    Ledger(log, "assertions").add(Assertion(**old, reason="", stages="[]", created_at=then))
    first, second = check("research", "Hello.", "communication"), check("knowledge", KB)
    history = History(log)
    assert history.reports(days=2) == [second, first]
    assert [report.content for report in history.reports(member="research")] == ["Hello.", "Old."]
    figures = statistics(history.reports(days=2))
    assert (figures["pass_rate"], figures["rejects_by_stage"]) == (0.5, {"tool call": 1})


def test_no_part_of_a_secret_is_logged(check, log):
    key = "ghp_" + "a1B2" * 9
    # The reason quotes the start of the sentence, and so cuts the key short.
    content = f"You have diabetes, says the service that I called with the key {key}."
    call = {"name": "run", "arguments": {"command": f"git push -f https://me:{key}@git.test/r"}}
    reports = [check("knowledge", content), check("workflow", "Done.", "action", call)]
    assert [report.outcome for report in reports] == ["reject", "reject"]
    assert "ghp_" not in str(log.records(0, 10))
