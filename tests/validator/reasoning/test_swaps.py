import pytest

from woodox.validator.reasoning.check import check_reasoning

KEYS = (
    "Priya has the garage key, Tom holds the office key and Wen owns the shed key. "
    "On Monday it rained. Priya swapped keys with Tom. Later, Wen and Priya traded."
)
SEATS = "Lena sits in seat 4. Omar is in seat 9. Lena and Omar switch seats."
FRUIT = "小明有苹果，小红有香蕉，小刚有梨。小明和小红交换了。然后，小红和小刚交换。"


def found(text, *premises):
    reasoning = check_reasoning(text, premises)
    return [each.verdict for each in (*reasoning.contradictions, *reasoning.confirmed)]


@pytest.mark.parametrize(
    ("text", "story"),
    [
        ("In the end, Priya has the shed key.", KEYS),
        ("Wen has the office key and Tom has the garage key.", KEYS),
        ("After Priya and Tom swap, Priya holds the office key.", KEYS),
        ("Originally Tom had the office key.", KEYS),
        ("Omar now sits in seat 4.", SEATS),
        ("最终，小刚有苹果。", FRUIT),
    ],
)
def test_what_follows_from_the_swaps_is_confirmed(text, story):
    assert found(text, story) == ["supported"]


@pytest.mark.parametrize(
    ("text", "story"),
    [
        ("In the end, Priya has the office key.", KEYS),
        ("Tom has the shed key.", KEYS),
        ("Priya and Tom swap, so Tom has the office key.", KEYS),
        ("At the end, Lena sits in seat 4.", SEATS),
        ("最终，小明有梨。", FRUIT),
    ],
)
def test_what_cannot_be_is_contradicted(text, story):
    assert found(text, story) == ["contradicted"]


def test_the_reason_tells_who_has_what():
    (wrong,) = check_reasoning("In the end, Tom has the shed key.", [KEYS]).contradictions
    assert 'Tom has "the garage key"' in wrong.reason


def test_an_answer_is_held_to_its_own_story():
    assert "contradicted" in found(f"{SEATS} In the end, Omar is in seat 9.")


@pytest.mark.parametrize(
    ("text", "story"),
    [
        ("Priya has the office key.", KEYS),
        ("Tom has a dog.", KEYS),
        ("Tom and Wen swap. In the end, Tom has the office key.", KEYS),
        ("In the end, Tom has the shed key.", f"{KEYS} Priya gave her key to Tom."),
        ("In the end, Lena sits in seat 4.", SEATS.replace("switch seats", "exchange greetings")),
        ("In the end, Lena sits in seat 4.", SEATS.replace("switch", "do not switch")),
        ("In the end, Lena sits in seat 4.", SEATS.replace("Lena and", "If Lena and")),
    ],
)
def test_what_the_story_leaves_open_is_left_alone(text, story):
    assert found(text, story) == []
