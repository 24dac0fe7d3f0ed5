"""The SPARQL workbench and the graph explorer."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from support.server import serving
from support.tasks import CALC, CHECK, FIXED, lay_out, shell, write

from benchmarks.made_up_tasks import make_store
from woodox import Runtime
from woodox.models.scripted import ScriptedModel
from woodox.ontology.nodes import Task, ToolCall

MARKUP = '=1+1 <img src=x onerror="alert(1)"> 修复'
HUB = Task(goal=MARKUP, workspace="/made/up", level="L1", status="failed")
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
LAST_NODE = """async (canvas) => {
    while (!canvas._cyreg?.cy.nodes().length) await new Promise(requestAnimationFrame);
    return canvas._cyreg.cy.nodes().last().renderedPosition();
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = lay_out(tmp_path_factory.mktemp("root"), CALC)
    make_store(root / ".woodox", 60, days=12)
    with serving(root, query_timeout=600) as served:
        calls = (ToolCall(role="do", tool="run", arguments=f"echo {n}") for n in range(2000))
        nodes = [HUB.document(None), *(call.document(HUB.iri) for call in calls)]
        served.service.host.log.append(HUB.iri, nodes)
        script = [shell("ls"), write("calc.py", FIXED), shell(CHECK), "I changed calc.py."]
        with Runtime(root, model=ScriptedModel(script), entailment_model="none") as runtime:
            runtime.process_task("Fix double in calc.py", checks=[CHECK], level="L1", yes=True)
        yield served


def run(page, query):
    page.get_by_role("textbox", name="Query").fill(query)
    page.keyboard.press("Control+Enter")


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {name}", exact=True).click()
    return download.value.path().read_text()


def test_a_query_is_completed_run_and_kept_in_the_address(console, server):
    page = console.open(server, "#/sparql")
    expect(page.get_by_text("Run a query")).to_be_visible()
    page.get_by_role("textbox", name="Query").fill("SELECT ?task ?goal { ?task wx:goal ?goal ; ")
    page.keyboard.type("wx:sta")
    status = page.get_by_role("option", name=re.compile(r"^wx:status\s*\w+"))
    expect(status).to_be_visible()
    console.photograph("workbench-completing")
    status.click()
    page.keyboard.insert_text(" 'failed' }")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    page.reload()
    row = page.get_by_role("row").filter(has_text=MARKUP)
    expect(row.get_by_role("link")).to_have_attribute("href", f"#/tasks/{HUB.iri[-26:]}")
    console.check_accessibility()
    console.check_narrow()
    assert "\"'=1+1" in downloaded(page, "CSV")
    assert '"bindings"' in downloaded(page, "JSON")
    row.get_by_role("button").click()
    expect(page.get_by_role("dialog")).to_contain_text(HUB.iri)


def test_saved_queries_take_parameters_and_make_charts(console, server):
    page = console.open(server, "#/sparql")
    page.get_by_role("link", name="recent-tasks").click()
    expect(page.get_by_role("status").filter(has_text="20 rows")).to_be_visible()
    console.photograph("workbench")
    page.get_by_role("link", name="task-calls").click()
    expect(page.get_by_role("cell", name="write_file")).to_be_visible()
    page.get_by_role("link", name="outcomes-by-day").click()
    page.get_by_role("button", name="Chart").click()
    expect(page.get_by_role("img", name="Sum of tasks for each day")).to_be_visible()
    console.photograph("workbench-chart")
    console.check_accessibility()
    page.get_by_role("button", name="Table").click()
    page.get_by_label("Where").select_option("status")
    page.get_by_label("is", exact=True).fill("failed")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("saved=outcomes-by-day.*is=failed"))
    expect(page.get_by_role("cell", name="failed").first).to_be_visible()
    expect(page.get_by_role("cell", name="completed")).to_have_count(0)


def test_many_rows_are_sorted_and_scrolled_with_few_drawn(console, server):
    query = f"SELECT ?call ?what {{ ?call wx:task <{HUB.iri}> ; wx:arguments ?what }}"
    page = console.open(server, f"#/sparql?{urlencode({'query': query})}")
    page.get_by_role("button", name="what").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("echo 0")
    page.locator(".workbench-rows").evaluate("rows => rows.scrollTo(0, 1e9)")
    expect(page.get_by_role("cell", name="echo 1999")).to_be_in_viewport()
    assert page.get_by_role("row").count() < 100
    page.get_by_role("row").last.get_by_role("link").click()
    expect(page.get_by_role("region", name="Node")).to_contain_text("echo 1999")


def test_each_other_outcome_of_a_query_is_shown(console, server):
    page = console.open(server, "#/sparql")
    run(page, "SELECT * {\n  ?task wx:goal '😀' ?oops wx:status ?status\n} LIMIT 10")
    expect(page.get_by_role("alert")).to_contain_text("error at 2:21")
    expect(page.locator(".fault")).to_have_text("?oops")
    console.photograph("workbench-error")
    run(page, ENDLESS)
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The query was cancelled")).to_be_visible()
    run(page, "ASK { ?task a wx:Task }")
    expect(page.get_by_text("Yes", exact=True)).to_be_visible()
    run(page, "SELECT * { ?task a wx:Nothing }")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    run(page, f"DESCRIBE <{HUB.iri}>")
    expect(page.get_by_role("textbox", name="Triples")).to_contain_text("wx:goal")
    assert "<urn:woodox:goal>" in downloaded(page, "N-Triples")


def test_the_graph_is_walked_by_keyboard_and_kept_in_the_address(console, server):
    page = console.open(server, "#/graph")
    start = page.get_by_role("link", name="Fix double in calc.py")
    expect(start).to_be_visible()
    console.photograph("explorer-start")
    start.click()
    panel = page.get_by_role("region", name="Node")
    expect(panel).to_contain_text("Completed")
    console.photograph("explorer-task")
    for kind in ("Verdict", "Claim"):
        panel.get_by_role("link", name=re.compile(f"^{kind}")).first.press("Enter")
        expect(panel.get_by_role("heading", name=kind)).to_be_focused()
    drawn = page.get_by_role("list", name="Nodes of the graph").get_by_role("button")
    count = drawn.count()
    page.reload()
    expect(panel).to_contain_text("Supported")
    expect(drawn).to_have_count(count)
    console.photograph("explorer")
    console.check_accessibility()
    console.check_narrow()
    page.go_back()
    expect(panel.get_by_role("heading", name="Verdict")).to_be_visible()


def test_a_hub_is_folded_and_paged(console, server):
    page = console.open(server, "#/graph")
    find = page.get_by_role("searchbox")
    find.fill("urn:woodox:claim:none")
    find.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("There is no node")
    find.fill(HUB.iri)
    find.press("Enter")
    panel = page.get_by_role("region", name="Node")
    expect(panel).to_contain_text(MARKUP)
    drawn = page.get_by_role("list", name="Nodes of the graph").get_by_role("button")
    expect(drawn).to_have_count(2)
    canvas = page.get_by_role("img", name="the graph")
    canvas.click(position=canvas.evaluate(LAST_NODE))
    expect(drawn.last).to_have_text("1,994 more ToolCall")
    for left, listed in (("1,994", 100), ("1,900", 200)):
        panel.get_by_role("button", name=f"Show more ({left} left)").click()
        expect(panel.get_by_role("link", name="echo")).to_have_count(listed)
    console.photograph("explorer-hub")
