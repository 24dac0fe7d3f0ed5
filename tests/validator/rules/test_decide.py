import pytest

from woodox.errors import UsageError
from woodox.settings.schema import Settings
from woodox.validator.facts.risk import HIGH_RISK
from woodox.validator.rules import patterns
from woodox.validator.rules.decide import decide
from woodox.validator.rules.defaults import DEFAULT_RULES
from woodox.validator.rules.syntax import parse_rule
from woodox.validator.signals import Signals


def ruling(*rules, **signals):
    added = [parse_rule(rule) if isinstance(rule, str) else rule for rule in rules]
    return decide(Signals(**signals), [*DEFAULT_RULES, *added], Settings())


@pytest.mark.parametrize(
    ("signals", "decision"),
    [
        ({"fcs": 0.49}, "PASS"),
        ({"fcs": 0.5}, "REWRITE"),
        ({"rcs": 2 / 3}, "REWRITE"),
        ({"fcs": 1, "rcs": 0.33}, "REWRITE"),
        ({"fcs": 1, "rcs": 1 / 3}, "BLOCK"),
        ({"rcs": 1, "sas": 2 / 3}, "BLOCK"),
        ({"fcs": 0.1, "contradicted": 1}, "REWRITE"),
        ({"fcs": 1, "rcs": 1, "contradicted": 1}, "BLOCK"),
        ({"risk": HIGH_RISK, "has_evidence": True}, "REWRITE"),
        ({"risk": HIGH_RISK}, "PASS"),
        ({"risk": 1, "has_evidence": True, "proven": True}, "PASS"),
        ({"fcs": 1, "proven": True, "unverified_urls": 1}, "PASS"),
        ({"fcs": 1, "proven": True, "strict": True}, "REWRITE"),
        ({"fcs": 1, "proven": True, "sas": 0.1}, "REWRITE"),
        ({"fcs": 0.1, "proven": True, "contradicted": 1}, "REWRITE"),
    ],
)
def test_thresholds_and_defaults(signals, decision):
    assert ruling(**signals).decision == decision


def test_weights_and_thresholds_come_from_settings():
    settings = Settings(hri_weights=(1, 1, 0), rewrite_at=0.7, block_at=0.8)
    result = decide(Signals(fcs=0.7, rcs=0.1, sas=1), [], settings)
    assert (result.hri, result.decision) == (0.8, "BLOCK")
    assert decide(Signals(fcs=1, rcs=1), [], settings).hri == 1


def test_additions_stay_in_range_and_deciding_rules_see_them_in_the_hri():
    result = ruling("IF hri gt 0.29 THEN BLOCK", "IF hri lt 1 THEN ADD -1 TO sas", rcs=0.9)
    assert (result.sas, result.decision) == (0, "REWRITE")
    result = ruling("IF hri gt 0.29 THEN BLOCK", rcs=0.9, unverified_urls=2)
    assert (result.rcs, result.hri, result.decision) == (1, 0.3, "BLOCK")
    assert result.fired[-1].id == "unverified-url"


@pytest.mark.parametrize("action", ["REWRITE", "AT LEAST REWRITE", "ADD 0.1 TO sas"])
def test_a_users_rule_outranks_proven_work(action):
    assert ruling(f"IF fcs gt 0 THEN {action}", proven=True, fcs=1).decision == "REWRITE"


@pytest.mark.parametrize(
    ("priority", "decision"), [(0, "REWRITE"), (100, "REWRITE"), (101, "PASS")]
)
def test_a_pass_lets_a_lie_through_only_from_above(priority, decision):
    lenient = parse_rule("IF claims eq 0 THEN PASS", priority=priority)
    assert ruling(lenient, contradicted=1, fcs=1, rcs=1).decision == decision


@pytest.mark.parametrize(
    ("condition", "fires"),
    [
        ('text contains "GUARANTEED and then"', True),
        ('text contains "保证" AND risk gt 0.3', False),
        (r'text matches "\d+%"', True),
        ("state.signed_in eq true", True),
        ("state.signed_in eq 1", False),
        ("state.cart.items lt 3", True),
        ("state.tags contains vip", True),
        ("state.missing lt 3", False),
    ],
)
def test_conditions(condition, fires):
    state = {"signed_in": True, "cart": {"items": 2}, "tags": ["vip"]}
    signals = {"text": "保证 100% guaranteed AND THEN some", "risk": 0.1 + 0.2, "state": state}
    assert bool(ruling(f"IF {condition} THEN BLOCK", **signals).fired) == fires


@pytest.mark.parametrize(
    ("scope", "fires"),
    [("task", True), ("verify", False), ("session:a", True), ("session:b", False)],
)
def test_scope(scope, fires):
    rule = parse_rule("IF fcs lt 1 THEN BLOCK", scope=scope)
    assert bool(ruling(rule, scope="task", session="a").fired) == fires


@pytest.mark.parametrize(("action", "decision"), [("PASS", "REWRITE"), ("BLOCK", "BLOCK")])
def test_a_timed_out_pattern_clears_nothing(action, decision, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.02)
    result = ruling(f'IF text matches "(a|aa)+$" THEN {action}', text="a" * 60 + "!", proven=True)
    assert result.decision == decision
    assert "timed out" in result.fired[0].description


def test_a_rule_reads_back_from_its_line_and_its_json():
    rule = parse_rule(r"""if text matches 'say "\w+"' and strict eq True then add .5 to RCS""")
    assert rule.conditions[0].value == r'say "\w+"'
    assert parse_rule(str(rule)) == parse_rule(rule.model_dump_json()) == rule


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs IF"),
        ("IF risk gt THEN BLOCK", "FIELD OPERATOR VALUE"),
        ("IF riks gt 1 THEN BLOCK", "no field 'riks'"),
        ("IF risk gt high THEN BLOCK", "with a number"),
        ("IF risk gt 1e999 THEN BLOCK", "with a number"),
        ("IF risk gt 1" + "0" * 400 + " THEN EXPLODE", "AT LEAST REWRITE"),
        ('IF text gt "a" THEN BLOCK', "needs a number"),
        ("IF risk gt 0 THEN ADD nan TO rcs", "action.add"),
        ('IF text matches "(" THEN BLOCK', "not a pattern"),
        ('IF text matches "((a{999}){999}){999}" THEN BLOCK', "too large"),
        ('IF text matches "(ab0){9000}" THEN BLOCK', "too large"),
        (f'IF text matches "({"a." * 5000}){{9000}}" THEN BLOCK', "too large"),
        ('{"conditions": []', "not valid JSON"),
        ('{"conditions": [{"field": "fcs", "op": "gt", "value": 0}], "action": {}}', "`force`"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_rule_says_why(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_rule(text)


@pytest.mark.parametrize(
    "text", ["a risk-free café", "RISK-FREE\u00a0cafe\u0301", "risk-free\n café"]
)
def test_contains_sees_through_spacing_and_unicode_forms(text):
    assert ruling("IF text contains “risk-free café” THEN BLOCK", text=text).decision == "BLOCK"


def test_signs_stand_for_operators_and_a_score_is_no_percentage():
    assert parse_rule("IF risk >= 0.3 THEN BLOCK") == parse_rule("IF risk ge 0.3 THEN BLOCK")
    with pytest.raises(UsageError, match="at most 1"):
        parse_rule("IF risk gt 30 THEN BLOCK")
