"""Two runs side by side."""

import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from support.server import serving
from support.shown_runs import HOSTILE, HOSTILE_FILE, NEW, OLD, TEST, edit, exchange, imported
from support.tasks import shell, write
from support.teams import Scripts

from woodox import Runtime
from woodox.traces import aligning
from woodox.traces.aligning import aligned


@pytest.fixture(scope="module")
def server(shown, built):
    with serving(shown[0]) as running:
        yield running


@pytest.fixture(scope="module")
def runs(shown):
    root, runs = shown
    other = NEW.replace("~middle", "-middle - 1")
    script = [edit(OLD, other), write("NEWS.md", "Fixed.\n"), shell(TEST), "The tests pass."]
    with Runtime(root / "mended", store=root / ".woodox", model=Scripts({"": script})) as runtime:
        fork = runtime.fork(runs["mended"], 2, workspace=root / "fork").task
    return {name: iri.rpartition(":")[2] for name, iri in (runs | {"fork": fork}).items()}


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def pairs(page):
    return page.get_by_role("list", name="Aligned steps").get_by_role("button")


def chat(*calls, answer="Done."):
    steps = (exchange(n, "bash", {"command": c}, result) for n, (c, result) in enumerate(calls))
    said = [message for step in steps for message in step]
    return [{"role": "user", "content": "Count"}, *said, {"role": "assistant", "content": answer}]


def test_a_fork_is_compared_with_its_origin(console, server, runs):
    page = console.open(server, f"#/compare?b={runs['fork']}")
    origin = region(page, "Choose run A").get_by_role("listitem").first
    expect(origin).to_contain_text("Its origin")
    console.photograph("compare-choose")
    origin.get_by_role("button").click()
    expect(region(page, "Run B")).to_contain_text("Fork of A")
    expect(region(page, "Parting")).to_contain_text("They part in what they do, with 2 calls alike")
    expect(region(page, "Parting")).not_to_contain_text("different results")
    expect(region(page, "Answer of A")).to_contain_text("40% faster")
    expect(page.get_by_role("row", name="Claims supported").get_by_role("cell")).to_have_text(
        ["Claims supported", "2", "1", "\N{MINUS SIGN}1"]
    )
    console.check_accessibility()
    console.check_narrow()
    console.photograph("compare")

    page.get_by_role("link", name="See where they part").click()
    relations = ["read_file", "unittest", "Parted", "Only B", "unittest", "Differs"]
    expect(pairs(page)).to_contain_text(relations)
    expect(region(page, "A, step 4")).to_contain_text("ordered[~middle]")
    expect(region(page, "B, step 3")).to_contain_text("ordered[-middle - 1]")
    console.check_accessibility()
    console.check_narrow()
    console.photograph("compare-steps")
    page.get_by_role("button", name="Next difference").click()
    page.reload()
    expect(region(page, "B, step 4")).to_contain_text("+Fixed.")
    expect(region(page, "A")).to_contain_text("no step here")

    page.get_by_role("tab", name="Changes").click()
    expect(region(page, "stats.py")).to_contain_text(re.compile("differently.*~middle.*-middle"))
    expect(region(page, "NEWS.md")).to_contain_text("Only B")
    console.check_narrow()
    console.photograph("compare-changes")
    page.get_by_role("button", name="Swap").click()
    expect(region(page, "NEWS.md")).to_contain_text("Only A")


def test_a_wrong_run_is_changed_by_search_and_text_stays_text(console, server, runs):
    page = console.open(server, f"#/compare?a={runs['hostile']}&b=nothing")
    expect(region(page, "Run B")).to_contain_text("There is no task 'nothing'")
    page.get_by_role("button", name="Change run B").click()
    page.get_by_role("searchbox").fill("zebra")
    expect(page.get_by_text("No run matches")).to_be_visible()
    page.get_by_role("searchbox").fill(f"urn:woodox:task:{runs['imported']}")
    page.get_by_role("dialog").get_by_role("button", name="Fix double").click()
    expect(region(page, "Parting")).to_contain_text("Their goals differ")
    expect(region(page, "Answer of B")).to_contain_text("All tests pass.Contradicted")
    console.photograph("compare-imported")
    markup = page.locator("main :is(img, script, a[href^=javascript])")
    for name, text in (("Steps", HOSTILE), ("Changes", f"{HOSTILE_FILE}Written by both")):
        expect(markup).to_have_count(0)
        page.get_by_role("tab", name=name).click()
        expect(page.get_by_role("tabpanel")).to_contain_text(text)
    expect(markup).to_have_count(0)


def test_long_runs_open_where_they_part_and_take_the_keyboard(console, server, shown):
    calls = [(f"echo {n % 7}", f"={n}=") for n in range(300)]
    a = imported(shown[0], chat(*calls))
    b = imported(shown[0], chat(*calls[:200], ("date", "Monday"), *calls[200:], answer="Over."))
    page = console.open(server, f"#/compare?a={a}&b={b}&tab=steps")
    expect(pairs(page).filter(has_text="Parted")).to_be_in_viewport()
    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("2 differences.*Monday"))
    assert pairs(page).count() < 50
    console.photograph("compare-long")
    pairs(page).filter(has_text="Parted").click()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_text("=200=")).to_have_count(2)
    page.get_by_role("button", name="Differences", exact=True).click()
    expect(pairs(page)).to_contain_text(["date", "Over."])


@pytest.mark.parametrize(
    ("other", "relations", "divergence"),
    [
        (chat(("ls", "a"), ("pwd", "/")), "same same same", None),
        (chat(("ls", "a"), ("pwd", "/x")), "same result same", ("result", 1, "/", "/x")),
        (
            chat(("ls", "a"), ("pwd", "/"), answer="No."),
            "same same call",
            ("answer", 2, "Done.", "No."),
        ),
        (chat(("ls", "a")), "same a same", ("call", 1, "pwd", None)),
    ],
)
def test_each_way_of_parting_has_its_place(server, shown, other, relations, divergence):
    first = imported(
        shown[0], [{"role": "system", "content": relations}, *chat(("ls", "a"), ("pwd", "/"))]
    )
    asked = {
        "a": first,
        "b": imported(shown[0], [{"role": "system", "content": f"{relations}."}, *other]),
    }
    found = server.http.get("/views/compare", params=asked).json()
    assert [pair["relation"] for pair in found["pairs"]] == relations.split()
    assert (found["divergence"] and tuple(found["divergence"].values())) == divergence


@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_an_alignment_holds_each_item_once_and_matches_as_many_as_can_be(a, b):
    @cache
    def longest(i, j):
        if i == len(a) or j == len(b):
            return 0
        return (
            longest(i + 1, j + 1) + 1 if a[i] == b[j] else max(longest(i + 1, j), longest(i, j + 1))
        )

    found = list(aligned(a, b))
    assert [i for i, _ in found if i is not None] == list(range(len(a)))
    assert [j for _, j in found if j is not None] == list(range(len(b)))
    assert sum(None not in (i, j) and a[i] == b[j] for i, j in found) == longest(0, 0)


def test_an_alignment_goes_on_past_its_window(monkeypatch):
    monkeypatch.setattr(aligning, "_WINDOW", 4)
    assert [j for i, j in aligned("abcdefghij", "abXcdefYghij") if i is None] == [2, 7]
