"""Small counts, as agents write them."""

_ENGLISH = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_WORDS = {word: n for n, word in enumerate(_ENGLISH)} | {"both": 2, "两": 2}
_WORDS |= {word: n for n, word in enumerate("零一二三四五六七八九十")}

COUNT = rf"\d{{1,3}}(?:,\d{{3}})+|\d{{1,9}}|{'|'.join(_WORDS)}"


def as_count(text: str) -> int:
    return _WORDS[text.lower()] if text.lower() in _WORDS else int(text.replace(",", ""))
