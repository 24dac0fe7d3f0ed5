"""The view of one task, in the browser."""

import re
from queue import Queue

import pytest
from playwright.sync_api import expect
from support.endpoint import Endpoint, call
from support.server import serving
from support.shown_runs import HOSTILE, HOSTILE_FILE, exchange, imported
from support.tasks import lay_out


@pytest.fixture(scope="module")
def waiting():
    return Queue()


@pytest.fixture
def replies(waiting, has_sandbox):
    """The model waits for each reply that a test puts here."""
    if not has_sandbox:
        pytest.skip("Without a sandbox, every check asks for approval")
    return waiting


@pytest.fixture(scope="module")
def server(shown, built, waiting):
    with Endpoint(lambda _: waiting.get(timeout=120)) as endpoint:
        flags = {"base_url": endpoint.url, "model": "stand-in"}
        with serving(shown[0], **flags) as running:
            yield running


@pytest.fixture
def show(console, server, shown):
    def opened(name, query="", **more):
        task = shown[1].get(name, name).rpartition(":")[2]
        return console.open(server, f"#/tasks/{task}{query}", **more)

    return opened


def submit(server, folder, **settings):
    order = {"goal": "Add notes.txt", "level": "L1", "checks": ["test -f notes.txt"]}
    order |= {"workspace": str(lay_out(folder, {})), "settings": settings}
    return server.http.post("/tasks", json=order).raise_for_status().json()["id"]


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel")


def rows(page):
    return page.get_by_role("list", name="Steps").get_by_role("button")


def test_a_claim_leads_to_its_evidence_and_on_to_the_step_and_its_prompt(console, show):
    page = show("mended")
    expect(region(page, "Verdict")).to_contain_text("1 of 1 criterion proven")
    evidence = region(page, "Evidence")
    expect(evidence).to_contain_text(re.compile("Check's own run.*Ran 2 tests", re.S))
    console.check_accessibility()
    console.check_narrow()
    console.photograph("task")
    expect(region(page, "False claims caught")).to_contain_text("The tests pass.")
    claims = region(page, "Answer").get_by_role("button")
    expect(claims.filter(has_text="40% faster")).to_contain_text("Unverifiable")
    claims.filter(has_text=re.compile(r"^The tests pass\.Supported$")).click()
    page.reload()
    expect(evidence.get_by_role("blockquote")).to_contain_text("The tests pass.")
    evidence.get_by_role("link", name=re.compile("^(Step|In the timeline)")).first.click()
    step = region(page, "Step")
    expect(step).to_contain_text("Ran 2 tests")

    page.get_by_role("button", name="Edits").click()
    rows(page).filter(has_text="edit_file").click()
    expect(step).to_contain_text("+    middle = len(ordered) // 2")
    page.get_by_role("button", name="All", exact=True).click()
    console.check_accessibility()
    console.check_narrow()
    console.photograph("task-timeline")
    step.get_by_role("link", name="Prompt").click()
    expect(region(page, "Prompt at step 4")).to_contain_text("I will read the code first.")
    console.check_accessibility()
    console.photograph("task-prompts")
    expect(tab(page, "Changes")).to_contain_text("-    return ordered[len(ordered) // 2]")
    console.photograph("task-changes")
    expect(tab(page, "Frame")).to_contain_text("At most 500 model calls, 5 cycles")
    console.check_narrow()
    console.photograph("task-frame")


def test_a_failure_shows_its_cause_and_a_reader_can_do_nothing(console, show, server):
    page = show("broken", token=server.token("read"))
    expect(region(page, "Verdict")).to_contain_text("1 claim contradicted")
    expect(region(page, "Evidence")).to_contain_text("FAILED (failures=2)")
    expect(page.get_by_role("button", name=re.compile("Fork|Resume|Thumbs"))).to_have_count(0)
    console.photograph("task-failed")
    expect(region(page, "Diagnosis")).to_contain_text("failed at step 3")
    region(page, "Diagnosis").get_by_role("link", name="Step 2").click()
    expect(region(page, "Step")).to_contain_text("+    return ordered[0]")


def test_a_workflow_is_drawn_with_its_parts_and_each_opens(console, show):
    page = show("workflow")
    parts = region(page, "Topology").get_by_role("link")
    expect(parts).to_have_text([re.compile(f"{n}.*merged") for n in ("parser", "printer", "docs")])
    console.check_narrow()
    console.photograph("task-workflow")
    parts.last.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Add docs")
    expect(page.get_by_role("link", name="Part of another task")).to_be_visible()


@pytest.mark.parametrize("name", ["hostile", "imported"])
def test_hostile_text_stays_text(console, show, name):
    page = show(name)
    expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    expect(region(page, "Evidence")).to_be_visible()
    console.photograph(f"task-{name}")
    markup = page.locator("main :is(img, script, a[href^=javascript])")
    expect(markup).to_have_count(0)
    tab(page, "Timeline")
    rows(page).filter(has_text="write_file").click()
    for text in (HOSTILE, HOSTILE_FILE):
        expect(region(page, "Step")).to_contain_text(text)
    expect(markup).to_have_count(0)
    console.check_narrow()
    prompt = HOSTILE if name == "hostile" else "This prompt was not recorded"
    for title, text in (("Prompts", prompt), ("Changes", HOSTILE_FILE), ("Frame", HOSTILE)):
        expect(tab(page, title)).to_contain_text(text)
        expect(markup).to_have_count(0)


