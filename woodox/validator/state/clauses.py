"""A sentence as clauses, each of which states something, asks for it or sets about it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from woodox.validator.state.lemmas import NOT, lemma_set, lemmas

Mood = Literal["statement", "request", "plan"]
LONGEST_CLAUSE = 300
MAX_CLAUSES = 2000

_QUOTED_SENTENCE = re.compile(r"[\"“`「][^\"“”`「」\n]{12,400}[\"”`」]")
# These have the form of a condition, and make nothing conditional.
_NO_CONDITION = re.compile(
    r"\blet (?:me|us) know.*|\bif you(?: would|'d)? (?:like|want|wish|need) to\b"
    r"|如果?[你您]?(?:需要?|想要?|要)",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:if|unless|whether|when(?:ever)?|once|in case|should you|otherwise|next time|suppose)\b"
    r"|如果|假如|若|除非|否则|一旦|的话|下次|如[未已尚有您你]|时[，,]",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[?？]\W{0,4}$")
_POLITE = re.compile(r"^(?:could|can|would|will) you (?:please )?|^(?:能否|可以)请?", re.IGNORECASE)
_JOINT = re.compile(
    r"(,? and |, or |并且?|[,;:!](?= )|[，；：！—]| [-–] | (?:but|so|because|since) )"
)
_OPENING = re.compile(
    r"(?:[\s*]|(?:so|but|and|then|next|first|now|also|sorry|however|unfortunately|since|because"
    r"|it (?:looks like|seems|appears)(?: that)?|I (?:can )?see(?: that)?|note that)\b"
    r"|所以|但是?|然后|接下来|首先|因为|由于|抱歉|看起来)*+",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(?:to [^,]{1,60}? )??(?:please|kindly|you(?:'ll| will)?(?: first| still| also)? "
    r"(?:need to|needs? to|have to|must|should|are required to)|make sure (?:to|you)|be sure to"
    r"|remember to|don't forget to)\b(?: be\b)?"
    r"|[你您]?还?(?:请|需要?|必须|应该|麻烦|务必|先)[你您]?(?:务必)?",
    re.IGNORECASE,
)
_REQUIRED = re.compile(r" (?:is )?required\b.*|后?才[能可].*", re.IGNORECASE)
_PLAN = re.compile(
    r"(?:I|we)(?:'ll| will| shall| need to|(?:'m| am|'re| are)(?: now)? (?:going|about) to)\b"
    r"|let(?: me|'s| us)\b|(?:(?:I|we)(?:'m| am|'re| are)(?: now)? )?"
    r"(?=[a-z-]+ing\b(?! (?:is|was)))"
    r"|(?:现在)?(?:我们?(?:现在|马上|这就)?(?:[将会来要]|(?=开始|重新|再))|我们?(?:现在|马上|这就)(?!已)"
    r"|让我们?|即将|正在|马上|(?=开始|重新))(?:[为帮][你您])?",
    re.IGNORECASE,
)
_SUBJECT = re.compile(
    r"(?:you|your|I|we|it|the|this|that|there|they|an?|as|all|no|my|our|\S+ed|paid|not)\b|[^a-z]"
    r"|(?:\S+ ){1,3}(?:is|are|was|were|ha(?:s|ve)(?:n't)?|isn't|complete|done|\w+ed\W*$)\b",
    re.IGNORECASE,
)
_IMPERATIVE = re.compile(
    r"(?:log|sign|back|turn) (?:in|on|up|out|off)|[a-z]+ (?:the|your|an?|to|now|first|again)\b"
    r"|(?:click|tap|enable|complete|try) ",
    re.IGNORECASE,
)
_FORBIDDING = re.compile(
    r"(?:do not|don't|never|no need)\b|不要|不用|不必|无需|请勿", re.IGNORECASE
)
_CHANGE = re.compile(
    r"(?<!right )\b(?:now|successfully|just|(?:has|have|'ve) been"
    r"|(?:I|we)(?:'ve| have)?(?= \w+ed\b))\b"
    r"|现在已|成功|刚刚|已[为帮]|我已|[改换]为",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(r"\b(?:not|no|never)\b|n't|[未没不无勿]", re.IGNORECASE)
_NOT_NOW = re.compile(
    r"\b(?:was|were|had)\b(?! (?:not )?(?:already )?(?:complet|finish|done|paid))"
)
_ASIDE = re.compile(
    r" (?:to|as|with|for|before|from|at|via|using) (?!date\b)|[后以才]", re.IGNORECASE
)
SPEAKERS = lemma_set("you user I")


class Clause(NamedTuple):
    """`words` are lemmas, from the verb on in a request or a plan. `core` omits the asides."""

    text: str
    mood: Mood
    words: tuple[str, ...]
    core: frozenset[str]
    negated: bool
    tells_of_change: bool

    @property
    def may_be_a_title(self) -> bool:
        """A bare imperative also names a job, in a list of those that are done."""
        is_urged = re.search(r"\b(?:please|again|first|now)\b", self.text, re.IGNORECASE)
        return self.mood == "request" and bool(_IMPERATIVE.match(self.text)) and not is_urged

    @property
    def undoes(self) -> bool:
        """Whether it calls for the opposite of its words, as "sign out" does."""
        return self.mood != "statement" and self.negated and not _NEGATIVE.search(self.text)


def clauses(sentence: str) -> Iterator[Clause]:
    """None for a question, or for a sentence that holds only under a condition."""
    own = _NO_CONDITION.sub("", _QUOTED_SENTENCE.sub("…", sentence.replace("’", "'")))
    own, is_polite = _POLITE.subn("please ", own)
    if _CONDITION.search(own) or (_QUESTION.search(own) and not is_polite):
        return
    parts = ["", *_JOINT.split(own)]
    before = None
    for joint, part in zip(parts[::2], parts[1::2], strict=True):
        if part.strip() and len(part) <= LONGEST_CLAUSE:
            continues = joint.strip(", ") in ("and", "or", "并", "并且")
            before = _clause(part, before if continues else None)
            is_past = before.mood == "statement" and _NOT_NOW.search(part)
            yield before._replace(core=frozenset(), words=()) if is_past else before


def _clause(part: str, before: Clause | None) -> Clause:
    text = _OPENING.sub("", part, count=1).rstrip(".。!?？* ")
    mood: Mood
    rest, negated = text, False
    if lead := _REQUEST.match(text):
        mood, rest = "request", text[lead.end() :]
    elif lead := _PLAN.match(text):
        mood, rest = "plan", text[lead.end() :]
    elif required := _REQUIRED.search(text):
        mood, rest = "request", text[: required.start()]
    elif _FORBIDDING.match(text):
        mood, negated = "request", True
    elif before and (not text.isascii() or not _SUBJECT.match(text)):
        mood, negated = before.mood, before.negated and before.mood != "statement"
    else:
        mood = "request" if _IMPERATIVE.match(text) and not _SUBJECT.match(text) else "statement"
    if mood == "plan":
        rest = re.sub(r"^running\b", "run", rest, flags=re.IGNORECASE)
    words = lemmas(rest)
    negated |= words.count(NOT) % 2 == 1
    core = lemma_set(_ASIDE.split(rest, maxsplit=1)[0]) - {NOT}
    is_news = bool(_CHANGE.search(part)) and not _NEGATIVE.search(part)
    return Clause(text, mood, tuple(w for w in words if w != NOT), core, negated, is_news)
