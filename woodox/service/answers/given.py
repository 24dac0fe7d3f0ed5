"""What a conversation gives as true."""

import re
from collections.abc import Iterable

from woodox.validator.facts.assertion import is_guarded
from woodox.validator.facts.split import sentences

_QUESTION = re.compile(r"(?:[?？]|[吗呢]。?)[\"'”’)\]*_]*$")
_ASKING = re.compile(
    r"(?i)(?:is|are|was|were|did|does|do (?:i|you|we)|can|could|whether)\b|.*(?:是否|是不是)"
)
_SPEAKER = re.compile(r"\bI am\b|\bI was\b|\bI['’]m\b|\bI\b|\b[Mm](?:y|e|ine|yself)\b|我(?!们)")
_HEARER = {
    "i am": "you are",
    "i'm": "you are",
    "i’m": "you are",
    "i was": "you were",
    "i": "you",
    "my": "your",
    "me": "you",
    "mine": "yours",
    "myself": "yourself",
    "我": "你",
}


def given_by(turns: Iterable[tuple[str, str]]) -> list[str]:
    """From roles and their words. What the model said earlier proves nothing."""
    texts = []
    for role, words in turns:
        if role == "user":
            texts += [stated := _stated(words), _as_heard(stated)]
        elif role != "assistant":
            texts.append(words)
    return texts


def _stated(words: str) -> str:
    """A question or a guess gives nothing, and an answer is free to correct it."""
    kept, position = [], 0
    for text, (start, end) in sentences(words):
        if _QUESTION.search(text) or _ASKING.match(text) or is_guarded(text):
            kept.append(words[position:start])
            position = end
    return "".join([*kept, words[position:]]).strip()


def _as_heard(words: str) -> str:
    """The user says "my", and the answer "your"."""
    about_speaker = [each.text for each in sentences(words) if _SPEAKER.search(each.text)]
    return _SPEAKER.sub(lambda word: _HEARER[word[0].lower()], "\n".join(about_speaker))
