"""Counts, as agents write them."""

from woodox.validator.facts.numerals import IN_WORDS, amount_of

COUNT = rf"\d{{1,3}}(?:,\d{{3}})+|\d{{1,9}}|both|{IN_WORDS}"


def as_count(text: str) -> int:
    return 2 if text.lower() == "both" else int(amount_of(text))
