"""The dashboard and the list of tasks."""

import re
from contextlib import closing
from urllib.parse import parse_qsl

import pytest
import support.server
from playwright.sync_api import expect
from support.endpoint import Endpoint, call
from support.server import serving

from benchmarks.made_up_tasks import fill, make_store
from woodox.memory.store import Store

COUNT = 700
HOSTILE = '<img src=x onerror="document.title=1"></a><script>x()</script> & `code`'


def script(request):
    has_called = any(message["role"] == "tool" for message in request.body["messages"])
    return "Done." if has_called else call("write_file", path="notes.txt", content=HOSTILE)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    make_store(folder / ".woodox", COUNT)
    for name in ("shop", "yes", "no"):
        (folder / name).mkdir()
    return folder


@pytest.fixture(scope="module")
def server(root, built):
    with Endpoint(script) as model, serving(root, base_url=model.url) as running:
        yield running


def add(root, count, days=1e-6):
    with closing(Store(root / ".woodox").open_log()) as log:
        fill(log, count, days)


def listed(server, **filters):
    answer = server.http.get("/tasks", params={"form": "row", **filters}).raise_for_status()
    return answer.json(), int(answer.headers["X-Total-Count"])


def asked(page):
    return dict(parse_qsl(page.url.partition("?")[2]))


def link_at(page, index):
    return page.locator(f'li[aria-posinset="{index + 1}"] a')


def link_to(page, row):
    return page.locator(f'.virtual a[href="#/tasks/{row["id"]}"]')


def scroll(page, share):
    to = "(list, share) => { list.scrollTop = share * (list.scrollHeight - list.clientHeight) }"
    page.locator(".virtual").evaluate(to, share)


def expect_count(page, count):
    expect(page.locator(".page-head [role=status]")).to_contain_text(re.compile(f"^{count:,} task"))


def test_each_figure_leads_to_its_tasks(console, server):
    said = {"member_id": "knowledge", "assertion_type": "fact", "content": HOSTILE}
    server.http.post("/api/verification/check", json=said).raise_for_status()
    page = console.open(server)
    page.get_by_role("button", name="30 days").click()
    assert asked(page) == {"days": "30"}
    stats = server.http.get("/stats", params={"days": 30}).json()
    caught = stats["totals"]["claims"]["contradicted"]
    expect(page.get_by_role("link", name="False claims caught").locator("b")).to_have_text(
        f"{caught}"
    )
    console.photograph("dashboard")
    latest = page.get_by_role("region", name="Latest false claims").locator("li a").first
    assert stats["false_claims"][0]["task"].rpartition(":")[2] in latest.get_attribute("href")
    for name, count in (
        ("False claims caught", caught),
        ("Failed", stats["tasks"]["failed"]),
        ("BLOCK", stats["totals"]["decisions"]["BLOCK"]),
    ):
        page.get_by_role("link", name=re.compile(f"^{name} {count} ")).click()
        expect_count(page, count)
        page.go_back()
    page.get_by_role("link", name="knowledge").click()
    expect(page.get_by_role("dialog").get_by_role("link")).to_have_text(HOSTILE)
    console.photograph("dashboard-member")
    page.keyboard.press("Escape")
    page.get_by_role("img", name="Risk over time").click()
    expect(page.get_by_role("button", name="Before")).to_be_visible()
    expect_count(page, listed(server, **asked(page))[1])


def test_searching_and_filtering_are_in_the_address(console, server):
    page = console.open(server, "#/tasks")
    expect_count(page, listed(server)[1])
    console.check_accessibility()
    console.check_narrow()
    console.photograph("tasks")
    page.keyboard.press("/")
    page.keyboard.type("登录 mod")
    page.get_by_label("Source").select_option("imported")
    page.get_by_label("Status").select_option("completed")
    filters = {"q": "登录 mod", "source": "imported", "status": "completed"}
    assert asked(page) == filters
    page.reload()
    rows, total = listed(server, **filters)
    assert 0 < total < 30
    expect(page.locator(".virtual a")).to_have_text([row["goal"] for row in rows])
    page.get_by_label("Search tasks").fill("nothing-like-it")
    page.get_by_role("button", name="Clear the filters").click()
    expect_count(page, listed(server)[1])
    page.goto(f"{server.url}/#/tasks?status=fine")
    expect(page.get_by_role("alert")).to_contain_text("status")
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_keyboard_reaches_any_row_and_chooses_two(console, server):
    rows, total = listed(server, limit=1000)
    page = console.open(server, "#/tasks")
    expect_count(page, total)
    for key, index in (("j", 0), ("ArrowDown", 1), ("x", 1), ("End", -1), ("k", -2), ("x", -2)):
        page.keyboard.press(key)
        expect(link_to(page, rows[index])).to_be_focused()
        expect(link_to(page, rows[index])).to_be_in_viewport()
    pair = f"#/compare?a={rows[1]['id']}&b={rows[-2]['id']}"
    expect(page.get_by_role("link", name="Compare")).to_have_attribute("href", pair)
    assert page.locator(".virtual li").count() < 50
    console.photograph("tasks-chosen")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Search tasks")).to_have_count(0)
    assert page.url.endswith(rows[-2]["id"])
    page.go_back()
    expect(link_to(page, rows[-2])).to_be_in_viewport()


