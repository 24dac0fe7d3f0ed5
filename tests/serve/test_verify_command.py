import json
from unittest.mock import Mock

import pytest
from support.tasks import lay_out, woodox

from woodox import UsageError, verify
from woodox.runtime.batch import verify_lines

TRUE, FALSE = "The bridge opened in 1937.", "The bridge opened in 1932."
ROWS = [{"id": "a", "text": TRUE, "evidence": [TRUE]}, {"id": 2, "text": FALSE, "evidence": [TRUE]}]
CLEAN = "".join(json.dumps(row) + "\n" for row in ROWS)


def batch(folder, content, *flags):
    lay_out(folder, {"rows.jsonl": content})
    return woodox("verify", "batch", "rows.jsonl", *flags, cwd=folder)


def test_the_python_form(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    verdict = verify(f"Hello! {FALSE}", evidence=["It opened in 1937."])
    (claim,) = verdict.claims
    assert (verdict.decision, verdict.fcs, verdict.hri) == ("REWRITE", 1, 0.4)
    assert (claim.verdict, claim.span, len(claim.evidence)) == ("contradicted", [7, 33], 1)
    assert verify(TRUE, evidence=TRUE).decision == "PASS"
    assert verify(TRUE).claims[0].verdict == "unverifiable"
    assert verify(TRUE, block_at=0.4).decision == "BLOCK"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": None},
        {"text": "x" * 300_000},
        {"evidence": [1]},
        {"rewrite_at": 0.9},
        {"hri_weights": "1,2"},
    ],
    ids=["no text", "huge", "evidence", "thresholds", "weights"],
)
def test_bad_arguments(arguments):
    with pytest.raises(UsageError):
        verify(**{"text": TRUE, **arguments})


def test_text_takes_several_files_and_its_exit_status_follows_the_decision(tmp_path):
    lay_out(tmp_path, {"a.txt": "Rivers run.", "b.txt": TRUE.encode("utf-16")})
    good = woodox("verify", "text", TRUE, "--evidence", "a.txt", "b.txt", "--json", cwd=tmp_path)
    bad = woodox("verify", "text", FALSE, "--evidence", "b.txt", cwd=tmp_path)
    missing = woodox("verify", "text", TRUE, "--evidence", "c.txt", cwd=tmp_path)
    assert (good.returncode, bad.returncode, missing.returncode) == (0, 1, 2)
    assert json.loads(good.stdout)["decision"] == "PASS"
    assert f"contradicted: {FALSE}" in bad.stdout


def test_a_stored_verdict_leads_to_its_evidence(tmp_path):
    store = "--store", tmp_path / "store"
    (claim,) = verify(FALSE, TRUE, store=store[1]).claims
    assert json.loads(woodox("show", claim.evidence[0], *store).stdout)["text"] == TRUE
    assert "contradicted" in woodox("query", "SELECT ?v { [] wx:verdict ?v }", *store).stdout


def test_a_source_that_is_down_makes_a_claim_unverifiable_and_says_so(tmp_path):
    lay_out(tmp_path, {"scan.txt": b"\0\1\2"})
    verdict = verify(TRUE, knowledge_base=tmp_path)
    assert (verdict.claims[0].verdict, verdict.decision) == ("unverifiable", "REWRITE")
    assert "scan.txt" in verdict.notes[0]


def test_batch_keeps_ids_and_order_however_the_file_was_saved(tmp_path):
    clean = batch(tmp_path, CLEAN)
    rows = [json.loads(line) for line in clean.stdout.splitlines()]
    assert [(row["id"], row["decision"] == "PASS") for row in rows] == [("a", True), (2, False)]
    assert clean.returncode == 1
    one_string = CLEAN.replace(f'["{TRUE}"]', f'"{TRUE}"')
    untidy = "\ufeff\r\n" + one_string.replace("\n", "\r\n\r\n").replace('"text"', '"Text"')
    assert batch(tmp_path, untidy).stdout == clean.stdout
    assert batch(tmp_path, CLEAN.encode("utf-16")).stdout == clean.stdout
    assert json.loads(batch(tmp_path, CLEAN, "--json").stdout) == rows


def test_a_broken_row_gives_an_error_with_its_line_and_the_rest_go_on(tmp_path):
    broken = ['{"id": "x", "te', "[1]", '{"id": "y"}', '{"text": "a", "state": 3}', "\0"]
    done = batch(tmp_path, "\n".join(["", *broken, CLEAN]))
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 2
    assert [row.get("line") for row in rows] == [2, 3, 4, 5, 6, None, None]
    assert (rows[2]["id"], rows[-2]["decision"]) == ("y", "PASS")


def test_an_id_beyond_the_range_of_a_float_is_written_back_as_json():
    (row,) = verify_lines(['{"id": 1e999}'], Mock(verify=Mock(side_effect=UsageError("No text."))))
    assert row["id"] == "1e999"
