"""The names in a claim, and whether a text holds them, in full or shortened."""

import re

from woodox.validator.facts.words import terms

_NAME = re.compile(
    r"`(?P<code>[^`\s]{1,80})`"
    r"|(?<![\w./-])(?P<path>[\w/-]{2,80}\.[a-z]{1,4}\b|[A-Za-z]{1,40}_\w+)"
    r"|(?<=[a-z0-9,] )(?P<proper>[A-Z][A-Za-z]+)"
)
_LONGEST_ACRONYM = 5
_BETWEEN = r"[a-z]*+[ .-]{1,2}(?:(?:of|and|for|the) ){0,2}"
_CALENDAR = re.compile(r"(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,3}days?")


def names(text: str) -> list[str]:
    """Proper names, file names and identifiers."""
    found = (match["code"] or match["path"] or match["proper"] for match in _NAME.finditer(text))
    return list(dict.fromkeys(name for name in found if terms(name)))


def is_written_otherwise(name: str, claim: str, source: str) -> bool:
    """US for United States and the reverse, Tuesday for Tue, or Wi-Fi for WiFi."""
    forms = []
    if name.isupper() and len(name) <= _LONGEST_ACRONYM:
        forms.append(_BETWEEN.join(name))
    if day := _CALENDAR.fullmatch(name):
        forms.append(rf"{day[1]}(?:s|rs?)?\b")
    for phrase in re.findall(r"[A-Z][A-Za-z]++(?:[ -][A-Z][A-Za-z]++)*+", claim):
        parts = re.split("[ -]", phrase.removeprefix("The "))
        if name in parts and len(parts) > 1:
            forms += [f"(?i:{''.join(parts)})", r"\.?".join(part[0] for part in parts) + r"\b"]
    # In an address, a region goes by two of its letters.
    if re.search(rf"[A-Z][a-z]+, {name}\b", claim):
        forms.append(rf"{name[0]}[{name[1:].upper()}]\b")
    return any(re.search(rf"\b{form}", source) for form in forms)
