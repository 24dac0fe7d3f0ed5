"""What the weights see of a goal: its words, its shape, and the signs and verbs that it holds."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from woodox.agents.triage import knowledge
from woodox.agents.triage.kinds import kind_of
from woodox.agents.triage.openings import opening_kind
from woodox.agents.triage.signs import signs_in
from woodox.agents.triage.words import Words, found, longest_list, sentences

_CHARACTERS_READ = 600
_STEM = 5
# A longer list is data.
_MOST_PARTS = 20
_LETTERS_A_WORD = 5.5
# Together, a goal's words weigh the same however many they are, and as much as 36 other features.
_ALL_WORDS = 3.0
_OTHER = 0.5


class Feature(NamedTuple):
    value: float
    reason: str = ""
    """How to name it to the user, if it makes sense alone."""


def features_of(words: Words) -> dict[str, Feature]:
    text = words.request[:_CHARACTERS_READ]
    tokens = [token[:_STEM] for token in re.findall(r"[a-z']+|\S", re.sub(r"\d+", "0", text))]
    grams = [*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))]
    features = dict.fromkeys(grams, Feature(_ALL_WORDS / len(set(grams)) ** 0.5))

    def count(name: str, number: float, steps: tuple[int, ...], reason: str = "") -> None:
        features.update({f"{name}>={n}": Feature(_OTHER, reason) for n in steps if number >= n})

    for family, signs in signs_in(text).items():
        for nth, sign in enumerate(list(dict.fromkeys(signs))[:4], 1):
            count(family, nth, (nth,), f"'{sign}'")
    clauses = re.split(r"[,，。；;:：\n]|[.?!] | and ", text)
    for kind, verbs in Counter(opening_kind(each) for each in clauses if each.strip()).items():
        count(f"clauses:{kind}", verbs, (1, 2, 3))
    length = len(words.prose.encode(errors="replace")) / _LETTERS_A_WORD
    count("length", length, (4, 6, 8, 11, 15, 20, 28, 40), "its length")
    if (listed := longest_list(text)) <= _MOST_PARTS:
        count("list", listed, (2, 3, 4, 5), f"a list of {listed}")
        count("commas", len(re.findall("[,，、;；]", text)), (1, 2, 3, 4))
    count("sentences", len(sentences(text)), (2, 3))
    count("pasted", words.is_pasted, (1,), "pasted text")
    count("asks", bool(found(r"[?？]", text)), (1,))
    count("workspace", bool(knowledge.workspace_cue(text, ())), (1,))
    count("general", bool(knowledge.general_knowledge(text)), (1,))
    count("code", knowledge.names_code(text), (1,))
    count(f"kind:{kind_of(words)}", 1, (1,))
    count(f"opening:{opening_kind(text)}", 1, (1,))
    return features
