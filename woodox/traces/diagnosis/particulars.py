"""The figures, names and ids of a text, by which a statement can be followed through a run."""

import re

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?(?!\w)"
_TOKEN = re.compile(rf"{_NUMBER}|\w{{2,}}")
_DIGITS = re.compile(r"\d{2,}")
# A capital counts only within a sentence.
_PARTICULAR = re.compile(
    rf"(?<![\w.])(?:{_NUMBER}|(?=[A-Za-z_]*\d\d)\w{{4,}}"
    r"|(?:(?<=[a-z,] )|(?<=[a-z] \*\*)|(?<=[a-z] \"))[A-Z][a-z]{2,}\b)"
)
_NO_STATEMENT = re.compile(r"https?://\S+|^[^\w\n]*(?:Step )?\d+[.):](?!\d)", re.MULTILINE)


def tokens_in(text: str) -> set[str]:
    """Also the digits within a word, as in 256GB or 2024-05-11T08."""
    whole = set(_TOKEN.findall(text))
    return {*map(_plain, whole), *_DIGITS.findall(" ".join(whole))}


def particulars_in(text: str) -> dict[str, str]:
    """Each as `tokens_in` has it, and as it was written."""
    found = _PARTICULAR.findall(_NO_STATEMENT.sub("", text))
    return {_plain(written): written for written in found if len(written) > 1}


def is_figure(token: str) -> bool:
    return token.replace(".", "", 1).isdecimal()


def _plain(token: str) -> str:
    token = token.lower().replace(",", "")
    return token.rstrip("0").rstrip(".") if "." in token else token
