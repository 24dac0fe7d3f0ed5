"""The playground."""

import re
import threading

import pytest
from playwright.sync_api import expect
from support.endpoint import status
from support.guarded import guarded

from woodox.validator.verdict import WITHHELD

RIGHT = "Orders can be returned within 30 days. A return label costs $4."
WRONG = RIGHT.replace("$4", "$9")
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def team(tmp_path_factory, built):
    with guarded(tmp_path_factory.mktemp("root")) as made:
        yield made


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def test_each_rewrite_is_shown_with_its_fault_and_the_result_has_an_address(console, team):
    team.says(WRONG, RIGHT.replace("30", "14"), RIGHT)
    page = console.open(team.server, "#/playground")
    expect(page.get_by_text("Run a prompt to see its verdict")).to_be_visible()
    console.photograph("playground-empty")
    press(page, "Facts against evidence", "Run")
    result = page.get_by_role("region", name="Result")
    expect(result).to_contain_text("Passed, and delivered, after 2 rewrites")
    page.reload()
    first = page.get_by_role("region", name="Rewrites").get_by_role("listitem").first
    expect(first).to_contain_text("FCS 0.50")
    expect(first.get_by_role("listitem").first).to_contain_text(
        "ContradictedA return label costs $9."
    )
    press(page, "Thumbs down")
    expect(page.get_by_label("Thumbs down")).to_have_attribute("aria-pressed", "true")
    assert [node["rating"] for node in team.server.service.host.log.of_type("wx:Feedback")] == [
        "down"
    ]
    console.check_accessibility()
    console.check_narrow()
    console.photograph("playground")
    first.get_by_role("link", name="Evidence").click()
    expect(page.get_by_role("heading", name="Playground")).to_have_count(0)
    expect(page.get_by_role("main")).to_contain_text(RIGHT)


def test_the_edited_state_is_saved_and_blocks_an_answer(console, team):
    team.says(*[raw := f"Please sign in. {MARKUP}"] * 4)
    page = console.open(team.server, "#/playground?session=shop/ann")
    state = page.get_by_role("textbox", name="State")
    state.fill('{"logged_in": tru}')
    press(page, "Save state")
    expect(page.get_by_role("alert")).to_contain_text("not valid JSON")
    state.fill('{"logged_in": true}')
    page.get_by_label("Prompt").fill(f"Where are my orders? {MARKUP}")
    page.keyboard.press("Control+Enter")
    result = page.get_by_role("region", name="Result")
    for text in ("BLOCK", WITHHELD, raw, "State (SAS)1.00"):
        expect(result).to_contain_text(text)
    expect(page.get_by_role("list", name="Latest turns")).to_contain_text("Blocked")
    assert team.server.http.get("/sessions/shop/ann").json()["state"] == {"logged_in": True}
    console.photograph("playground-blocked")


def test_a_slow_model_can_be_left_and_its_answer_still_arrives(console, team, monkeypatch):
    go_on = threading.Event()

    class Held(list):
        def pop(self, index):
            assert go_on.wait(60)
            return super().pop(index)

    monkeypatch.setattr(team, "script", Held(["Hello!"]))
    page = console.open(team.server, "#/playground")
    page.get_by_label("Prompt").fill("Say hello.")
    with page.expect_request("**/run"):
        press(page, "Run")
    console.photograph("playground-waiting")
    press(page, "Stop waiting")
    go_on.set()
    page.get_by_role("link", name="Say hello.").click()
    expect(page.get_by_role("region", name="Result")).to_contain_text("Hello!")


def test_without_a_model_each_examples_own_answer_is_caught(console, team):
    team.says(status(401, "Wrong key"))
    page = console.open(team.server, "#/playground")
    press(page, "Arithmetic", "Run")
    expect(page.get_by_role("alert")).to_contain_text("Wrong key")
    console.photograph("playground-no-model")
    press(page, "Check my own answer instead")
    for example, score in (
        ("Facts against evidence", "Facts (FCS)0.50"),
        ("A signed-in user", "State (SAS)1.00"),
        ("Arithmetic", "Reasoning (RCS)1.00"),
        ("A session's rule", "State (SAS)1.00"),
    ):
        press(page, example, "Run")
        expect(page.get_by_role("region", name="Result")).to_contain_text(score)
    console.photograph("playground-own")


def test_a_reader_cannot_run(console, team):
    page = console.open(team.server, "#/playground", token=team.server.token("read"))
    expect(page.get_by_role("button", name="Run")).to_be_disabled()


def test_markdown_is_drawn_around_the_claims_and_loses_nothing(console, team):
    literal = "`a` __init__.py 2*3*4 src/*/*.py [a](javascript:alert(1)) ![b](//elsewhere/b.png)"
    page = console.open(team.server, "#/playground?mode=check")
    page.get_by_label("Evidence").fill(RIGHT)
    page.get_by_label("Answer", exact=True).fill(
        f"# 🎉 Returns\n\n3. A return label costs **$9**.\n   - *soon*\n\n{literal} {MARKUP}\n\n"
        "> ```sh\n> echo **1**\n> ls\n> ```\n\n| a | b |\n|---|---|\n|| 2 |"
    )
    press(page, "Run")
    answer = page.locator(".answer")
    false = answer.locator("ol[start='3'] > li .claim.tone-bad")
    expect(false).to_have_text("A return label costs $9.Contradicted")
    expect(false.locator("strong")).to_have_text("$9")
    expect(answer.locator("ol ul em")).to_have_text("soon")
    expect(answer.locator("blockquote pre")).to_have_text(re.compile(r"^echo \*\*1\*\*\w*\nls"))
    expect(answer.locator("td")).to_have_text(["", re.compile("2")])
    for kept in (*literal.split()[1:], *MARKUP.split()):
        expect(answer).to_contain_text(kept)
    assert answer.locator("a, img").count() == 0
    console.check_accessibility()
