from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from woodox.errors import Stopped
from woodox.memory.digest import Digest, size
from woodox.memory.excerpt import excerpt

PINNED = [{"role": "system", "content": "The rules."}, {"role": "user", "content": "The goal."}]
TEXTS = st.builds(str.__mul__, st.sampled_from(["x", "中", '"\n', "🐂 "]), st.integers(0, 3000))


def turn(number, result, arguments=""):
    call = {"id": str(number), "function": {"name": "run", "arguments": arguments}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": str(number), "content": result},
    ]


def started(budget, pinned=PINNED, overhead=0):
    digest = Digest(budget)
    digest.pin(pinned, overhead)
    return digest


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.integers(80, 4000),
    st.sampled_from([PINNED, []]),
    st.integers(0, 40),
    st.lists(st.tuples(TEXTS, st.just("") | TEXTS, TEXTS), max_size=25),
)
def test_never_over_budget_with_pins_whole_and_calls_paired(budget, pinned, overhead, turns):
    digest = started(budget, pinned, overhead)
    for number, (result, arguments, summary) in enumerate(turns):
        digest.add(turn(number, result, arguments), summary[:60])
        messages = digest.messages()
        assert size(messages) + overhead <= budget
        for pin, message in zip(pinned, messages[: len(pinned)], strict=True):
            assert message["content"].startswith(pin["content"])
        calls = [m["tool_calls"][0]["id"] for m in messages if m["role"] == "assistant"]
        assert calls == [m["tool_call_id"] for m in messages if m["role"] == "tool"]
        assert digest.messages() == messages
        assert not digest.is_new


def test_most_prompts_extend_the_one_before():
    digest, prompts = started(4000), []
    assert digest.is_new
    for number in range(200):
        digest.add(latest := turn(number, "x" * 300), f"Step {number}.")
        prompts.append(digest.messages())
        assert prompts[-1][-2:] == latest
    assert sum(new[: len(old)] == old for old, new in pairwise(prompts)) > 170
    oldest_whole = int(prompts[-1][3]["tool_call_id"])
    assert prompts[-1][1]["content"].endswith(f"Step {oldest_whole - 1}.")
    assert PINNED[1]["content"] == "The goal."


def test_a_result_cut_to_fit_keeps_its_ends_and_its_iri():
    digest, iri = started(600), "urn:woodox:toolresult:1"
    digest.add(turn(1, excerpt("head\n" + "line\n" * 9000 + "tail", 8000, iri)), "Ran.")
    content = digest.messages()[-1]["content"]
    assert content.startswith("head") and "tail" in content and iri in content


def test_pins_that_cannot_fit_stop_the_task():
    with pytest.raises(Stopped, match="--context-tokens"):
        started(10).messages()
