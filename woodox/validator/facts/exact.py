"""What can be settled with no model: a claim stated word for word, or with another value."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from woodox.validator.facts import words
from woodox.validator.facts.evidence import Evidence, Passage, Reading
from woodox.validator.facts.values import Value

_PIECE = re.compile(rf"[{words.HAN}]|[^\W{words.HAN}]+|[#<>=+≠≤≥]|!(?==)")
# Beside a claim's words, these may take back what the words say.
_RESERVATION = re.compile(
    r"\b(?:if|unless|whether|when|once|until|or|except|only|that|false\w*|untrue|wrong\w*|myth"
    r"|rumou?r\w*|claim\w*|alleg\w+|den\w+|doubt\w*|sa(?:y|ys|id)|might|may|maybe|perhaps|would"
    r"|could|should|will|expect\w*|hope\w*|ensure|sure|todo|assert|print|echo|few|some|almost)\b"
    r"|[?？]|如果|假如|是否|据说|谣|称|否认|可能|错误",
    re.IGNORECASE,
)
_CLAUSE_START = re.compile(r"[,;:，；：]")
_PRONOUN = re.compile(r"(?:it|he|she|they)\b|[它他她]", re.IGNORECASE)
_SUBJECT = re.compile(r"The [a-z]+ ")
_BOUND = re.compile(
    r"\b(?:over|under|than|least|most|up to|about|around|nearly|almost|before|after|since|by)\b"
    r"|超过|至少|不到|约|近|多|余|前|后",
    re.IGNORECASE,
)


class Clash(NamedTuple):
    claimed: Value
    stated: Value
    passage: Passage


def stating(claim: Reading, closest: Sequence[Passage], evidence: Evidence) -> Passage | None:
    """A passage that says the claim in the same words, with values that are equal."""
    return next((each for each in closest if _says(_resolved(each, claim, evidence), claim)), None)


def _resolved(passage: Passage, claim: Reading, evidence: Evidence) -> Reading:
    """With the claim's subject for its opening "It", if that can stand for nothing else."""
    subject = _SUBJECT.match(claim.text)
    if not subject or not passage.text.startswith("It "):
        return passage
    before = evidence.passages[passage.place - 1]
    if passage.place and before.iri == passage.iri and not before.text.startswith(subject[0]):
        return passage
    return Reading(subject[0] + passage.text.removeprefix("It "))


def _says(passage: Reading, claim: Reading) -> bool:
    wanted = _spelling(claim.frame)
    if wanted not in _spelling(passage.frame):
        return False
    # It must open a clause: "the old bridge opened" does not say "the bridge opened".
    for start in (0, *(mark.end() for mark in _CLAUSE_START.finditer(passage.frame))):
        before, rest = passage.frame[:start], _spelling(passage.frame[start:])
        if not rest.startswith(wanted):
            continue
        around = f"{before} {rest[len(wanted) :]}"
        is_asked = passage.text.endswith(("?", "？"))
        if is_asked or _RESERVATION.search(around) or words.is_negative(around):
            continue
        spans = list(dict.fromkeys(value.span for value in passage.values))[before.count("#") :]
        own = list(dict.fromkeys(value.span for value in claim.values))
        place = dict(zip(own, spans, strict=False))
        if all(
            any(
                value.agrees_with(each)
                for each in passage.values
                if each.span == place.get(value.span)
            )
            for value in claim.values
        ):
            return True
    return False


def _spelling(text: str) -> str:
    return f" {' '.join(_PIECE.findall(text.lower()))} "


def clash(claim: Reading, closest: Sequence[Passage], evidence: Evidence) -> Clash | None:
    """A passage that says the same thing of the same subject, but gives another value."""
    if words.is_negative(claim.text):
        return None
    alike = [passage for passage in closest if _is_about(passage, claim, evidence)]
    # A passage that has most of the words and the claimed value may be the one that was meant.
    terms = set(claim.terms)
    rivals = [*alike, *(each for each in closest if len(each.keys & terms) > len(terms) * 2 / 3)]
    for claimed in claim.values:
        if any(claimed.agrees_with(value) for each in rivals for value in each.values):
            continue
        for passage in alike:
            for stated in passage.values:
                if _replaces(claimed, claim, stated, passage):
                    return Clash(claimed, stated, passage)
    return None


def _is_about(passage: Passage, claim: Reading, evidence: Evidence) -> bool:
    if words.is_negative(passage.text) or passage.text.endswith(("?", "？")):
        return False
    missing = set(claim.terms) - passage.keys
    if not missing or not _PRONOUN.match(passage.text):
        return bool(claim.terms) and not missing
    before = evidence.passages[passage.place - 1]
    if passage.place and before.iri == passage.iri:
        return missing <= before.keys
    # With nothing before it, the pronoun can only stand for the claim's subject.
    return bool(passage.terms) and claim.terms[-len(passage.terms) :] == passage.terms


def _replaces(claimed: Value, claim: Reading, stated: Value, passage: Passage) -> bool:
    if claimed.kind != stated.kind or any(value.agrees_with(stated) for value in claim.values):
        return False
    ours, theirs = _beside(claimed, claim), _beside(stated, passage)
    if _BOUND.search(f"{ours.lead} {theirs.lead} {claimed.text} {stated.text}"):
        return False
    if claimed.kind == "number" and ours.after:
        return ours.after == theirs.after
    return bool(ours.before and ours.before == theirs.before) or (
        bool(ours.after) and ours.after == theirs.after
    )


class _Beside(NamedTuple):
    lead: str
    before: list[str]
    after: list[str]


def _beside(value: Value, reading: Reading) -> _Beside:
    start, end = value.span
    left = Reading(reading.text[max(start - 60, 0) : start])
    right = Reading(_CLAUSE_START.split(reading.text[end : end + 60])[0])
    return _Beside(" ".join(words.tokens(left.text)[-2:]), left.terms[-1:], right.terms[:1])
