import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from woodox.settings.schema import Settings
from woodox.validator.assess import Case, assess
from woodox.validator.claims import Source
from woodox.validator.facts.spacing import unwrapped
from woodox.validator.rules.defaults import DEFAULT_RULES

EVIDENCE = (
    "The bridge was opened by Mayor Ada Quill on 19 March 1932, and it is 2 km long. "
    "The toll for a car is not refundable. The council spent 4.2 million dollars on it."
)
ANSWER = (
    "The bridge was opened by Mayor Ada Quill on 19 March 1932, and it is 2,000 m long. "
    "The toll for a car is refundable. The council spent 4.2 billion dollars on it. "
    "The sum of 12 and 30 is 43."
)


def verdicts(answer, evidence):
    found = assess(Case(answer, sources=[Source("urn:a", evidence)]), DEFAULT_RULES, Settings())
    return [claim.verdict for claim in found.claims]


def respaced(text):
    for space in ("\t", "\u00a0", "\u202f", "  "):
        yield text.replace(" ", space)
    for width in range(24, 90, 3):
        yield textwrap.fill(text, width)
        yield textwrap.fill(text, width, subsequent_indent="  ").replace("\n", "\r\n")
    for gap in re.finditer(" ", text):
        yield f"{text[: gap.start()]}\n{text[gap.end() :]}"


def test_spacing_changes_no_verdict():
    expected = ["supported", "contradicted", "contradicted", "contradicted"]
    assert verdicts(ANSWER, EVIDENCE) == expected
    assert [each for each in respaced(ANSWER) if verdicts(each, EVIDENCE) != expected] == []
    assert [each for each in respaced(EVIDENCE) if verdicts(ANSWER, each) != expected] == []


def test_nor_does_it_in_chinese():
    whole, wrapped = "这座大桥于1932年正式开通。", "这座大桥于 1932 年正\n式开通。"
    assert verdicts(whole, wrapped) == verdicts(wrapped, whole) == ["supported"]


def test_a_wrapped_quotation_loses_its_marks():
    assert unwrapped("> The bridge is\n> red.").split() == [">", "The", "bridge", "is", "red."]


@pytest.mark.parametrize(
    "text",
    [
        "RETRIES = 60\nTIMEOUT = 30",
        "main.py\nstats.py",
        "Fixed median\nAdded a test.",
        "Opening hours of the shop\nThe shop opens at nine.",
        "Name: Ada of the North\nRole: mayor.",
        "1. Mix the flour\n2. Bake it.",
        "# The bridge\nopened in 1932.",
        "It ends here\n\nand starts again.",
    ],
)
def test_lines_that_stand_alone_stay_apart(text):
    assert unwrapped(text) == text


@given(st.text(alphabet="aA1.,> 桥\n\r\t\u00a0", max_size=60))
def test_no_character_moves(text):
    assert all(new in (old, " ") for old, new in zip(text, unwrapped(text), strict=True))


def test_nor_do_split_accents_or_terminal_colours():
    assert verdicts("The café is open.", "The cafe\u0301 is open.") == ["supported"]
    assert verdicts("The café is \x1b[1mopen\x1b[0m.", "The café is open.") == ["supported"]
