"""The rule editor."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.server import bearer, serving

from woodox.validator.signals import Signals

PROMISE = 'IF text contains "guaranteed" THEN BLOCK'
MARKUP = "<img src=x onerror=alert(1)>"
PAST = [
    "Delivery by Friday is guaranteed.",
    f"A refund is guaranteed within 30 days. {MARKUP}",
    "A return label costs $4.",
]


@pytest.fixture
def server(tmp_path, built):
    with serving(tmp_path) as running:
        yield running


def decision(server, text):
    return server.http.post("/verify", json={"text": text, "evidence": text}).json()["decision"]


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def save(page, note):
    button(page, "Save as a version").click()
    page.get_by_label("Note").fill(note)
    page.keyboard.press("Enter")


def test_a_rule_is_tried_on_history_saved_and_rolled_back(console, server):
    assert {decision(server, text) for text in PAST} == {"PASS"}
    defaults = server.http.get("/rules").json()["rules"]
    page = console.open(server, "#/rules", token=server.token("admin", "ada"))
    button(page, "Add rule").click()
    line = page.get_by_role("textbox", name="Rule", exact=True)
    expect(line).to_be_focused()
    page.get_by_label("Id", exact=True).fill("no-promises")
    page.get_by_label("Reason").fill("Support may not promise an outcome.")
    line.fill("IF risk gt 0.3 AND colour eq 1 THEN BLOCK")
    expect(page.get_by_role("alert")).to_contain_text("Condition 2: there is no field 'colour'")
    expect(line.locator(".wrong")).to_have_text("colour")
    expect(button(page, "Save as a version")).to_be_disabled()
    console.photograph("rules-error")

    line.fill(PROMISE.removesuffix("BLOCK"))
    page.keyboard.type("BL")
    page.get_by_role("option", name="BLOCK").click()
    page.get_by_label("Priority").fill("high")
    expect(page.get_by_label("Priority")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Priority").fill("200")
    expect(page.get_by_text("2 decisions would have changed, of 3 past verdicts.")).to_be_visible()
    expect(page.get_by_role("list", name="Changed verdicts")).to_contain_text(MARKUP)
    console.check_accessibility()
    console.check_narrow()
    console.photograph("rules")

    page.reload()
    expect(line).to_have_text(PROMISE)
    save(page, "No promises")
    expect(page.get_by_text("Version 1 · Saved by ada")).to_be_visible()
    assert decision(server, PAST[0]) == "BLOCK"

    page.get_by_role("tab", name="History").click()
    expect(page.get_by_role("list", name="Changes")).to_contain_text(PROMISE)
    button(page, "Roll back to version 0").click()
    expect(page.get_by_role("dialog")).to_contain_text("Removed")
    console.photograph("rules-rollback")
    button(page, "Roll back").click()
    expect(page.get_by_role("region", name="Version 2")).to_contain_text("Rolled back to version 0")
    assert server.http.get("/rules").json()["rules"] == defaults
    assert decision(server, PAST[0]) == "PASS"
    console.check_accessibility()
    console.check_narrow()
    console.photograph("rules-history")


def test_anothers_change_is_shown_and_kept(console, server):
    page = console.open(server, "#/rules?rule=high-risk")
    page.get_by_label("Priority").fill("150")
    button(page, "Remove unverified-url").click()
    theirs = {"rule": {"id": "no-promises", "line": PROMISE}}
    server.http.post("/rules", json=theirs, headers=bearer(server.token("admin", "bo")))
    expect(page.get_by_text("The rules changed while you were editing.")).to_be_visible()
    expect(page.get_by_role("list", name="Changes")).to_contain_text(PROMISE)
    expect(button(page, "Save as a version")).to_be_disabled()
    console.photograph("rules-overtaken")
    button(page, "Keep my edits on version 1").click()
    save(page, "Mine")
    expect(page.get_by_text("Version 2 · Saved by owner")).to_be_visible()
    saved = {rule["id"]: rule["priority"] for rule in server.http.get("/rules").json()["rules"]}
    assert saved == {
        "high-risk": 150,
        "contradicted-claim": 100,
        "no-promises": 0,
        "proven-work": -1000,
    }


def test_a_small_scope_only_reads_and_a_long_history_is_paged(console, server):
    for number in range(32):
        server.http.post("/rules", json={"rule": {"id": "a", "line": PROMISE, "priority": number}})
    page = console.open(server, "#/rules", token=server.token("run"))
    expect(page.get_by_role("listitem", name="high-risk")).to_be_visible()
    expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)
    page.get_by_role("tab", name="History").click()
    page.get_by_role("link", name="Older").click()
    changes = page.get_by_role("region", name="Version 2")
    expect(changes.locator("del, ins")).to_have_text(["priority: 0", "priority: 1"])
    expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)


def test_the_editor_completes_every_field():
    source = Path(__file__).parents[2] / "console/src/views/rules/language.ts"
    table = re.search(r"(?s)const FIELDS = \{(.*?)\}", source.read_text())[1]
    assert set(re.findall(r'(?m)^  "?(\w+)', table)) == {*Signals.model_fields, "hri"}
