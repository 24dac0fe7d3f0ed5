import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from woodox.memory.excerpt import error_line, excerpt

IRI = "urn:woodox:toolresult:01JF0000000000000000000000"


def test_a_text_is_never_made_longer():
    assert excerpt("short", 5, IRI) == excerpt("short", 0, IRI) == "short"


def test_head_error_lines_tail_and_iri():
    lines = [f"line {number}" for number in range(1, 2001)]
    lines[300:400] = [f"test_error_{'x' * n} PASSED" for n in range(100)]
    lines[500:600] = [f"Error {number}: retrying" for number in range(100)]
    lines[999] = "E   KeyError: 'median'"
    short = excerpt("\n".join(lines) + "\n", 1000, IRI)
    head, first, last, errors, tail = re.fullmatch(
        rf"(?s)(.*)\n\[Lines (\d+) to (\d+) [^\n]*{IRI}[^\n]*\n(.*)\n\]\n(.*)", short
    ).groups()
    assert head.splitlines() == lines[: int(first) - 1]
    assert tail.splitlines() == lines[int(last) :]
    assert errors == "501: Error 0: retrying\n1000: E   KeyError: 'median'"


def test_an_error_deep_in_one_long_line_is_shown():
    assert "fatal: no disk" in excerpt("a" * 9000 + "fatal: no disk" + "z" * 9000, 600, IRI)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(st.tuples(st.sampled_from(["\n", "error ", "x", "失败\n"]), st.integers(1, 900))),
    st.integers(200, 3000),
)
def test_an_excerpt_keeps_to_its_limit(runs, limit):
    text = "".join(piece * count for piece, count in runs)
    short = excerpt(text, limit, IRI)
    assert len(short) <= limit
    assert short == text or IRI in short


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Traceback:\n  raise Error\nKeyError: 'a'\n1 failed\n[exit 1]", "KeyError: 'a'"),
        ("--- FAIL: TestSum\ntest_error PASSED\ndone\n[exit 1]", "--- FAIL: TestSum"),
        ("usage: x\nno such option\n\n[exit 2]", "no such option"),
        ("[exit 1]", "[exit 1]"),
        ("", ""),
    ],
)
def test_the_error_line_is_the_cause_or_else_the_last_word(text, line):
    assert error_line(text) == line
