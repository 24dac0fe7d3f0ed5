import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from woodox.validator.facts.urls import urls
from woodox.validator.facts.values import values
from woodox.validator.run.numbers import COUNT, as_count


def agree(claimed, stated):
    assert values(claimed)
    return all(any(map(value.agrees_with, values(stated))) for value in values(claimed))


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("1,000", "one thousand"),
        ("一千", "1000"),
        ("two hundred and five thousand", "205000"),
        ("twenty-one", "二十一"),
        ("一万五", "15,000"),
        ("3.5亿", "350 million"),
        ("2 km", "2000 m"),
        ("两公里", "2,000 metres"),
        ("两千米", "2 km"),
        ("90 minutes", "1.5 hours"),
        ("百分之五", "5 percent"),
        ("$2.4 million", "2,378,944 dollars"),
        ("$5m", "$5 million"),
        ("about 40", "42"),
        ("over 50", "53"),
        ("March 19, 1932", "1932-03-19"),
        ("19th of March 1932", "1932年3月19日"),
        ("一九三二年", "1932"),
        ("the 1930s", "1932"),
        ("9 PM", "21:00"),
        ("v1.2.3", "1.2.3"),
        ("30 seconds", "timeout = 30"),
    ],
)
def test_equal_values_agree(claimed, stated):
    assert agree(claimed, stated)


@pytest.mark.parametrize(
    ("claimed", "stated"),
    [
        ("1932", "1937"),
        ("about 1932", "1937"),
        ("2 km", "2 m"),
        ("2 km", "2 kg"),
        ("$5", "€5"),
        ("-5", "5"),
        ("40", "42"),
        ("over 50", "49"),
        ("March 19", "April 19"),
        ("9 AM", "21:00"),
        ("1.2.3", "1.2.4"),
    ],
)
def test_other_values_do_not(claimed, stated):
    assert not agree(claimed, stated)


@pytest.mark.parametrize("text", ["utf8 and sha256", "https://a.org/2020/1", "统一", "Passage 2"])
def test_digits_that_are_no_values(text):
    assert values(text) == []


def test_urls_are_compared_by_where_they_lead():
    assert urls("(https://www.Example.org/A/#top), http://example.org/A.") == {"example.org/A"}


@given(
    st.lists(st.sampled_from([*"019.,:-$% 一十千万点多月日年米kKſİ٣", "one", "May", "pm", "ſix"]))
)
def test_any_text_can_be_read(pieces):
    text = "".join(pieces)
    assert all(text[slice(*value.span)] == value.text for value in values(text))


@pytest.mark.parametrize(
    ("written", "count"), [("Both", 2), ("1,200", 1200), ("twenty-one", 21), ("二十三", 23)]
)
def test_a_runs_counts_are_read_like_any_number(written, count):
    assert re.fullmatch(COUNT, written, re.IGNORECASE)
    assert as_count(written) == count
