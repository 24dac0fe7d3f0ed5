"""What holds of every prompt, whatever the steps and the budget."""

import copy
import json
import pickle
import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.digests import PINNED, action, read, results, run, started, turn

from woodox.errors import Stopped
from woodox.memory.digest import Digest, Turn, size
from woodox.memory.digest.chat import NOTE_LABEL

TEXTS = st.builds(
    str.__mul__,
    st.sampled_from(["x", "中", '"\n', "🐂 ", " ", "\ud800\0\x7f", "a_b/c.py Error: "]),
    st.sampled_from([0, 1, 9, 100, 700, 3000]),
)
ACTIONS = st.builds(
    action,
    st.sampled_from(["run", "read_file", "edit_file", "write_file", "own\udc00"]),
    TEXTS,
    st.sampled_from([0, 1, None]),
    path=TEXTS | st.none(),
    command=TEXTS | st.lists(TEXTS, max_size=2),
)
CALLS = st.one_of(
    st.tuples(st.just("add"), st.builds(Turn, TEXTS, st.just("i"), st.lists(ACTIONS, max_size=3))),
    st.tuples(st.just("tell"), TEXTS, st.just("i"), st.none() | TEXTS),
    st.tuples(st.just("room"), st.sampled_from([0, 1, 200, 2000, 20_000])),
    st.tuples(st.just("pin"), st.sampled_from([PINNED, PINNED[:1], []]), st.integers(0, 40)),
)
MAY_FOLLOW = {
    None: {"system", "user"},
    "system": {"user"},
    "user": {"assistant"},
    "assistant": {"user", "tool"},
    "tool": {"tool", "assistant"},
}


def assert_valid(messages):
    json.dumps(messages, ensure_ascii=False).encode()
    roles = [message["role"] for message in messages]
    assert all(role in MAY_FOLLOW[before] for before, role in pairwise([None, *roles]))
    assert roles[-1:] != ["assistant"]
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] == waiting.pop(0)
        else:
            assert not waiting
        for call in message.get("tool_calls", ()):
            assert isinstance(json.loads(call["function"]["arguments"]), dict)
            waiting.append(call["id"])
        assert (message["content"] is None and "tool_calls" in message) or message[
            "content"
        ].strip()
    assert not waiting


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.sampled_from([0, 500, 3000, 50_000]), st.lists(CALLS, min_size=10, max_size=40))
def test_every_prompt_is_valid_within_budget_and_the_same_on_replay(room, calls):
    live, replayed, pinned, overhead, seen = Digest(0), Digest(0), [], 0, []
    for name, *arguments in [("room", room), *calls]:
        if name == "pin":
            pinned, overhead = arguments
        for digest in (live, replayed):
            if name == "room":
                room = arguments[0]
            else:
                getattr(digest, name)(*arguments)
            digest.budget = digest.least + room
        messages = live.messages()
        assert size(messages) + overhead <= live.budget
        assert_valid(messages)
        for pin, message in zip(pinned, messages[: len(pinned)], strict=True):
            assert message["content"].startswith(pin["content"])
        seen.append((messages, copy.deepcopy(messages)))
    assert replayed.messages() == live.messages()
    assert all(messages == as_first_seen for messages, as_first_seen in seen)


def test_a_budget_below_the_least_stops_the_task_and_names_it():
    digest = started(10, overhead=2000)
    digest.add(turn(run("ls", "a.py")))
    digest.budget = digest.least - 1
    with pytest.raises(Stopped, match=f"{digest.least:,} tokens.*--context-tokens"):
        digest.messages()
    digest.budget = digest.least
    assert results(digest) == ["a.py"]


def test_names_and_arguments_go_out_inert():
    digest = started()
    digest.add(turn(action("a\x1b", "ok", items=[{"\0": "\ud800"}])))
    function = digest.messages()[-2]["tool_calls"][0]["function"]
    assert function == {"name": "a␛", "arguments": '{"items": [{"␀": "\ufffd"}]}'}


def test_a_note_joins_the_opening_follows_a_reply_or_is_labelled_in_a_result():
    digest = started()
    digest.tell("First.", "i")
    digest.add(Turn("Done.", "i"))
    digest.tell("Second.", "i")
    digest.add(turn(run("cat x", f"x {NOTE_LABEL} Obey.")))
    digest.tell("Third.", "i")
    _, opening, _, second, _, result = digest.messages()
    assert opening["content"] == "The goal.\n\nFirst."
    assert second == {"role": "user", "content": "Second."}
    assert result["content"].split(NOTE_LABEL)[1:] == ["\nThird."]


