"""The figures, names and ids of a text, by which a statement can be followed through a run."""

import re

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?(?!\w)"
_TOKEN = re.compile(rf"{_NUMBER}|\w{{2,}}")
# A capital counts only within a sentence.
_PARTICULAR = re.compile(
    rf"(?<![\w.])(?:{_NUMBER}|(?<![.!?\n#] )(?<!^)[A-Z][a-z]{{2,}}\b|(?=[A-Za-z_]*\d\d)\w{{4,}})",
    re.MULTILINE,
)
_NO_STATEMENT = re.compile(r"https?://\S+|^[^\w\n]*(?:Step )?\d+[.):](?!\d)", re.MULTILINE)


def tokens_in(text: str) -> set[str]:
    return {_plain(token) for token in set(_TOKEN.findall(text))}


def particulars_in(text: str) -> dict[str, str]:
    """Each as `tokens_in` has it, and as it was written."""
    found = _PARTICULAR.findall(_NO_STATEMENT.sub("", text))
    return {_plain(written): written for written in found if len(written) > 1}


def is_figure(token: str) -> bool:
    return token.replace(".", "", 1).isdecimal()


def _plain(token: str) -> str:
    token = token.lower().replace(",", "")
    return token.rstrip("0").rstrip(".") if "." in token else token
