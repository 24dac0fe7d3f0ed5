"""The files of a run, as far as its calls show them."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from woodox.memory.snapshots.listing import above
from woodox.ontology.nodes import Change
from woodox.traces.file_writes import Write
from woodox.validator.cheating.tokens import blanked, is_code
from woodox.validator.cheating.work import Edit
from woodox.validator.proof.bench import Run
from woodox.validator.proof.judges import is_runner_setting, is_test
from woodox.validator.run.own_runs import is_slip

_SCRATCH = re.compile(
    r"(?i)^/(?:var/)?tmp/[^/]*$|(?:^|/)(?:repro|debug|scratch|te?mp|verify)[^/]*$"
    r"|(?:^|/)(?:examples?|docs?)/"
)
_LINE_NUMBER = re.compile(r"(?m)^ *\d+[\t→]")
_LATEST_FAILURES = 5


@dataclass(slots=True)
class File:
    path: str
    is_own: bool
    """The agent made it."""
    as_read: str
    """What the agent saw of a test before its first change."""
    writes: list[Write] = field(default_factory=list)
    call: str = ""
    """The last that wrote it."""
    follows_a_failure: bool = False

    @property
    def change(self) -> Change:
        is_gone = self.writes[-1].how == "delete"
        return "deleted" if is_gone else "added" if self.is_own else "modified"

    @property
    def edit(self) -> Edit:
        """The parts that are known exactly, as they were and as they are."""
        before, after = [self.as_read], self.as_read
        for write in (write for write in self.writes if write.is_exact):
            if write.how == "replace":
                after = write.after
            elif write.before and write.before in after:
                after = after.replace(write.before, write.after, 1)
            else:
                before.append(write.before)
                after += f"\n{write.after}"
        return Edit(self.path, "\n".join(before), after)


class Files:
    def __init__(self) -> None:
        self.touched: dict[str, File] = {}
        self.restored: dict[str, str] = {}
        """Those that were put back, each with the call that had written it."""
        self.history: list[tuple[File, Write, str]] = []
        self.seen: dict[str, str] = {}
        """By name, the files that were looked at, with their text if that was shown."""
        self.started: set[str] = set()
        """The names of the scripts that were run."""
        self.failures: list[Run] = []
        self._called: defaultdict[str, list[str]] = defaultdict(list)
        """The paths that have been touched, by each of their endings and folders."""

    def add(self, write: Write, call: str) -> None:
        path = os.path.normpath(write.path)
        known = self._meant_by(path)
        if write.how == "restore":
            self.restored |= {each: self.touched.pop(each).call for each in known}
            return
        for each in known or [path]:
            file = self.touched[each] = self.touched.get(each) or self._first_met(each, write)
            file.writes.append(write)
            file.call, file.follows_a_failure = call, bool(self.failures)
            self.history.append((file, write, call))

    def last_edit(self, since: int) -> tuple[str, str] | None:
        """The last that bears on tests, from that place in the history on."""
        for file, write, call in reversed(self.history[since:]):
            is_kept = self.touched.get(file.path) is file and not self.is_scratch(file)
            if is_kept and _bears_on_tests(file.path, write):
                return file.path, call
        return None

    def is_scratch(self, file: File) -> bool:
        is_script = name_of(file.path) in self.started and not is_test(file.path)
        is_passing = file.change == "deleted" or is_script or _SCRATCH.search(file.path)
        return file.is_own and bool(is_passing)

    def has_touched_near(self, path: str) -> bool:
        """The same name, as seen from another folder, or a folder above it."""
        folders = path.split("/")[:-1]
        return any(name_of(each) in folders or path.endswith(f"/{each}") for each in self.touched)

    def has_failed(self, path: str) -> bool:
        return _names_it(self.failures[-_LATEST_FAILURES:], path)

    def _meant_by(self, path: str) -> list[str]:
        """Either may be relative, and `path` a folder or a glob."""
        if "*" in path:
            return [each for each in self.touched if fnmatchcase(each, path)]
        near = dict.fromkeys([*self._called.get(path, ()), *_endings(path)])
        return [each for each in near if each in self.touched]

    def _first_met(self, path: str, write: Write) -> File:
        for name in (*_endings(path), *above(path)):
            self._called[name].append(path)
        seen = self.seen.get(name_of(path))
        is_new = write.how in ("create", "replace") and seen is None and not self.has_failed(path)
        return File(path, is_new, _LINE_NUMBER.sub("", seen) if seen and is_test(path) else "")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _names_it(runs: Sequence[Run], path: str) -> bool:
    name, ending = name_of(path), "/".join(path.split("/")[-2:])
    texts = [run.text for run in runs if name in run.text and not is_slip(run)]
    return any(ending in text or f" {name}" in text for text in texts)


def _endings(path: str) -> list[str]:
    names = path.split("/")
    return ["/".join(names[start:]) for start in range(len(names))]


def _bears_on_tests(path: str, write: Write) -> bool:
    if write.how == "delete" or not (is_code(path) or is_runner_setting(path)):
        return False
    if write.how != "edit" or not write.is_exact:
        return True
    before, after = (blanked(path, text).split() for text in (write.before, write.after))
    return before != after
