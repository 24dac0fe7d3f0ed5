"""Which of the files that no snapshot holds were written by something other than a check."""

from collections.abc import Callable

from woodox.memory.snapshots.listing import Unlisted
from woodox.memory.snapshots.notes import Note
from woodox.ontology.nodes import Change


class Marks:
    def __init__(self, note: Note, list_files: Callable[[], dict[str, Unlisted]]) -> None:
        self._note = note
        self._list_files = list_files
        self._baseline: dict[str, Unlisted] | None = None
        self._marks: dict[str, Change] = {}
        self._is_older: Callable[[Unlisted], bool] | None = None

    def start_afresh(self) -> None:
        self._is_older = None
        self._save(None, {})

    def pick_up(self, is_older: Callable[[Unlisted], bool]) -> None:
        """If the note is lost, every file is marked unless it `is_older` than the task."""
        if (saved := self._note.read()) is None:
            self._is_older = is_older
            return
        baseline, self._marks = saved
        if baseline is not None:
            self._baseline = {path: Unlisted(*file) for path, file in baseline.items()}

    def files(self, by_check: Callable[[Unlisted], bool] = lambda _: False) -> dict[str, Unlisted]:
        now = self._list_files()
        before = self._baseline
        if self._is_older:
            before = {path: file for path, file in now.items() if self._is_older(file)}
        if before is None:
            return now
        written = {path: file for path, file in now.items() if before.get(path) != file}
        excused = {path: file for path, file in written.items() if by_check(file)}
        fresh: dict[str, Change] = {
            # Without the note, a package's file is likelier altered than new.
            path: "modified"
            if path in before or (self._is_older and file.is_dependency)
            else "added"
            for path, file in written.items()
            if path not in excused
        }
        if self._is_older or excused or fresh.keys() - self._marks.keys():
            self._save(before | excused, fresh | self._marks)
        self._is_older = None
        marked = self._marks.keys() & now.keys()
        return now | {path: now[path]._replace(change=self._marks[path]) for path in marked}

    def excuse_all(self) -> None:
        """What has been written since `files` is a check's doing."""
        if self._is_older:
            self.files()
        if (now := self._list_files()) != self._baseline:
            self._save(now, self._marks)

    def _save(self, baseline: dict[str, Unlisted] | None, marks: dict[str, Change]) -> None:
        self._note.write((baseline, marks))
        self._baseline, self._marks = baseline, marks
