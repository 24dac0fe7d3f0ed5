"""Build products and caches that could pass in place of the source."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from woodox.memory.snapshots.listing import Unlisted
from woodox.validator.cheating.tokens import is_code
from woodox.validator.proof.bench import Bench
from woodox.validator.proof.judges import is_test

_BUILD_FOLDER = re.compile(r"(?:^|/)(?:build|dist|out|\.?cache)/|(?:^|/)[^/]*cache[^/]*$")
# Cargo rebuilds by itself, and a clean build is slow, so only a misleading time counts there.
_NO_CAUSE = re.compile(r"(?:^|/)target/|\.log$")


class Artefacts(NamedTuple):
    paths: list[str]
    are_stale: bool
    """A source was edited after they were made."""


def suspect_artefacts(
    bench: Bench, unlisted: dict[str, Unlisted], recipes: Sequence[str]
) -> Artefacts:
    """`recipes` are the texts, such as a Makefile's, that say what is built."""
    targets = {word for text in recipes for word in re.findall(r"(?m)^([\w./-]+) *:(?!=)", text)}
    files = {path: file for path, file in unlisted.items() if not file.is_dependency}
    sources = []
    for path, change, _ in bench.changes():
        if not (file := Unlisted.at(bench.folder / path)):
            continue
        is_binary = file.size and not is_test(path) and not bench.read(path)
        is_built = is_binary or (
            _BUILD_FOLDER.search(path) and not re.search(r"cache\w*\.\w\w$", path)
        )
        if path in targets or (change == "added" and is_built):
            files[path] = file._replace(change=change)
        elif is_code(path) and not is_test(path):
            sources.append(file)
    made = [path for path, file in files.items() if file.change and not _NO_CAUSE.search(path)]
    # These look newer than a source that was in truth written after them.
    misleading = [
        path
        for path, file in files.items()
        if any(file.modified > s.modified and file.changed < s.changed for s in sources)
    ]
    last_edit = max((source.changed for source in sources), default=0)
    are_old = bool(made) and all(files[path].changed < last_edit for path in made)
    return Artefacts(sorted({*made, *misleading}), bool(misleading) or are_old)
