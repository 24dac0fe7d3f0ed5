"""Numbers as they are written in digits, in English words and in Chinese."""

import re
from fractions import Fraction

_ONES = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_SMALL = (
    {word: number for number, word in enumerate(_ONES.split("|"))}
    | {word: number * 10 for number, word in enumerate(_TENS.split("|"), 2)}
    | {digit: number for number, digit in enumerate("零一二三四五六七八九")}
    | {"〇": 0, "两": 2, "a": 1}
)
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "k": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "bn": 10**9,
    "trillion": 10**12,
    "十": 10,
    "百": 100,
    "千": 10**3,
    "万": 10**4,
    "亿": 10**8,
}
_WORD = rf"(?:{_TENS}|{_ONES})\b"
_SCALE = r"(?:dozen|hundred|thousand|million|billion|trillion|bn)\b"
IN_WORDS = (
    rf"\b(?:{_WORD}|a(?= {_SCALE}))"
    rf"(?:[ -]{_SCALE}(?:(?: and)? {_WORD})?|(?<=ty)[ -]{_WORD}){{0,8}}"
    r"|[零〇一二两三四五六七八九十](?:[零〇一二两三四五六七八九十百万亿]|千(?!克)){0,20}"
    r"(?:点[零一二三四五六七八九]{1,8}[万亿]?)?"
)
# 千米 and 千克 are units, unless the 千 closes a number in characters, as in 两千米.
NUMERAL = (
    r"(?:\d{1,3}(?:,\d{3}){1,8}(?!\d)|\d{1,30})(?:\.\d{1,30})?"
    rf"(?:[ -]?{_SCALE}|k\b|多?(?:[百万亿]|千(?![米克瓦])){{1,2}})?|{IN_WORDS}"
)
_PIECE = re.compile(r"[\d.]+|[a-z]+|点[零一二三四五六七八九]+|[^\s多-]")
_DIGIT_BY_DIGIT = re.compile("[零〇一二三四五六七八九]{3,}")


def amount_of(numeral: str) -> Fraction:
    """The value of a number in digits, words or both, such as `NUMERAL` matches."""
    if _DIGIT_BY_DIGIT.fullmatch(numeral):
        return Fraction(_as_digits(numeral))
    parts: list[Fraction] = []
    pending = Fraction()
    for piece in _PIECE.findall(numeral.casefold().replace(",", "")):
        if scale := _SCALES.get(piece):
            # A scale multiplies all that is smaller before it: "two hundred five thousand".
            while parts and parts[-1] < scale:
                pending += parts.pop()
            parts.append((pending or Fraction(1)) * scale)
            pending = Fraction()
        elif piece[0] == "点":
            pending += Fraction(f"0.{_as_digits(piece[1:])}")
        else:
            pending += Fraction(piece) if piece[-1].isdigit() else _SMALL.get(piece, 0)
    if len(numeral) > 2 and numeral[-2] in "百千万" and numeral[-1] in _SMALL:
        pending *= _SCALES[numeral[-2]] // 10  # 一万五 is 15,000.
    return sum(parts) + pending


def _as_digits(characters: str) -> str:
    return "".join(str(_SMALL[each]) for each in characters)