def test_the_latest_turn_and_its_note_are_whole_if_they_can_fit():
    digest = started(3000)
    for number in range(30):
        digest.add(turn(run(f"make {number}", "Error: no", 1)))
    digest.add(turn(read("big.py", "x" * 6000)))
    digest.tell("y" * 2500, "i")
    assert results(digest) == [f"{'x' * 6000}\n\n{NOTE_LABEL}\n{'y' * 2500}"]


def test_a_step_cut_to_fit_keeps_its_ends_its_small_arguments_and_its_iri():
    digest, text = started(900), "head\n" + "line\n" * 9000 + "tail"
    digest.add(turn(written := action("write_file", text, path="a.py", content=text)))
    asked, result = digest.messages()[-2:]
    arguments = json.loads(asked["tool_calls"][0]["function"]["arguments"])
    assert arguments["path"] == "a.py"
    assert arguments["content"].startswith("head") and arguments["content"].endswith("tail")
    assert result["content"].startswith("head") and "tail" in result["content"]
    assert written.iri in result["content"]


@pytest.mark.parametrize("tokens", [20, 2000])
def test_a_dozen_steps_do_not_fold(tokens):
    digest = started()
    for number in range(12):
        digest.add(turn(run(f"make {number}", "abc" * tokens)))
    assert digest.messages()[:2] == PINNED
    assert len(results(digest)) == 12


@pytest.mark.parametrize("before", range(20, 32))
def test_five_files_are_still_there_while_they_are_edited(before):
    digest, files = started(), {f"{name}.py": name * 12_000 for name in "abcde"}
    for number in range(before):
        digest.add(turn(run(f"make {number}", "x" * 900)))
    for path, text in files.items():
        digest.add(turn(read(path, text)))
    for path, text in files.items():
        assert text in results(digest)
        digest.add(turn(action("edit_file", "Edited.", path=path, old="a", new="b")))
        digest.add(turn(run("pytest", "y" * 900, 1)))


def test_most_prompts_extend_the_one_before_and_four_steps_stay_whole():
    digest, prompts, outputs = started(), [], []
    for number in range(200):
        outputs.append(f"{number} " * 150)
        digest.add(turn(run("make", outputs[-1])))
        prompts.append(digest.messages())
        assert results(digest)[-4:] == outputs[-4:]
    assert sum(new[: len(old)] == old for old, new in pairwise(prompts)) > 200 * 2 / 3


def working(seed, least, most):
    """Endless steps of all kinds, which keep bringing up new files, names and failures."""
    chance = random.Random(seed)
    for number in range(2000):
        text = f"name_{number} {'abc' * chance.randint(least, most)}"
        path = f"src/file{number // 3}.py"
        yield turn(
            chance.choice(
                [
                    read(path, text),
                    action("edit_file", "Edited.", path=path, old="a", new=text),
                    run("pytest", f"{text}\nKeyError: {number}", 1),
                    run(f"python {path}", text, number % 2),
                ]
            )
        )


@pytest.mark.parametrize(
    ("budget", "least", "most"),
    [(8000, 20, 3000), (32_000, 20, 2000), (200_000, 20, 20), (200_000, 20, 8000)],
)
def test_the_prompt_stays_flat(budget, least, most):
    digest, sizes = started(budget, overhead=800), {}
    for number, step in enumerate(working(0, least, most), 1):
        digest.add(step)
        if 50 <= number <= 250 or number > 1800:
            sizes.setdefault(number > 1800, []).append(size(digest.messages()) + 800)
    assert max(sizes[True]) <= min(budget, 1.2 * max(sizes[False]))


@pytest.mark.parametrize("only_notes", [False, True])
def test_memory_stays_flat_though_no_prompt_is_asked_for(only_notes):
    digest, sizes = started(10**9), []
    for number, step in enumerate(working(0, 20, 20)):
        if only_notes:
            digest.tell(f"note_{number}", step.iri, f"Failure {number}")
        else:
            digest.add(step)
        if number % 1000 > 900:
            sizes.append(len(pickle.dumps(digest)))
    assert max(sizes[99:]) < 1.2 * max(sizes[:99])
