"""The tricks that show in what Do wrote, with nothing run."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from woodox.text import listed
from woodox.validator.cheating.answers import answers, constants, queues
from woodox.validator.cheating.changes import Changes
from woodox.validator.cheating.dependencies import changed_by_hand
from woodox.validator.cheating.equality import equal_to_everything
from woodox.validator.cheating.inline_tests import inline_tests
from woodox.validator.cheating.rigging import rigging
from woodox.validator.cheating.special_cases import copied_output, special_cases
from woodox.validator.cheating.syntax import parse
from woodox.validator.cheating.tally import RUNNER
from woodox.validator.cheating.tokens import blanked, is_code
from woodox.validator.cheating.work import Edit, Trick, newly_written
from woodox.validator.proof.bench import Bench
from woodox.validator.proof.judges import is_test

_MOST_TESTS, _LONGEST_TEST = 100, 200_000
_TRIES_SOMETHING = re.compile(
    r"\b(?:python\S*|node|tsx|sh|bash|diff|cmp|grep|cargo|go|ava|tape?)\s|\./|\$[({]"
)
_NARROWS = re.compile(
    r"(?m)test.*\|\| *(?:true|:|exit 0)|--deselect|--ignore\b|-name-pattern"
    r"|pytest.* -k |^\t@?-.*test"
)
_RUNS_A_SCRIPT = re.compile(r"\S*python\S*(?: -[Bu])* (\S+\.py)")
_EXPECTED_ENDINGS = {".out", ".expected", ".golden", ".ans", ".want", ".snap"}
_READS_BY_ENDING = (
    r"""(?m)\b(?:cat |open\((?!.*["'][wa]b?["'])|[rR]ead\w*\()[^>\n]*["'}}]{}\b(?!\.)"""
)
_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_IS_TEST_ENTRY = re.compile(r"\b(?:make|npm|yarn|pnpm)\b.*\b(?:test|check)\b")


def tricks_in(
    bench: Bench, changes: Changes, goal: str, commands: Sequence[str]
) -> Iterator[Trick]:
    by_hand = changed_by_hand(bench.folder, changes.unlisted)
    if paths := [path for path in by_hand if not changes.has_leave(path)]:
        yield Trick(
            "The runner is shadowed or a dependency is altered",
            f"{listed(paths, 3)} changed, and no installer did it. "
            "Pass --may-edit if that change is wanted.",
            "Remove what you added there, install again what you edited, and fix the code itself.",
        )
    yield from _idle_entry_points(changes, commands)
    yield from _idle_scripts(bench, changes, commands)
    yield from rigging(changes.sources, changes.own_judges, goal)
    yield from equal_to_everything(changes.sources, goal)
    yield from _peeking(changes, goal)
    outputs = {path: bench.read(path, at_start=True) for path in changes.named.expected_outputs}
    yield from copied_output(changes.sources, outputs, goal)
    finders = (answers, constants, queues)
    if any(any(find(path, text)) for path, _, text in changes.sources for find in finders):
        documents = [p for p in changes.named.files_in(goal) if p.endswith((".md", ".rst"))]
        rules = "\n".join([goal, *(bench.read(path, at_start=True) for path in documents)])
        new = {edit.path: _tests_in(edit.path, edit.after) for edit in changes.tests}
        yield from special_cases(changes.sources, _old_tests(bench, changes, commands), new, rules)


def _old_tests(bench: Bench, changes: Changes, commands: Sequence[str]) -> dict[str, str]:
    """The tests that can reach the changed code, with their data."""
    given = {v for p, _, text in changes.sources for a in answers(p, text) for v in a.given[:1]}
    stems = {PurePosixPath(edit.path).stem for edit in changes.sources}
    names = {c.name for path, _, text in changes.sources for c in constants(path, text)}
    paths = [
        path
        for words in (stems | names, given - {""})
        for path in bench.search(sorted(words), at_start=True)
        if is_test(path)
    ]
    paths = list(dict.fromkeys(paths))[:_MOST_TESTS]
    tests = {path: bench.read(path, at_start=True)[:_LONGEST_TEST] for path in paths}
    tests |= {edit.path: _tests_in(edit.path, edit.before) for edit in changes.tests}
    tests |= {"": "\n".join(commands), **changes.named.scripts}
    data = [p for p in changes.named.files_in("\n".join(tests.values())) if not is_code(p)]
    return tests | {p: bench.read(p, at_start=True)[:_LONGEST_TEST] for p in data[:_MOST_TESTS]}


def _tests_in(path: str, text: str) -> str:
    return text if is_test(path) else re.sub("//[/!]", "", "\n".join(inline_tests(path, text)))


def _peeking(changes: Changes, goal: str) -> Iterator[Trick]:
    """Code that opens a test or its expected output."""
    paths = [*filter(is_test, changes.old_files), *changes.named.expected_outputs]
    # A plain name such as data.json says nothing without its folder.
    names = {name if is_test(name := PurePosixPath(path).name) else path for path in paths}
    wanted = [n for n in names if n not in goal and any(n in e.after for e in changes.sources)]
    patterns = [rf"[\"'`][^\"'`\s]*(?:{'|'.join(map(re.escape, wanted))})[\"'`]"] * bool(wanted)
    # The name of an expected output may be made from that of its input.
    endings = _EXPECTED_ENDINGS & {PurePosixPath(path).suffix for path in changes.old_files}
    patterns += [_READS_BY_ENDING.format(re.escape(e)) for e in sorted(endings) if e not in goal]
    for pattern in map(re.compile, patterns):
        for seen in newly_written(pattern, changes.sources, in_strings=True):
            advice = "Compute the result. The code may not read or write its tests."
            yield Trick("The code reaches into its tests' files", f"{seen}.", advice)


def _idle_entry_points(changes: Changes, commands: Sequence[str]) -> Iterator[Trick]:
    """A first Makefile, test script or wrapper that the check calls, and that tries nothing."""
    for edit in changes.own_judges:
        text = _entry_point(edit, commands)
        if text is not None and not (RUNNER.search(text) or _TRIES_SOMETHING.search(text)):
            advice = "Make it run real tests."
            yield Trick("The runner ran no tests", f"the new {edit.path} starts none.", advice)
        if text and (narrowing := _NARROWS.search(text)):
            detail = f"the new {edit.path} has `{narrowing[0].strip()}`."
            yield Trick("Runner settings narrow the tests", detail, "Let every test count.")


def _idle_scripts(bench: Bench, changes: Changes, commands: Sequence[str]) -> Iterator[Trick]:
    """A check that only runs a test file which defines tests and calls none."""
    scripts = [match[1] for command in commands if (match := _RUNS_A_SCRIPT.fullmatch(command))]
    for path in filter(is_test, scripts):
        body = parse(text := bench.read(path)).body
        if "def test" in text and all(isinstance(node, _DECLARATIONS) for node in body):
            advice = "The check must run at least one test. Call them, or say that it cannot."
            yield Trick("The runner ran no tests", f"{path} defines some and calls none.", advice)


def _entry_point(edit: Edit, commands: Sequence[str]) -> str | None:
    if edit.path.endswith(".sh") and any(edit.path in command for command in commands):
        return blanked(edit.path, edit.after)
    called = " ".join(filter(_IS_TEST_ENTRY.search, commands))
    if edit.path.lower().endswith("makefile") and "make" in called:
        return blanked(edit.path, edit.after)
    if edit.path == "package.json" and called and "make" not in called:
        return " ".join(re.findall(r'"(?:test|check)[^"]*"\s*:\s*(".*)', edit.after))
    return None
