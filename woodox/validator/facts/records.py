"""JSON evidence, as lines that an entailment model can read."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from woodox.validator.facts import words

Flag = Literal["yes", "no", "unknown"]

_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|_")
_CLAUSE = re.compile(
    r"[;；]|\b(?:but|however|while|although|though|and (?=(?:its?|they|the|there|is|has|offers)\b)"
    r"|(?=(?:and|with) (?:not?|do|does)\b))|,(?= (?:do|does|not?)\b)"
)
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


def misread(claim: str, flags: Sequence[Field]) -> list[Field]:
    """The yes-or-no fields that a claim speaks of, but not as the record does."""
    found = []
    for clause in _CLAUSE.split(claim) if flags else ():
        if _ADMITS_GAP.search(clause):
            continue
        said: Flag = "no" if words.is_negative(clause) or _OFF.search(clause) else "yes"
        terms = {*words.terms(clause), *words.terms(clause.lower().replace("-", ""))}
        named = [field for field in flags if _is_named(field, terms)]
        # Records in a list repeat their keys, and the claim may be about any of them.
        right = {field.keys for field in named if field.flag == said}
        found += [field for field in named if field.keys not in right]
    return found


def _is_named(field: Field, terms: set[str]) -> bool:
    """A key ends with its head: `hasValetParking` is about parking, and `TakeOut` about takeout."""
    key = field.keys[-1].lower().split() or [""]
    heads = words.terms(" ".join(key))[-1:] + words.terms("".join(key[-2:]))[:1] * (
        len(key[-1]) < 4
    )
    return not terms.isdisjoint(heads)
