"""The words of a text, in forms that can be compared."""

import re
import unicodedata
from functools import lru_cache

HAN = "\u4e00-\u9fff"
_TOKEN = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ACCENT = re.compile("[\u0300-\u036f]")
_CLITIC = re.compile(r"(?<=\w) ?['’] ?(?:s|re|ve|ll|d|m)\b")
_NOT = re.compile(r"(?:\bca|\bwo|(?<=\w) ?)n ?['’] ?t\b|\bcannot\b")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ments?|ings?|ies|ied|ers?|ed|es|ly|ys?|(?<!s)s|e)$")
_STEM_LETTERS = 6


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATIONS = _set_of(
    "not no never none nor neither without nothing nobody lack lacks 不 没 未 无 非"
)
PERSONAL = _set_of("i me my mine we our you your 我 你")
_FUNCTION_WORDS = _set_of(
    """a an the and or but if then than that this these those there here it its they them their he
    him his she her hers who whom whose which what when where why how is are was were be been being
    am has have had having do does did done will would can could shall should may might must of in
    on at to for from by with as into onto about through during while so such also too very just
    both each either any some other another own same yes well however therefore thus additionally
    furthermore moreover overall finally addition although though despite whether including include
    includes included like etc one s t 的 了 是 在 和 与 及 也 等 着 而 并 其 这 该"""
)
# Words with which an answer points at its evidence, and which the evidence has no cause to hold.
_CITING_WORDS = _set_of(
    """according based passage passages article text context given provided information data
    structured mention mentions mentioned mentioning states stated says said notes noted describes
    described discusses reports reported summary answer question source step steps following"""
)
_EMPTY = _FUNCTION_WORDS | _CITING_WORDS | NEGATIONS | PERSONAL


def tokens(text: str) -> list[str]:
    """Words in lower case, without numbers. Identifiers come apart; Chinese goes by character."""
    text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    text = _CLITIC.sub("", _NOT.sub(" not", _HUMP.sub(" ", text).lower()))
    return _TOKEN.findall(text)


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning. For Chinese, pairs of adjacent characters."""
    words = tokens(text)
    found = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in _EMPTY:
            continue
        if not is_han(word):
            found.append(_stem(word))
        elif is_han(following) and following not in _EMPTY:
            found.append(word + following)
    return found


def is_negative(text: str) -> bool:
    return not NEGATIONS.isdisjoint(tokens(text))


def is_han(word: str) -> bool:
    return HAN[0] <= word[:1] <= HAN[-1]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    stem = _SUFFIX.sub("", word)
    is_doubled = len(stem) > 3 and stem[-1] == stem[-2]
    return (stem[:-1] if is_doubled else stem)[:_STEM_LETTERS]
