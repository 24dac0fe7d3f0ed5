from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from woodox.validator.reasoning.check import check_reasoning
from woodox.validator.reasoning.lineup import At, Before, can_line_up

HEIGHTS = "Ann is taller than Bo. Bo is taller than Cy. Who is the tallest?"
RACE = "There were three runners: Ann, Bo and Cy. Ann finished before Bo. Cy finished last."


@pytest.mark.parametrize(
    ("text", "premise", "reason"),
    [
        ("The cache is enabled. The cache is not enabled.", "", "cache is enabled"),
        ("The tests pass. However, the tests don't pass.", "", "tests pass"),
        ("服务器支持加密。服务器不支持加密。", "", "支持加密"),
        ("The shop opens on Sunday.", "The shop does not open on Sunday.", "premise"),
        ("The budget is $500. It covers tools. The budget is $700.", "", "$500"),
        ("The bridge opened in 1932.", "The bridge opened in 1937.", "1937"),
        ("总价是300元。总价是500元。", "", "300"),
        ("The queue is safe. It is not safe.", "", "queue is safe"),
        ("The file exists, but the file does not exist.", "", "file exists"),
        ("There are three colours: red, green, blue and black.", "", "3 items, and lists 4"),
        ("Here are 3 steps:\n1. Mix\n   - well\n2. Bake\n\nEnjoy.", "", "lists 2"),
        ("I changed 3 files:\n- `a.py`\n- `b.py`", "", "lists 2"),
        ("有三种颜色：红、绿、蓝和黑。", "", "lists 4"),
        ("Cy is taller than Ann.", HEIGHTS, "Bo is taller than Cy"),
        ("So Ann is shorter than Cy.", HEIGHTS, "Ann is taller than Bo"),
        ("Bo is the tallest.", HEIGHTS, "Ann is taller than Bo"),
        ("From tallest to shortest: Ann, Cy, Bo.", HEIGHTS, "Bo is taller than Cy"),
        ("Ann must be second.", RACE, "Cy finished last"),
        ("Tea is cheaper than milk. Tea is more expensive than milk.", "", "cheaper"),
        ("所以小王最高。", "小李比小王高。小王比小张高。", "小李比小王高"),
        ("从高到低依次是小王、小李、小张。", "小李比小王高。", "小李比小王高"),
    ],
)
def test_contradictions(text, premise, reason):
    (found,) = check_reasoning(text, [premise]).contradictions
    assert reason in found.reason
    assert text[slice(*found.span)] == found.text


@pytest.mark.parametrize(
    ("text", "premise"),
    [
        ("The tests do not pass. I fixed the parser. The tests pass.", ""),
        ("The tests pass.", "The tests do not pass. Fix them."),
        ("Sydney is not the capital.", "Sydney is the capital. Is that so?"),
        ("Some tests pass. Some tests do not pass.", ""),
        ("The tent is red. It is light. The bag is blue. It is not light.", ""),
        ("Hotel A is near. The price is $90. Hotel B is far. The price is $70.", ""),
        ("## Basic\nThe price is $5.\n## Pro\nThe price is $9.", ""),
        ("Tom has 5 apples. He eats two. Tom has 3 apples.", ""),
        ("The mass is 3.14 kg. The mass is 3.1 kg.", ""),
        ("The price is $7.", "The price is $5. The price is $7."),
        ("There are three colours: red, green and blue.", ""),
        ("There are two dishes: fish and chips, and soup.", ""),
        ("There are five colours: red, green, etc.", ""),
        ("I changed 3 files:\n- Added a flag\n- Wrote its test", ""),
        ("Here are 3 steps:\n1. Mix\n2. Bake\n\nWait an hour.\n\n3. Eat", ""),
        ("Here are 5 bugs:\n- 3 in the parser\n- 2 in the printer", ""),
        ("Ann is the tallest. From shortest to tallest: Cy, Bo, Ann.", HEIGHTS),
        ("Cy is older than Ann.", HEIGHTS),
        ("If Bo is the tallest, Ann is shorter than Bo.", HEIGHTS),
        ("Bo is not the tallest.", HEIGHTS),
        ("Ann is the tallest.", "Who?\n(A) Bo is the tallest.\n(B) Ann is shorter than Bo."),
        ("Ann finished first, so Bo must be second.", RACE),
        ("Ann arrived before Bo. Bo finished before Ann.", ""),
        ("For short lists, Foo is faster than Bar. For long ones, Bar is faster than Foo.", ""),
        ("小李最高。", "小李比小王高。小王比小张高。"),
    ],
)
def test_no_false_alarm(text, premise):
    assert check_reasoning(text, [premise]).contradictions == []


NAMES = st.sampled_from("abcd")
PLACES = st.sampled_from([1, 2, 3, 4, -1, -2, -3, -4])


@given(st.lists(st.builds(Before, NAMES, NAMES) | st.builds(At, NAMES, PLACES), max_size=5))
def test_the_solver_agrees_with_trying_every_order(constraints):
    def holds(each, line):
        if isinstance(each, Before):
            return line.index(each.first) < line.index(each.second)
        return line[each.place - (each.place > 0)] == each.name

    possible = any(all(holds(c, line) for c in constraints) for line in permutations("abcd"))
    assert can_line_up(constraints, 4) == possible
