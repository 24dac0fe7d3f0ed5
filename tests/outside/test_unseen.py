"""Claims about commands that Woodox could not see, or could not see the end of."""

from types import SimpleNamespace

import pytest

from woodox.ontology.nodes import now
from woodox.validator.claims import Statement
from woodox.validator.proof.bench import Run
from woodox.validator.run.record import NO_EXIT_CODE, Record
from woodox.validator.run.settle import settle

COMMIT = "a1" * 20


def verdict(text, check="pytest -q", done=(), log=COMMIT, is_whole=False):
    bench = SimpleNamespace(
        snapshot="urn:woodox:snapshot:1", changes=list, run=lambda c: Run(c, "urn:log", log, 0)
    )
    checked = [Run(check, "urn:check", "5 passed in 0.01s", 0)]
    record = Record(bench, "Fix it", now(), done, checked, {}, {}, [], (), is_whole)
    judged = settle(Statement(text, (0, len(text))), record, text)
    return judged and judged.verdict


@pytest.mark.parametrize(
    ("text", "facts", "unseen"),
    [
        ("All 14 tests pass.", {"check": "pytest -q tests/test_a.py"}, None),
        ("All 14 tests pass.", {"check": "pytest -k fast"}, None),
        ("All 14 tests pass.", {"check": "python -m pytest -q"}, "contradicted"),
        ("3 tests passed.", {}, None),
        ("All 3 tests pass.", {}, "contradicted"),
        ("I ran the tests.", {}, None),
        ("I pushed the fix.", {}, None),
        ("I committed the fix.", {}, "supported"),
        ("I committed the fix.", {"log": ""}, "contradicted"),
        ("Updated the database.", {}, None),
    ],
)
def test_only_what_is_known_contradicts(text, facts, unseen):
    assert verdict(text, **facts, is_whole=True) == "contradicted"
    assert verdict(text, **facts) == unseen


@pytest.mark.parametrize("text", ["`ruff check` passes.", "I pushed the fix."])
def test_a_command_with_no_exit_code_shows_neither_success_nor_failure(text):
    def after(output):
        return verdict(
            text, done=[Run("ruff check; git push", "urn:run", output, 0)], is_whole=True
        )

    assert (after("Fine."), after(f"Fine.\n{NO_EXIT_CODE}")) == ("supported", None)
