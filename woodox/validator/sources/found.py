"""What a source of evidence gives back."""

from typing import NamedTuple

from woodox.memory.log import blob_iri
from woodox.text import inert, one_line
from woodox.validator.claims import Source


class Found(NamedTuple):
    """`down` says in plain words what could not be searched."""

    sources: list[Source]
    down: list[str]


def quoted_from(origin: str, passage: str) -> Source:
    text = inert(f"{one_line(origin, 2000)}\n{passage}")
    return Source(blob_iri(text), text)
