import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from support.tasks import woodox

from woodox.memory.ledger import Ledger
from woodox.memory.log import blob_iri
from woodox.memory.store import Store
from woodox.ontology.nodes import Verdict
from woodox.validator.signals import Signals

RULE = 'IF text contains "guaranteed" AND risk gt 0.3 THEN BLOCK'


def rules(folder, *arguments):
    return json.loads(woodox("rules", *arguments, "--json", cwd=folder).stdout)


def test_listing_and_bad_input_leave_no_store(tmp_path):
    assert "unverified-url" in woodox("rules", "list", cwd=tmp_path).stdout
    done = woodox("rules", "add", RULE, "--scope", "everywhere", cwd=tmp_path)
    assert done.returncode == 2 and "session:NAME" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_add_at_once_then_remove_and_roll_back(tmp_path):
    (tmp_path / "rule.txt").write_text(f"\ufeff{RULE}\r\n")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: rules(tmp_path, "add", "@rule.txt", "--id", name), "ab"))
    assert "a" not in [rule["id"] for rule in rules(tmp_path, "remove", "a")["rules"]]
    assert {"a", "b"} <= {rule["id"] for rule in rules(tmp_path, "rollback")["rules"]}
    assert [version["version"] for version in rules(tmp_path, "history")] == [4, 3, 2, 1, 0]


def test_a_rule_is_replayed_on_history_and_not_saved(tmp_path):
    scores = dict.fromkeys(("hri", "fcs", "rcs", "sas", "risk", "cycle"), 0)
    found = [Signals(text=text, risk=0.4).model_dump_json() for text in ("Guaranteed!", "Maybe.")]
    iris = (*map(blob_iri, found), None)
    verdicts = [Verdict(decision="PASS", claim=(), signals=iri, **scores) for iri in iris]
    with closing(Store(tmp_path / ".woodox").open_log(create=True)) as log:
        Ledger(log, "verdicts").add(*verdicts, blobs=found)

    report = rules(tmp_path, "test", RULE)
    assert (report["replayed"], report["skipped"], report["changed"]) == (2, 1, 1)
    assert report["changes"][0]["verdict"] == verdicts[0].iri
    assert "PASS → BLOCK" in woodox("rules", "test", RULE, cwd=tmp_path).stdout
    assert rules(tmp_path, "list")["version"] == 0
