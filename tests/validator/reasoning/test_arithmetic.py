import pytest

from woodox.validator.reasoning.check import check_reasoning


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("So 17 + 25 = 43.", "17 + 25 is 42, not 43."),
        ("10-3=8", "10-3 is 7, not 8."),
        ("A = (2 + 3) × 4 = 5 × 4 = 21", "5 × 4 is 20, not 21."),
        ("2 * (3 + 4) = 2 * 8 = 16", "2 * (3 + 4) is 14, but 2 * 8 is 16."),
        ("3 times 4 is 13.", "is 12,"),
        ("Three times four is eleven.", "is 12,"),
        ("The sum of 3 and 4 is 8.", "is 7,"),
        ("15% of 200 is 35.", "is 30,"),
        ("20% of 50 students is 12 students.", "is 10,"),
        ("$1,200 + $350 = $1,650", "is 1,550,"),
        ("Total: 3 × $19.99 = **$58.97**", "is 59.97,"),
        ("10 ÷ 3 ≈ 4.5", "is 3.33333,"),
        ("2 / 3 = 0.69", "is 0.666667,"),
        ("2^10 = 1000", "is 1,024,"),
        ("2(3 + 4) = 10", "is 14,"),
        ("1.2 million + 300,000 = 1.8 million", "is 1,500,000,"),
        ("She has 3 apples + 4 apples = 8 apples.", "is 7,"),
        ("It takes 5 x 3 = 16 hours.", "is 15,"),
        ("That leaves seven (3 + 5 = 7).", "is 8,"),
        ("12 × 12 = 145 (a gross).", "is 144,"),
        ("- 6 * 7 = 43", "is 42,"),
        ("If you buy 7 packs, that is a total of 7 * 8 = 54 dollars.", "is 56,"),
        (r"\(12 \times 12 = 145\)", "is 144,"),
        ("3乘以4等于13。", "is 12,"),
        ("三加五等于九。", "is 8,"),
        ("一共是（3＋4）×2＝15元。", "is 14,"),
        ("200的15%是35。", "is 30,"),
        ("3个+4个=8个", "is 7,"),
        ("9.11 is greater than 9.9.", "9.11 is less than 9.9."),
        ("So 3 + 4 > 8.", "less than 8"),
        ("5大于7。", "less than 7"),
        ("Sales rose from 50 to 40.", "a fall, not a rise"),
        ("Sales rose from 80 to 100, a 40% increase.", "25%, not 40%"),
        ("销量从100万下降到120万。", "a rise, not a fall"),
    ],
)
def test_wrong_arithmetic_is_contradicted(text, reason):
    result = check_reasoning(text, [])
    (found,) = result.contradictions
    assert reason in found.reason
    assert (found.verdict, found.text) == ("contradicted", text[slice(*found.span)])
    assert result.risk > 0.5
    assert not result.confirmed


@pytest.mark.parametrize(
    "text",
    [
        "17 + 25 = 42.",
        "So 3 times 4 is 12.",
        "Let's calculate A = (1 - -2) * 3 = 3 * 3 = 9.",
        "2 / 3 ≈ 0.67",
        "10 / 3 = 3.33",
        "1/4 = 25%",
        "-2^2 + 2^-1 = -3.5",
        "$1,200 + $350 = $1,550",
        "所以3乘以4等于12。",
    ],
)
def test_right_arithmetic_is_confirmed(text):
    result = check_reasoning(text, [])
    assert [(c.text, c.verdict) for c in result.confirmed] == [(text, "supported")]
    assert (result.contradictions, result.score, result.risk) == ([], 0, 0)


@pytest.mark.parametrize(
    "text",
    [
        "The bridge has 3 + 4 = 7 towers.",
        "2 + 2 = 4 and the tests pass.",
        "2 + 2 = 4 = x + y",
        "```python\nprint(2 + 2 = 5)\n```",
        "Run `2 + 2 = 5` to see it.",
        "    total = 2 + 2 = 5",
        "x = 5 + 3",
        "x + 2 = 5",
        "2x + 3 = 7",
        "3 * x - 2 + 1 = 5",
        "f(3) + 1 = 10",
        "sqrt(16) + 1 = 5",
        "√16 + 1 = 5",
        "3² + 1 = 10",
        "5! / 2 = 60",
        "2 + 3 = 1 + n",
        "4 * 6 = 4!",
        "Half of 10 + 2 = 7",
        "assert 5 == 6",
        "E   assert 2 + 2 == 5",
        'He wrote "2 + 2 = 5" on the board.',
        "> 2 + 2 = 5",
        "2 + 2 = 5 is wrong.",
        "2 + 2 = 5. That is wrong.",
        "Is 2 + 2 = 5?",
        "If 2 + 2 = 5, anything follows.",
        "3 + 3 = 2(x + 1)",
        "“2+2=5”是错误的。",
        "2024-01-05 is 3 days away.",
        "12/25 is 3 days away.",
        "Version 3.10 is greater than 3.9.",
        "Python 3.10 > 3.9",
        "1.2.3 + 1 = 1.2.4",
        "They won 3-1 = 3 points.",
        "Pages 10-15 = 6 pages.",
        "1990-1995 is 5 years.",
        "9:30 + 45 = 10:15",
        "A 2 x 4 is 8 feet long.",
        "Day 1 - 5 x 3 = 15",
        "5 + 3 is 2 more than 6.",
        "2 hours + 30 minutes = 150 minutes",
        "60 + 30 = 1.5 hours",
        "1 mile = 1.6 km",
        "5 kg is more than 700 g.",
        "2小时+30分钟=150分钟",
        "7 / 2 = 3 remainder 1",
        "7 / 2 = 3 1/2",
        "1 1/2 + 1/2 = 2",
        "10 % 3 = 1",
        "9 + 5 = 2 (mod 12)",
        "5 ^ 3 = 6",
        "100 + 10% = 110",
        "20 / 50 × 100 = 40%",
        "2 / 3 = 0.66",
        "1/3 × 100 = 0.33 × 100 = 33",
        "49 × 21 ≈ 1,000",
        "0.1 + 0.2 = 0.30000000000000004",
        "3 + 4 = 7 × 2 = 14",
        "1,5 + 1,5 = 3",
        "1 000 + 2 000 = 3 000",
        "1 / 0 = 5",
        "9^9^9^9 = 1",
        "(" * 500 + "1 + 1" + ")" * 500 + " = 3",
        "9" * 5000 + " + 1 = 3",
        "Sales fell from 2010 to 2015.",
        "It rose from 900 million to 1.2 billion.",
        "Its rank rose from 10 to 3.",
        "Latency rose from 900 ms to 2 s.",
    ],
    ids=lambda text: text[:40],
)
def test_what_is_not_plainly_wrong_or_only_arithmetic_is_left_alone(text):
    result = check_reasoning(text, [])
    assert (result.contradictions, result.confirmed, result.risk) == ([], [], 0)


def test_the_score_is_contradictions_over_steps():
    result = check_reasoning("We add. 1 + 1 = 2. Then 2 + 2 = 5. Done.", [])
    assert (result.steps, result.score) == (4, 0.25)
    assert result.contradictions[0].span == (24, 33)
    assert check_reasoning("1 + 1 = 3, 2 + 2 = 5", []).score == 1
    assert check_reasoning("", []) == (0, [], [], 0)


def test_a_wrapped_sum_keeps_its_span():
    text = "We  have seen that 12 plus\r\n  30 equals 43  today."
    (wrong,) = check_reasoning(text, []).contradictions
    assert text[slice(*wrong.span)] == "12 plus\r\n  30 equals 43"
