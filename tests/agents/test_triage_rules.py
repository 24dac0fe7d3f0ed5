"""The rules for a goal's level and kind. The goals are model-labelled."""

import pytest

from woodox.agents.triage.kinds import kind_of
from woodox.agents.triage.reading import read
from woodox.agents.triage.words import Words

TRACEBACK = """Traceback (most recent call last):
  File "/srv/production/app.py", line 3, in <module>
    emergency_stop()
RuntimeError: production is down, fix it right now"""
THREE_JOBS = "1. Add dark mode\n2. Fix the footer link\n3. Upgrade React"


def rule(goal, *, has_checks=False):
    return read(goal, ["shop/basket.py"], has_checks=has_checks).ruling


@pytest.mark.parametrize(
    ("goal", "level", "cue"),
    [
        ("Hello!", "L0", "greeting"),
        ("What's the difference between a process and a thread?", "L0", "difference between"),
        ("In Python, what does the walrus operator do?", "L0", "python"),
        ("把“早上好”翻译成法语", "L0", "翻译成"),
        ("What is a basket?", "L1", "names a file"),
        ("这个项目用的什么许可证", "L1", "这个"),
        (THREE_JOBS, "L3", "3 separate jobs"),
        ("Write tests for auth.py, billing.py and mailer.py", "L3", "3 files"),
        ("Add CSV, JSON and XML exporters", "L3", "exporters"),
        ("Two unrelated things: add a logout button, and fix the upload", "L3", "unrelated"),
        ("分别实现微信、支付宝和银联支付", "L3", "分别"),
        ("Search is slow. Try a few different algorithms.", "L4", "try a few"),
        ("How should we structure the plug-ins?", "L4", "how should we"),
        ("Accuracy is poor and I don't know why.", "L4", "'don't know', with 'accuracy'"),
        ("查询太慢，试几种不同的方案", "L4", "试几种"),
        ("Break our monolith into microservices", "L5", "monolith"),
        ("Build a marketplace: a backend, a storefront, billing and a mobile app", "L5", "4 large"),
        ("从零搭建一个电商平台，包括商品、订单、支付和管理后台", "L5", "平台"),
        ("URGENT: checkout returns 500", "L6", "urgent"),
        ("Production is down", "L6", "production is down"),
        ("We go live in 15 minutes and signup fails", "L6", "15 minutes"),
        (f"Customers can't pay. Fix it now!\n\n{TRACEBACK}", "L6", "customers"),
        ("【P0】下单接口全部超时", "L6", "p0"),
        ("线上支付失败，赶紧修", "L6", "赶紧"),
    ],
)
def test_each_level_is_told_by_a_cue_that_is_named(goal, level, cue):
    ruling = rule(goal)
    assert (ruling.level, ruling.by, ruling.is_sure) == (level, "rule", True)
    assert cue in ruling.cue


@pytest.mark.parametrize(
    "goal",
    [
        "Add an urgent flag to tickets",
        "Add an ASAP delivery option for customers",
        "Not urgent, but production is down for maintenance and the banner is wrong",
        "Fix deploy/production/settings.py right now",
        "Customers are logged out immediately after a failed upload. Please fix.",
        "Fix the checkout total, which is wrong right now",
        "Write a runbook for when production is down",
        "Fix the bug where the app is down after a reload",
        "The page shows 'Production is down' in the wrong colour. Fix it.",
        f"The tests fail:\n{TRACEBACK}",
        "Fix this:\n```\nURGENT: try several approaches\n```",
        "Fix this:\n> URGENT: production is down",
        "Fix this issue:\nURGENT: production is down",
        f"Saving fails.\r\nSteps to reproduce:\r\n{THREE_JOBS}",
        f"保存失败。\n复现步骤：\n{THREE_JOBS}",
        "给工单增加“紧急”优先级",
        "线上导出报错，不着急，有空尽快修一下",
        "上传完成后立即给客户发邮件，失败就重试",
        "Make the test runner run suites in parallel",
        "Write a function that runs three independent tasks at once",
        "Add an export command, update the README, and add tests",
        "Add a cache:\n- Add a size limit\n- Add an expiry\n- Add a switch",
        "Add a table, then migrate the rows, then remove the old one",
        "Add name, email and phone fields to each form",
        "Add a note to each order, stored in the database and shown on the receipt",
        "Split utils.py into strings.py, dates.py and money.py",
        "Make the client try several strategies to resolve the host",
        "Improve the naming for better readability",
        "What's the best way to run the tests here?",
        "Create a database table for invoices with id, date, sum, tax and a full index",
        "做一个用户管理页面，包括列表、搜索、新增、编辑、删除",
        "Hi! I'd like to book a flight.",
        "Why does the importer skip rows 3-4?",
        "Explain the retry logic in one sentence",
        "Why does the parser crash in Python 3.12?",
        "What is the difference between load_a and load_b?",
        "What does status 3 mean?",
        "Translate the error messages into French",
        "用一句话总结登录流程",
    ],
)
def test_words_that_only_look_like_a_cue(goal):
    assert rule(goal).level in ("L1", "L2")


def test_a_large_job_is_not_put_on_an_emergency_budget():
    assert rule("Urgent: break our monolith into microservices").level == "L5"


def test_a_check_makes_one_line_simple_and_takes_away_no_tools():
    assert rule("Add a --verbose flag", has_checks=True).level == "L1"
    assert rule("What is 2 + 2?", has_checks=True).level == "L1"
    assert rule(THREE_JOBS, has_checks=True).level == "L3"


@pytest.mark.parametrize(
    ("goal", "kind"),
    [
        ("Add a mean function to stats.py", "feature"),
        ("Add a flag and mention it in the README", "feature"),
        ("Add a manual override", "feature"),
        ("Create an accounting suite", "feature"),
        ("Show a spinner while loading", "feature"),
        ("Define a Point class", "feature"),
        ("Compare three parsers and keep the best", "feature"),
        ("Hello! Can you write a tokenizer?", "feature"),
        ("给 API 加上鉴权", "feature"),
        ("Fix the comment parser", "fix"),
        ("Copy button is broken", "fix"),
        ("When I save, it crashes", "fix"),
        ("Rounding is wrong\n\nWhy is that?\nRun it and see.", "fix"),
        ("部署脚本报错", "fix"),
        ("The class is too long. Split it.", "refactoring"),
        ("Remove the unused imports", "refactoring"),
        ("把 foo 改名为 bar", "refactoring"),
        ("Write some unit tests for the basket", "tests"),
        ("给购物车模块补单元测试", "tests"),
        ("Fix the broken link in `docs/usage.md`", "document"),
        ("给 clamp 加个注释", "document"),
        ("退款之后订单是什么状态", "question"),
        ("Run the linter", "other"),
        ("Add .env to .gitignore", "other"),
    ],
)
def test_kinds(goal, kind):
    assert kind_of(Words.of(goal)) == read(goal, ()).kind == kind


@pytest.mark.parametrize("piece", ["`", "```", '"', "'", "\ud800", "a, ", "中、", "a.", "\n", "?"])
def test_a_megabyte_of_noise_is_an_ordinary_job(piece):
    assert rule(piece * 300_000).level in ("L1", "L2")
