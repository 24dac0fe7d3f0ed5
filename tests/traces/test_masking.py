"""No field of a trace takes a secret into the log. Every key here is made up."""

import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from woodox.memory.log import Log
from woodox.tools import secrets
from woodox.traces.importing.masking import encode
from woodox.traces.importing.storing import store_trace
from woodox.traces.recorded import trace_of
from woodox.traces.trace import Action, Step, Trace

RANDOM = "q7Zr2Lm9Xc4Vb8Nt1Kp6Wd3Hs5Jf0GyAeUoT"
SECRETS = [
    *(prefix + RANDOM for prefix in ("sk-", "sk_live_", "ghp_", "glpat-", "hf_", "xoxb-", "AIza")),
    *("AKIA" + RANDOM[:16].upper(), f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}", f"Bearer {RANDOM}"),
    *(f'"Authorization": "Basic {RANDOM}"', f"db://app:{RANDOM}@db", f'password = "{RANDOM}"'),
    *(f"secret: {RANDOM}", f"API_KEY={RANDOM}", f"?access_token={RANDOM}"),
    *(f"whsec_{RANDOM}", f"ya29.{RANDOM}", f"SG.{RANDOM[:22]}.{RANDOM}abcdefg"),
    *(f"https://hooks.slack.com/services/T1/B1/{RANDOM}", f"AccountKey={RANDOM}==;"),
    *(f"Authorization: token {RANDOM}", f'curl -H "X-API-Key: {RANDOM}" x'),
    *(f"Cookie: a=b; id={RANDOM}", f"login --password {RANDOM} now", f"run --api-key={RANDOM} x"),
    *(f"curl -s -u bob:{RANDOM} x", f"mysql -uroot -p{RANDOM} db"),
]


def stored(trace):
    log = Log(None)
    return trace_of(log, store_trace(log, trace))


@pytest.mark.parametrize(
    "secret", [*SECRETS, f"-----BEGIN PRIVATE KEY-----\n{RANDOM}", f'mine"{RANDOM}']
)
def test_a_secret_is_masked_in_any_one_field(secret, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", f'mine"{RANDOM}')
    text = f"one\n{secret}\ntwo"
    steps = [
        Step("user", "x" * 2000 + text),
        Step("model", reasoning=text),
        Step("model", extra={"deep": [{text: 1}]}),
        Step("model", actions=[Action("run", {"lines": [text]})]),
        Step("model", actions=[Action("run", {}, text)]),
        Step("model", actions=[Action("run", {}, extra={"raw": text})]),
    ]
    kept = json.dumps(asdict(stored(Trace("test", "key", steps, text, extra={"env": text}))))
    assert RANDOM[:12].lower() not in kept.lower()
    assert kept.count("[masked:imported]") >= 8


@pytest.mark.parametrize(
    "text",
    [
        *("login --password $PASSWORD1", "run --token ./token1.txt", "--max-tokens 10000000"),
        *("curl -u bob:$PASS1234 x", "mysql -p database1", "X-API-Key: <your-key-1>"),
        *("docker run -u 1000:10000000 x", "mkdir -p mysql2024", "Cookie: theme=dark"),
    ],
)
def test_what_only_stands_where_a_secret_might_is_kept(text):
    assert stored(Trace("test", "key", [Step("user", text)])).steps[0].text == text


def test_a_value_is_masked_for_its_name_and_its_neighbours_stay():
    extra = {"api_key": RANDOM, "headers": {"Authorization": f"Basic {RANDOM}"}, "id": RANDOM}
    step = stored(Trace("test", "key", [Step("model", "half \ud800", extra=extra)])).steps[0]
    mask = "[masked:imported]"
    assert step.extra == extra | {"api_key": mask, "headers": {"Authorization": f"Basic {mask}"}}
    assert step.text == "half \ufffd"


_PIECES = st.sampled_from([*"\n\r\t\x0c\x1b\\\"' =:#&?@é٣\u00a0", "\\n", "x", "TOKEN", "passwd"])


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.sampled_from(SECRETS), st.lists(st.tuples(st.integers(0, 70), _PIECES), max_size=4))
def test_the_quick_pass_misses_nothing_that_a_pattern_finds(text, changes):
    for place, piece in changes:
        place = 0 if place > 60 else place
        text = text[:place] + piece + text[place:]
    found = {kind for kind, (_, pattern) in enumerate(secrets._KINDS) if pattern.search(text)}
    for data in (text.encode(), encode({"field": text})):
        assert found <= set(secrets._SIGNS.found_in(data))
