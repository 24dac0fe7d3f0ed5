"""What a prompt still says of the steps that are folded."""

import re

from support.digests import action, read, run, started, turn

from woodox.memory.digest.record import HEADING

FAILED = "collected 3 items\nE   KeyError: 'total'\n1 failed in 0.1s\n[exit 1]"


def after(digest, *actions, idle=40):
    """The record by section, once these actions are long past."""
    for each in [*actions, *(run("sleep 1", "zzz " * 100) for _ in range(idle))]:
        digest.add(turn(each))
    goal, record = digest.messages()[1]["content"].split(HEADING)
    assert goal == "The goal.\n\n"
    _, *parts = re.split(r"(?m)^([A-Z][a-z, C]+?)(?: at step \d+)?:", record)
    return dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))


def edit(new, exit_code=0):
    return action("edit_file", "Edited.", exit_code, path="cart.py", old="x = 0", new=new)


def test_episodes_and_lines_cover_every_folded_step():
    digest = started()
    record = after(digest, *(read("cart.py", "x" * 400) for _ in range(300)), idle=200)
    spans = [map(int, span) for span in re.findall(r"(?m)^(\d+)-(\d+) ", record["Episodes"])]
    lines = re.findall(r"(?m)^(\d+) run sleep 1 urn:woodox:toolresult:\w+$", record["Steps"])
    numbers = [n for first, last in spans for n in range(first, last + 1)] + [*map(int, lines)]
    whole = sum(message["role"] == "tool" for message in digest.messages())
    assert numbers == list(range(1, 501 - whole))
    assert "read_file" in record["Episodes"] and "cart.py" in record["Episodes"]


def test_files_in_hand_are_those_really_read_or_edited():
    missing = action("read_file", "There is no b.py.", 1, path="b.py")
    record = after(started(), read("a.py", "1"), read("cart.py", "2"), missing, edit("x = 1"))
    assert (record["Files you read"], record["Files you edited"]) == ("a.py", "cart.py")


def test_a_failure_and_what_was_tried_stay_until_the_same_command_passes():
    digest, again = started(), run("pytest", FAILED, 1)
    tries = run("pytest", FAILED, 1), edit("x = 1"), edit("refused", 1), again
    record = after(digest, *tries, run("pytest -k other", "ok"), idle=300)
    assert record["Still failing"] == f"4 `pytest`: E KeyError: 'total' {again.iri}"
    tried = "2 put `x = 1` in cart.py; then `pytest`: E KeyError: 'total'"
    assert record["Tried, and it still failed"] == tried
    record = after(digest, edit("x = 2"), run("pytest", "3 passed"))
    assert not {"Still failing", "Tried, and it still failed"} & record.keys()


def test_slips_do_not_push_out_a_test_that_keeps_failing():
    slips = [run(f"typo{n}", "not found", 127) for n in range(9)]
    record = after(started(), run("pytest", FAILED, 1), run("pytest", FAILED, 1), *slips)
    assert "`pytest`" in record["Still failing"] and "`typo8`" in record["Still failing"]


def test_a_search_that_finds_nothing_and_an_unknown_outcome_are_no_failures():
    record = after(started(), run("grep -r x .", "[exit 1]", 1), run("make", "Unknown.", None))
    assert "Still failing" not in record


def test_what_check_sent_back_is_kept():
    digest = started()
    digest.tell("Long feedback.", "urn:woodox:verdict:1", "test_total fails")
    digest.tell("A hint.", "urn:woodox:event:1")
    assert after(digest)["Check sent the work back"] == "test_total fails urn:woodox:verdict:1"


def test_names_that_the_agent_used_outlast_a_flood_of_names_that_it_saw():
    used = run("python tools/check.py --fn round_half", "ok")
    flood = run("ls", " ".join(f"other_name_{n}" for n in range(500)))
    names = after(started(), used, flood)["Names that came up"].split()
    assert {"tools/check.py", "round_half", "other_name_1"} <= set(names)
    assert len(names) < 100
