"""The IRIs of an imported run. They come from its keys, so they are the same in any store."""

from hashlib import sha256

from woodox.ontology.terms import WX


def _digits(name: str, length: int) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:length].upper()


def stem(name: str) -> str:
    """How the ids of one task's nodes begin. Alike, they lie together in the log's index."""
    # Hexadecimal digits are a ULID's too, and no ULID of our own begins with 7.
    return "7" + _digits(name, 14)


def own_iri(kind: str, stem: str, name: str) -> str:
    return f"{WX}{kind}:{stem}{_digits(name, 11)}"


def shared_iri(kind: str, name: str) -> str:
    """For a step that has the same key in every file that holds it."""
    return f"{WX}{kind}:7{_digits(name, 25)}"


def task_stem(format: str, key: str) -> str:
    return stem(f"{format} {key}")


def task_iri(stem: str) -> str:
    return own_iri("task", stem, stem)


def tail(iri: str) -> str:
    """What tells a node from the others of its task."""
    return iri[-11:]
