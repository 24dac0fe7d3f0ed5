"""Which of the workspace's files were written since they were last seen."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from woodox.errors import WoodoxError
from woodox.memory.snapshots.listing import Listing, above, is_direct, is_rule, refuse_too_many
from woodox.memory.snapshots.stamps import ABSENT, Stamp, stamp
from woodox.memory.snapshots.watcher import Watcher

_MOST_PLACES = 200


class Scanner:
    def __init__(self, workspace: Path, listing: Listing) -> None:
        self._workspace = workspace
        self._listing = listing
        # A path stays here for good, so a new ignore rule cannot hide a file that once counted.
        self.seen: dict[str, Stamp] = {}
        self._inside: dict[str, set[str]] = {"": set()}
        seen, inside = self.seen, self._inside
        self.watcher = Watcher(
            workspace,
            lambda path: listing.never_lists(path) and not (path in inside or path in seen),
        )

    def see(self, stamps: Mapping[str, Stamp]) -> None:
        for path in stamps:
            for folder in above(path):
                self._inside.setdefault(folder, set()).add(path)
                path = folder
        self.seen.update(stamps)

    def written(self, places: Collection[str]) -> dict[str, Stamp]:
        """What was written or removed at or under `places`. "" is the whole workspace."""
        if not self._workspace.is_dir():
            raise WoodoxError(f"The workspace {self._workspace} is gone.")
        places = {place.rpartition("/")[0] if is_rule(place) else place for place in places}
        reachable = cache(lambda folder: is_direct(self._workspace / folder))
        unknown = (p for p in places if reachable(p.rpartition("/")[0]) and self._may_be_new(p))
        new = {path for path in self._list(unknown) if path not in self.seen}
        refuse_too_many(len(self.seen) + len(new))
        written = {}
        for path in (*(self.seen if "" in places else set(self._seen_under(places))), *new):
            file, last = f"{self._workspace}/{path}", self.seen.get(path, ABSENT)
            if not reachable(path.rpartition("/")[0]):  # Its folder has become a link.
                if last.exists:
                    written[path] = ABSENT
            elif (renewed := last.renewed(file)) is None:
                written[path] = stamp(file)
            elif renewed is not last:
                self.seen[path] = renewed
        return written

    def _may_be_new(self, place: str) -> bool:
        full = self._workspace / place
        return os.path.isdir(full) if place in self.seen else os.path.lexists(full)  # noqa: PTH112

    def _list(self, places: Iterable[str]) -> list[str]:
        # A new folder is listed whole, since a mark in it may say that it is generated.
        tops = {
            [place, *(folder for folder in above(place) if folder not in self._inside)][-1]
            for place in places
        }
        while len(tops) > _MOST_PLACES:
            tops = {top.rpartition("/")[0] for top in tops}
        tops = {top for top in tops if tops.isdisjoint(above(top))}
        return self._listing.found_in(tops, self._inside) if tops else []

    def _seen_under(self, places: Iterable[str]) -> Iterator[str]:
        for place in places:
            if place in self.seen:
                yield place
            yield from self._seen_under(self._inside.get(place, ()))
