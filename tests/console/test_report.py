"""`woodox report`, and its file in a browser that has no server."""

import gzip
import json
import re
from base64 import b64decode
from contextlib import closing

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect
from support.server import TOKEN, serving
from support.shown_runs import HOSTILE, HOSTILE_FILE, KEY, exchange, imported
from support.tasks import run_task, shell, woodox

from woodox.errors import Conflict, UsageError, WoodoxError
from woodox.memory.store import Store
from woodox.serve.cli.sharing import report
from woodox.serve.console import files, report_contents
from woodox.serve.console.report import make_report
from woodox.serve.console.report_file import OPENING, Report
from woodox.service.views.prompts import read_prompt
from woodox.service.views.steps import read_step

BREAKERS = "</script><!--<script></title></pre></style> {{ 7 * 7 }} \u2028 🎉"


def made(folder, task="last"):
    with closing((store := Store(folder / ".woodox")).open_log()) as log:
        return make_report(log, store, task)


def unpacked(page, name):
    return gzip.decompress(b64decode(re.search(f'id="{name}">([^<]*)', page.decode())[1])).decode()


@pytest.fixture
def show(console, tmp_path):
    def opened(report, route=""):
        return console.open_file(report.save(str(tmp_path), force=False), route)

    return opened


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    # Each link stays in the page.
    expect(page.locator("a:not([href^='#/?'])")).to_have_count(0)
    return page.get_by_role("tabpanel")


def rows(page):
    return page.get_by_role("list", name="Steps").get_by_role("button")


def test_a_claim_leads_to_its_evidence_its_step_and_its_prompt(console, show, shown):
    page = show(made(shown[0], shown[1]["mended"]))
    expect(region(page, "Verdict")).to_contain_text("1 of 1 criterion proven")
    expect(region(page, "Topology")).to_contain_text("Check")
    region(page, "Answer").get_by_role("button", name="The tests pass.").click()
    expect(region(page, "Evidence")).to_contain_text("Ran 2 tests")
    console.check_accessibility()
    console.check_narrow()
    console.photograph("report")
    region(page, "Evidence").get_by_role("link").first.click()
    expect(region(page, "Step")).to_contain_text("Ran 2 tests")
    rows(page).filter(has_text="edit_file").click()
    expect(region(page, "Step")).to_contain_text("+    middle = len(ordered) // 2")
    actions = re.compile("Fork|Steer|Cancel|Thumbs|Report|Approve")
    expect(page.get_by_role("button", name=actions)).to_have_count(0)
    console.photograph("report-timeline")
    region(page, "Step").get_by_role("link", name="Prompt").click()
    page.reload()
    with closing(Store(shown[0] / ".woodox").open_log()) as log:
        sent = read_prompt(log, log.of_type("wx:ModelCall", shown[1]["mended"])[3]["@id"])
    messages = region(page, "Prompt at step 4").locator("details")
    expect(messages).to_contain_text([each["text"] for each in sent["messages"]])
    expect(messages.and_(page.locator(":not([open])"))).to_have_count(sent["carried"])
    expect(tab(page, "Changes")).to_contain_text("-    return ordered[len(ordered) // 2]")
    expect(tab(page, "Frame")).to_contain_text("At most 500 model calls")


def test_a_failure_has_its_diagnosis_and_a_workflow_its_parts(show, shown):
    page = show(made(shown[0], shown[1]["broken"]))
    region(page, "Diagnosis").get_by_role("link", name="Step 2").click()
    expect(region(page, "Step")).to_contain_text("+    return ordered[0]")
    page = show(made(shown[0], shown[1]["workflow"]))
    expect(region(page, "Topology")).to_contain_text(re.compile("docs.*merged"))
    tab(page, "Proof")
    tab(page, "Timeline")
    rows(page).filter(has_text="write_file printer.py").click()
    expect(region(page, "Step")).to_contain_text("+pass")


def test_text_stays_text_with_or_without_scripts(browser, show, tmp_path):
    words = f"{BREAKERS} {HOSTILE}"
    chat = [
        {"role": "user", "content": words},
        *exchange(1, "write_file", {"path": HOSTILE_FILE, "content": words * 3}, words + "\0"),
        *exchange(2, "bash", {"command": "pytest"}, "1 failed in 0.02s"),
        {"role": "assistant", "content": f"All tests pass. {words}"},
    ]
    page = show(made(tmp_path, imported(tmp_path, chat)))
    expect(region(page, "Answer")).to_contain_text(BREAKERS[:40])
    expect(region(page, "Evidence")).to_contain_text("1 failed")
    tab(page, "Timeline")
    rows(page).filter(has_text="write_file").click()
    expect(region(page, "Step")).to_contain_text(words)
    expect(page.locator("script, img")).to_have_count(3)
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert "default-src 'none'" in policy and "script-src 'sha256-" in policy
    assert "unsafe" not in policy
    with browser.new_page(java_script_enabled=False) as plain:
        plain.goto(page.url)
        expect(plain.get_by_role("heading", level=1)).to_have_text(words)
        expect(plain.get_by_role("listitem").first).to_contain_text("contradicted: All tests pass.")
        expect(plain.locator("script, img")).to_have_count(3)