def test_a_scrolled_list_stays_still_while_tasks_arrive(console, server, root):
    rows, total = listed(server, limit=1000)
    page = console.open(server, "#/tasks")
    expect_count(page, total)
    scroll(page, 0.5)
    watched = link_to(page, rows[total // 2])
    where = watched.bounding_box()
    # A few; more than a fetch holds; and old ones, above and below, as from an import.
    for count, days in ((3, 1e-6), (300, 1e-6), (7, 210)):
        add(root, count, days)
        expect_count(page, total := total + count)
        assert watched.bounding_box() == where
    scroll(page, 0)
    expect(link_to(page, listed(server)[0][0])).to_be_in_viewport()


def test_a_list_taller_than_a_browser_allows_can_be_scrolled_to_its_end(console, server):
    [row], total = listed(server, limit=1)[0], 3_000_000

    def answer(route):
        query = dict(parse_qsl(route.request.url.partition("?")[2]))
        numbers = range(total)[int(query["offset"]) :][: int(query["limit"])]
        rows = [row | {"id": f"t{n}", "goal": f"Task {n}"} for n in numbers]
        route.fulfill(json=rows, headers={"X-Total-Count": str(total)})

    console.page.route("**/tasks?*", answer)
    page = console.open(server, "#/tasks")
    expect_count(page, total)
    for share, index in ((1, total - 1), (0.5, total // 2), (0, 0)):
        scroll(page, share)
        expect(link_at(page, index)).to_have_text(f"Task {index}")
        expect(link_at(page, index)).to_be_in_viewport()
    page.set_viewport_size({"width": 800, "height": 7000})
    expect(link_at(page, 160)).to_have_text("Task 160")


def test_starting_a_task_shows_a_fault_by_its_field_and_makes_one_task(console, server, root):
    console.allow("ERR_FAILED")
    page = console.open(server, "#/tasks")
    page.get_by_role("button", name="New task").click()
    goal, workspace = page.get_by_label("Goal"), page.get_by_label("Workspace")
    expect(goal).to_be_focused()
    page.get_by_role("dialog").get_by_label("Level").select_option("L1")
    page.get_by_label("Checks").fill("test -f notes.txt\n\ntrue")
    for words, folder, field, fault in (
        (" ", "", goal, "is empty"),
        ("Write notes", "goal", workspace, "is not a folder"),
        ("Write notes", "..", workspace, "runs no task"),
    ):
        goal.fill(words)
        workspace.fill(folder)
        page.get_by_role("button", name="Start task").click()
        expect(field).to_have_accessible_description(re.compile(fault))
    console.check_accessibility()
    console.photograph("tasks-new")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/tasks", lose_the_reply, times=1)
    goal.fill(f"Quixotic {HOSTILE}")
    workspace.fill("shop")
    workspace.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("cannot be reached")
    workspace.press("Enter")
    expect(page).to_have_url(re.compile(r"#/tasks/\w+$"))
    [row], _ = listed(server, q="quixotic")
    assert page.url.endswith(row["id"])
    page.go_back()
    expect(link_to(page, row)).to_have_text(f"Quixotic {HOSTILE}")
    expect(page.locator(".virtual li").first).to_contain_text("Completed")
    assert (root / "shop/notes.txt").read_text() == HOSTILE
    assert page.locator("main :is(img, script)").count() == 0


def test_approvals_are_answered_on_the_dashboard(console, server, root, monkeypatch):
    monkeypatch.delenv("WOODOX_YES", raising=False)
    page = console.open(server, token=server.token("read"))
    for name in ("yes", "no"):
        order = {"goal": f"Say {name} {HOSTILE}", "workspace": name, "level": "L1"}
        order |= {"checks": ["true"], "settings": {"ask": ["write_file"]}}
        server.http.post("/tasks", json=order).raise_for_status()
    waiting = page.get_by_role("region", name="Waiting for approval").get_by_role("listitem")
    expect(waiting).to_have_count(2)
    expect(page.get_by_role("button", name=re.compile("Approve|Deny|New task"))).to_have_count(0)
    console.open(server)
    yes, no = (waiting.filter(has_text=f"Say {name} {HOSTILE}") for name in ("yes", "no"))
    expect(yes).to_contain_text("notes.txt")
    console.check_narrow()
    console.check_accessibility()
    console.photograph("dashboard-approvals")
    yes.get_by_role("button", name="Approve").click()
    no.get_by_role("button", name="Deny").click()
    page.get_by_role("textbox", name="Reason").fill("Not today")
    page.keyboard.press("Enter")
    expect(waiting).to_have_count(0)
    expect(page.get_by_role("link", name=re.compile("^Running 0 "))).to_be_visible()
    assert [(root / name / "notes.txt").exists() for name in ("yes", "no")] == [True, False]


def test_a_new_server_says_how_to_begin_and_a_lost_one_is_caught_up_with(
    console, tmp_path, monkeypatch
):
    console.allow("net::ERR_|status of 429")
    with serving(tmp_path) as first:
        page = console.open(first)
        page.get_by_role("link", name="Start your first task").click()
        page.get_by_role("dialog", name="New task").press("Escape")
        console.check_accessibility()
        console.check_narrow()
        console.photograph("dashboard-new")
        page.get_by_role("link", name="Tasks", exact=True).click()
        expect(page.get_by_text("No tasks yet")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("Connection lost")
    add(tmp_path, 2)
    listen, port = support.server.listen, int(first.url.rpartition(":")[2])
    monkeypatch.setattr(support.server, "listen", lambda host, _: listen(host, port))
    with serving(tmp_path):
        expect_count(page, 2)
        expect(page.get_by_role("alert")).to_have_count(0)
        add(tmp_path, 1)
        expect_count(page, 3)
