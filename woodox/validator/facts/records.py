"""JSON evidence, as lines that an entailment model can read."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from woodox.validator.facts import words

Flag = Literal["yes", "no", "unknown"]

_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|_")
_CLAUSE = re.compile(
    r"[;；]|\b(?:but|however|while|although|though|and (?=(?:its?|they|the|there|is|has|offers)\b)"
    r"|(?=without|(?:and|with) (?:not?|do|does)\b))|,(?= (?:do|does|not?)\b)"
)
_INFLECTION = re.compile(r"(?<=\w\w(\w))(?:\1?ed|es|[se])$")
_OFF = re.compile(r"\b(?:unavailable|false|disabled|off)\b")
_ADMITS_GAP = re.compile(r"\b(?:information|unknown|unclear|(?:un)?specif\w+|null|unset)\b")
_FLAGS: dict[str, Flag] = {"true": "yes", "yes": "yes", "false": "no", "no": "no", "none": "no"}


class Field(NamedTuple):
    keys: tuple[str, ...]
    value: str
    flag: Flag | None

    @property
    def line(self) -> str:
        label = " ".join(self.keys)
        return f"{label}: {self.flag or self.value}" if label else self.value


def fields(text: str) -> list[Field] | None:
    """The leaves of a JSON object or array, or None if the text is neither."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return list(_leaves(json.loads(text, parse_float=str, parse_int=str), ()))
    except (ValueError, RecursionError):
        return None


def _leaves(node: Any, keys: tuple[str, ...]) -> Iterator[Field]:
    if isinstance(node, dict) and node:
        for key, child in node.items():
            yield from _leaves(child, (*keys[-1:], _JOINT.sub(" ", key)))
    elif isinstance(node, list) and node:
        for child in node:
            yield from _leaves(child, () if isinstance(child, dict) else keys)
    elif node is None:
        yield Field(keys, "null", "unknown")
    else:
        value = "none" if node in ([], {}) else str(node)
        yield Field(keys, value, _FLAGS.get(value.lower()))


def misread(claim: str, record: Sequence[Field]) -> list[Field]:
    """The yes-or-no fields that a claim speaks of, but not as the record does."""
    keys = {field.keys[-1].lower() for field in record if field.keys}
    prefixes = Counter(key.partition(" ")[0] for key in keys)
    flags = [field for field in record if field.flag and field.keys]
    found = []
    for clause in _CLAUSE.split(claim) if flags else ():
        if _ADMITS_GAP.search(clause):
            continue
        said: Flag = "no" if words.is_negative(clause) or _OFF.search(clause) else "yes"
        spoken = _forms(clause.lower())
        named = [field for field in flags if _is_named(field, spoken, prefixes)]
        # Records in a list repeat their keys, and the claim may be about any of them.
        right = {field.keys for field in named if field.flag == said}
        found += [field for field in named if field.keys not in right]
    return found


def _forms(text: str) -> set[str]:
    """Each word less its ending, and each two as one: take-out is takeout."""
    tokens = words.tokens(text)
    return {_INFLECTION.sub("", word) for word in (*tokens, *map("".join, pairwise(tokens)))}


def _is_named(field: Field, spoken: set[str], prefixes: Counter[str]) -> bool:
    """A key ends with its head. A first word that other keys share tells nothing."""
    key = words.tokens(field.keys[-1].lower())
    if len(key) > 1 and (prefixes[key[0]] > 1 or not words.terms(key[0])):
        del key[0]
    if not key or _INFLECTION.sub("", "".join(key[-2:])) in spoken:
        return bool(key)
    telling = key if len(key) == 2 else key[-1:]
    return len(key[-1]) > 3 and all(_INFLECTION.sub("", word) in spoken for word in telling)
