"""The knowledge base: a folder of documents."""

import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from woodox.text import counted, inert
from woodox.validator.sources.documents import document_text
from woodox.validator.sources.found import Found, quoted_from
from woodox.validator.sources.passages import Index, passages, terms

MAX_FILES = 5000
MAX_FILE_BYTES = 5_000_000
MAX_TOTAL_BYTES = 20_000_000
MAX_CLAIMS = 200
_PASSAGES_PER_CLAIM = 3
_FAULTS_NAMED = 20


class _Skipped(Exception):
    """Why a file was not read."""


def search_folder(claims: Sequence[str], folder: Path, each: int = _PASSAGES_PER_CLAIM) -> Found:
    down: list[str] = []
    held = [(path, part) for path, text in _documents(folder, down) for part in passages(text)]
    if not held and not down:
        down.append(f"The knowledge base {folder} holds no documents.")
    if len(down) > _FAULTS_NAMED:
        rest = counted(len(down) - _FAULTS_NAMED, "more file")
        down[_FAULTS_NAMED - 1 : -1] = [f"The knowledge base skipped {rest}."]
    if len(claims) > MAX_CLAIMS:
        down.append(f"The knowledge base was searched for the first {MAX_CLAIMS} claims only.")
    queries = [terms(claim) for claim in claims[:MAX_CLAIMS]]
    # A document's name often says what its passages leave unsaid.
    index = Index((f"{path.stem} {part}" for path, part in held), set().union(*queries))
    best = [held[n] for query in queries for n in index.closest(query, each)]
    return Found([quoted_from(str(path), part) for path, part in best], list(map(inert, down)))


def _documents(folder: Path, down: list[str]) -> Iterator[tuple[Path, str]]:
    total = 0
    for count, path in enumerate(_files(folder, down)):
        if count >= MAX_FILES or total >= MAX_TOTAL_BYTES:
            down.append(
                f"The knowledge base is over its limit of {counted(MAX_FILES, 'file')} or "
                f"{MAX_TOTAL_BYTES // 10**6} MB: {path} and the files after it were not searched."
            )
            return
        try:
            data = _content(path)
            if (text := document_text(data, path.suffix)) is None:
                raise _Skipped("it is not text")
        except _Skipped as why:
            down.append(f"The knowledge base skipped {path}: {why}.")
        else:
            total += max(len(data), len(text))
            yield path, text


def _files(folder: Path, down: list[str]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        down.append(f"The knowledge base cannot read {error.filename}: {error.strerror}.")

    if os.path.isfile(folder):  # noqa: PTH113 (Path.is_file raises where access is denied)
        yield folder
        return
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _content(path: Path) -> bytes:
    try:
        status = path.stat()
        # Reading a pipe or a device might never end.
        if not stat.S_ISREG(status.st_mode):
            raise _Skipped("it is not a plain file")
        if status.st_size > MAX_FILE_BYTES:
            raise _Skipped(f"it is over {MAX_FILE_BYTES // 10**6} MB")
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES)
    except OSError as error:
        raise _Skipped(error.strerror) from error