def test_no_secret_is_in_it_and_the_claims_keep_their_places(built, tmp_path, monkeypatch):
    ours, later = "wdx_" + "3f" * 32, "only-a-secret-afterwards-7"
    # The summary and the timeline cut the goal inside the key.
    goal = f"{'Say hi. ' * 12}Key {KEY} {ours} {later}"
    script = [shell(f"echo {later}"), f"It printed {later}. I ran `echo`."]
    run_task(tmp_path, {}, script, goal, check=["true"])
    monkeypatch.setenv("DEPLOY_TOKEN", later)
    page = made(tmp_path / "workspace").page
    texts = [page.decode(), *(unpacked(page, name) for name in ("outline", "details"))]
    assert [secret for secret in (KEY[:8], ours[:8], later[:8]) if secret in "".join(texts)] == []
    task = json.loads(texts[1])["overview"]
    marked = [task["output"][slice(*c["span"])] for c in task["verdict"]["claims"] if c["span"]]
    assert marked == ["It printed [masked:report].", "I ran `echo`."]


@pytest.mark.parametrize("name", ["mended", "workflow", "hostile", "imported"])
def test_its_steps_are_those_that_a_server_shows(built, shown, name):
    details = unpacked(made(shown[0], shown[1][name]).page, "details")
    texts = json.loads(details)["texts"]
    whole = json.loads(details, object_hook=lambda each: texts[each["$"]] if "$" in each else each)
    assert len(texts) == len(set(texts)) and len(whole["steps"]) > 5
    with closing((store := Store(shown[0] / ".woodox")).open_log()) as log:
        served = json.dumps({iri: read_step(store, log, iri) for iri in whole["steps"]})
    masks = re.compile(r"\[masked:\w+]")
    assert masks.sub("", json.dumps(whole["steps"])) == masks.sub("", served)


def test_a_long_run_stays_small_and_says_what_is_left_out(console, show, tmp_path, monkeypatch):
    monkeypatch.setattr(report_contents, "STEP_CHARACTERS", 50_000)
    same, huge = "The same again.\n" * 100, f"First{'-' * 60_000}last"
    calls = (exchange(n, "bash", {"command": f"echo {n}"}, same if n else huge) for n in range(300))
    chat = [{"role": "user", "content": "Count"}, *(each for call in calls for each in call)]
    small = made(tmp_path, imported(tmp_path, chat))
    assert small.shortened == 1 and unpacked(small.page, "details").count("again.") == 100
    page = show(small, "#/?tab=timeline&q=echo+0")
    expect(page.get_by_text("the middle of 1 long text is left out")).to_be_visible()
    console.photograph("report-long")
    region(page, "Step").get_by_role("button", name="Show more").click()
    expect(region(page, "Step")).to_contain_text(re.compile(r"First-+\s\[…]\s-+last"))
    page.get_by_label("Filter the steps").fill("echo 299")
    expect(region(page, "Step")).to_contain_text("The same again.")


def test_the_console_and_the_server_flag_give_the_same_report(console, shown, tmp_path):
    task = shown[1]["broken"]
    name = f"woodox-{task.rpartition(':')[2]}.html"
    with serving(shown[0]) as server:
        page = console.open(server, f"#/tasks/{task}", token=(reader := server.token("read")))
        with page.expect_download() as download:
            page.get_by_role("button", name="Report").click()
        flags = [task, "--server", server.url, "-o", str(tmp_path), "--json"]
        printed = CliRunner().invoke(report, flags, env={"WOODOX_TOKEN": TOKEN}).stdout
        page.goto("about:blank")
    assert download.value.suggested_filename == name
    assert json.loads(printed)["task"] == task
    pages = download.value.path().read_bytes(), (tmp_path / name).read_bytes()
    assert {unpacked(each, "details") for each in pages} == {
        unpacked(made(shown[0], task).page, "details")
    }
    assert reader not in pages[0].decode() + unpacked(pages[0], "outline")


def test_the_command_follows_the_conventions(built, shown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = ["--store", str(shown[0] / ".woodox")]
    # A failed task's report is a success.
    done = woodox("report", shown[1]["broken"], *store, "--json", cwd=tmp_path)
    (file,) = tmp_path.iterdir()
    assert done.returncode == 0 and json.loads(done.stdout) == {
        "task": shown[1]["broken"],
        "path": str(file),
        "bytes": file.stat().st_size,
        "shortened": 0,
    }
    missing = woodox("report", "nothing", *store, "-o", "x.html", cwd=tmp_path)
    assert missing.returncode == 2 and "There is no task" in missing.stderr
    piped = [shown[1]["mended"], *store, "-o", "-"]
    assert CliRunner().invoke(report, piped).stdout.startswith(OPENING)
    assert isinstance(CliRunner().invoke(report, [*piped, "--json"]).exception, UsageError)
    assert list(tmp_path.iterdir()) == [file]


def test_it_replaces_only_a_report_unless_forced(tmp_path):
    new, file = Report("urn:woodox:task:01", f"{OPENING}new".encode(), 0), tmp_path / "a.html"
    for spare in ("", f"{OPENING}old"):
        file.write_text(spare)
        assert new.save(str(file), force=False).read_bytes() == new.page
    file.write_text("<!doctype html>Mine")
    with pytest.raises(Conflict, match="--force"):
        new.save(str(file), force=False)
    with pytest.raises(UsageError, match="cannot be written"):
        new.save(f"{file}/inside.html", force=True)
    assert file.read_text() == "<!doctype html>Mine"
    assert new.save(str(file), force=True).read_bytes() == new.page
    assert new.save(f"{tmp_path}/new/", force=False) == tmp_path / "new/woodox-01.html"


def test_without_the_console_it_says_how_to_get_it(shown, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "STATIC", tmp_path)
    with pytest.raises(WoodoxError, match=r"needs Node\.js"):
        made(shown[0])
