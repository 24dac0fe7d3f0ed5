"""Telling an export of ours from other files, and parsing it. Nothing is fetched."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph
from pyoxigraph import Quad, RdfFormat

from woodox.encoding import MEGABYTE
from woodox.ontology.terms import WX
from woodox.text import one_line
from woodox.traces.export.stowage import KEY, unstow
from woodox.traces.json_stream import parse
from woodox.traces.unpacking import Unreadable, unpacked

MAX_MEGABYTES = 512
HEAD = 64 * 1024
_JSON_LD = re.compile(rb'\s*\[?\s*\{\s*"@(?:context|graph|id|type)"')
_TURTLE = re.compile(rb"(?i)(?:\s|#[^\n]*\n)*+(?:@?prefix\s|@?base\s|<[a-z]+:|_:)")
_STOWED = re.compile(rb'(?<!\\)"%b"' % re.escape(KEY.encode()))


def may_be_export(head: bytes) -> bool:
    is_rdf = _JSON_LD.match(head) or _TURTLE.match(head)
    return bool(is_rdf and WX.encode() in head) or (
        KEY.encode() in head and bool(_STOWED.search(head))
    )


def statements_in(path: Path) -> list[Quad] | None:
    """None if the file is something else, or is ATIF or OTLP whose graph is absent or outdated."""
    with unpacked(path, lambda read: None) as stream:
        try:
            if not may_be_export(head := stream.read(HEAD)):
                return None
        except (Unreadable, OSError, EOFError, zlib.error):
            return None
        with _reading():
            data = head + stream.read(MAX_MEGABYTES * MEGABYTE)
    if len(data) > MAX_MEGABYTES * MEGABYTE:
        raise Unreadable(f"it is over the limit of {MAX_MEGABYTES} MB for an export")
    if _TURTLE.match(data):
        return _turtle_or_nquads(data)
    if not _JSON_LD.match(data):
        try:
            data = (unstow(parse(data)) or "").encode()
        except ValueError:
            return None
    if not data:
        return None
    with _reading():
        parse(data)  # It holds the file to the limit on nesting.
        return list(pyoxigraph.parse(data, RdfFormat.JSON_LD))


def _turtle_or_nquads(data: bytes) -> list[Quad]:
    """Each can begin like the other, so the fault named is that of the one that got further."""
    faults = []
    for form in (RdfFormat.N_QUADS, RdfFormat.TRIG):
        try:
            return list(pyoxigraph.parse(data, form))
        except SyntaxError as error:
            faults.append(error)
    with _reading():
        raise max(faults, key=lambda fault: fault.lineno or 0)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (SyntaxError, ValueError, OSError, EOFError, MemoryError, zlib.error) as error:
        reason = one_line(str(error), 200).rstrip(".")
        if "LoadDocumentCallback" in reason:
            reason = "it names a remote context, and none is fetched. Put the context in the file"
        raise Unreadable(
            f"this export is skipped: {reason}", getattr(error, "lineno", None)
        ) from None
