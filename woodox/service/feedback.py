"""Thumbs up or down, on a task, a guarded answer or a verdict."""

import os
import re
from dataclasses import dataclass

from woodox.errors import NotFound, TooLarge, UsageError
from woodox.memory.blackboard import resolve
from woodox.memory.ledger import Ledger
from woodox.memory.log import Log
from woodox.ontology.nodes import Feedback, Rating
from woodox.ontology.terms import WX, type_of
from woodox.text import inert, one_line
from woodox.tools.secrets import Secrets

_MOST_CHARACTERS = 20_000
# "thumbs_up" is "up", and an emoji may carry a variation selector or a skin tone.
_TRIMMINGS = re.compile("^thumbs?[-_ ]?|[\ufe0f\U0001f3fb-\U0001f3ff]")
_SPELLINGS: dict[Rating, set[str]] = {
    "up": {"up", "1", "+1", "true", "yes", "good", "like", "positive", "👍"},
    "down": {"down", "0", "-1", "false", "no", "bad", "dislike", "negative", "👎"},
}


@dataclass(frozen=True)
class Given:
    feedback: str
    about: str
    rating: Rating
    text: str
    by: str | None


def read_rating(given: object) -> Rating:
    word = _TRIMMINGS.sub("", str(given).lower().strip())
    for rating, spellings in _SPELLINGS.items():
        if word in spellings:
            return rating
    raise UsageError(f"The rating cannot be '{inert(one_line(str(given), 40))}'. Give up or down.")


def iri_of(kind: str, name: str) -> str:
    """An answer's or a verdict's IRI, from that or from its id."""
    return f"{WX}{kind}:{name.removeprefix(f'{WX}{kind}:').upper()}"


def give_feedback(
    log: Log, about: str, rating: object, text: str = "", by: str | None = None
) -> Given:
    """`about` names a task as every command does, or is an answer's or a verdict's IRI."""
    if len(text) > _MOST_CHARACTERS:
        raise TooLarge(f"The text is over the limit of {_MOST_CHARACTERS:,} characters. Cut it.")
    node = Feedback(rating=read_rating(rating), text=Secrets(os.environ).mask(text.strip()), by=by)
    # One transaction, so that a task cannot be removed in between.
    with log.database.transaction():
        subject = log.node(iri := resolve(log, about)) or {}
        if (kind := type_of(subject)) not in ("wx:Task", "wx:Answer", "wx:Verdict"):
            raise NotFound(f"There is no task, answer or verdict {one_line(iri)}.")
        task = iri if kind == "wx:Task" else subject.get("task")
        sources = [each for each in (iri, subject.get("judgedBy")) if each not in (None, task)]
        node = node.changed(was_derived_from=sources)
        if task:  # There it is exported and removed with its task.
            log.append(task, [node.document(task)])
        else:
            Ledger(log, "feedback").add(node)
    return Given(node.iri, iri, node.rating, node.text, by)