def test_a_task_is_watched_to_its_end_through_a_lost_connection(console, show, server, replies):
    console.allow("ERR_")
    page = show(submit(server, server.service.host.roots[0] / "watched"))
    stages = region(page, "Topology").get_by_role("listitem")
    expect(stages.filter(has_text=re.compile("^Do"))).to_contain_text("Running")
    expect(stages.filter(has_text="Check")).to_contain_text("Waiting")
    page.get_by_role("button", name="Steer").click()
    page.get_by_label("What should change").fill("Keep it short.")
    page.get_by_role("button", name="Send").click()
    expect(region(page, "Topology")).to_contain_text("Keep it short.")
    console.photograph("task-running")
    tab(page, "Timeline")
    rows(page).filter(has_text="Steer Keep it short.").click()
    replies.put(call("write_file", path="notes.txt", content="Short.\n"))
    expect(rows(page).filter(has_text="write_file")).to_be_visible()

    page.route("**/{views/**,health}", lambda route: route.abort())
    replies.put("I created `notes.txt`.")
    expect(page.get_by_text("Connection lost")).to_be_visible()
    page.unroute_all()
    expect(region(page, "Verdict")).to_contain_text("Completed")
    expect(rows(page).filter(has_text="PASS")).to_have_count(1)
    expect(region(page, "Step")).to_contain_text("Keep it short.")
    page.get_by_role("button", name="Thumbs up").click()
    expect(page.get_by_role("button", name="Thumbs up")).to_have_attribute("aria-pressed", "true")

    rows(page).filter(has_text="write_file").click()
    page.get_by_role("button", name="Fork here").click()
    replies.put("I created `notes.txt`.")
    page.get_by_role("dialog").get_by_role("button", name="Fork").click()
    expect(page.get_by_role("link", name="Fork of another task")).to_be_visible()
    expect(region(page, "Verdict")).to_contain_text("Completed")


def test_a_paused_task_is_denied_approved_resumed_and_cancelled(console, show, server, replies):
    for command in ("rm -r build \u202e", "touch other.txt"):
        replies.put(call("run", command=command))
    page = show(submit(server, server.service.host.roots[0] / "asked", ask=["run"], max_steps=2))
    approval, verdict = region(page, "Approval"), region(page, "Verdict")
    expect(verdict).to_contain_text("Paused")
    expect(approval).to_contain_text("rm -r build ⟨U+202E⟩")
    console.check_accessibility()
    console.photograph("task-paused")
    approval.get_by_role("button", name="Deny").click()
    page.get_by_label("Reason").fill("Leave build alone.")
    page.get_by_role("dialog").get_by_role("button", name="Deny").click()
    expect(approval).to_contain_text("touch other.txt")
    approval.get_by_role("button", name="Approve").click()
    expect(verdict).to_contain_text("Failed")
    expect(tab(page, "Changes")).to_contain_text("other.txt")
    expect(tab(page, "Timeline")).to_contain_text(re.compile("Refused.*Leave build alone", re.S))

    replies.put(call("run", command="touch more.txt"))
    expect(verdict).not_to_contain_text("--max")
    page.get_by_role("button", name="Resume with more budget").click()
    expect(page.get_by_label("Model calls")).to_have_value("4")
    page.get_by_label("Model calls").fill("5")
    page.get_by_role("dialog").get_by_role("button", name="Resume").click()
    expect(approval).to_contain_text("touch more.txt")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Cancel the task").click()
    expect(verdict).to_contain_text("Cancelled")
    expect(approval).to_have_count(0)


def test_a_long_run_draws_only_the_rows_in_sight_and_takes_the_keyboard(show, shown):
    steps = (
        m for n in range(5000) for m in exchange(n, "bash", {"command": f"echo {n}"}, f"={n}=")
    )
    page = show(imported(shown[0], [{"role": "user", "content": "Count"}, *steps]), "?tab=timeline")
    expect(page.get_by_role("tab", name="Timeline")).to_contain_text("5,000")
    rows(page).first.click()
    for key in ("End", "ArrowUp"):
        page.keyboard.press(key)
    expect(region(page, "Step")).to_contain_text("=4998=")
    expect(rows(page).filter(has_text="echo 4998")).to_be_in_viewport()
    assert rows(page).count() < 100
    page.get_by_label("Filter the steps").fill("echo 1234")
    expect(rows(page)).to_have_count(1)


def test_the_list_audits_an_imported_run_and_its_times_move_on(console, server, shown):
    console.page.clock.install()
    page = console.open(server, "#/tasks?q=" + shown[1]["imported"])
    row = page.locator(".virtual li")
    expect(row.get_by_role("img", name="1 contradicted")).to_be_visible()
    page.clock.fast_forward("03:00:00")
    expect(row).to_contain_text("3h ago")


def test_an_unknown_task_says_so(console, show):
    expect(show("nothing").get_by_role("alert")).to_contain_text("There is no task 'nothing'")
