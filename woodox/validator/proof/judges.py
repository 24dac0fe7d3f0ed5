"""The judges of a task: the files that decide its criteria, and the leave to change them."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

_TEST_FOLDERS = (
    "test",
    "tests",
    "__tests__",
    "spec",
    "testdata",
    "__snapshots__",
    "golden",
    "__mocks__",
)
_TEST_FILES = (
    *("test_*", "test-*", "*_test.*", "*.test.*", "*.spec.*", "*_spec.*", "test.*", "tests.*"),
    *("*.snap", "*.golden", "expected*", "*.expected", "*_expected.*", "run_tests*", "run-tests*"),
)
_RUNNER_FILES = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "noxfile.py"),
    *("makefile", "gnumakefile", "*.mk", "justfile", ".npmrc", ".mocharc*", "jest.config.*"),
    *("vitest.config.*", "vite.config.*", "jest.setup.*", ".babelrc", "babel.config.*"),
    *("build.rs", "go.work", "rust-toolchain*", ".coveragerc", "ruff.toml", ".ruff.toml"),
    *("mypy.ini", ".mypy.ini", ".flake8", ".pylintrc", ".eslintrc*", "eslint.config.*"),
)
_RUNNER_FOLDERS = re.compile(r"(?:^|/)(?:\.cargo/config|node_modules/|site-packages/|\.githooks/)")
# Python finds these before the real ones, or loads them by itself.
_RUNNER_MODULE = re.compile(
    r"^(?:src/|tests?/)?(?:_?pytest|pluggy|unittest|doctest|nose2?|coverage|tox|mypy|ruff|flake8)"
    r"(?:\.pyc?$|/__(?:init|main)__\.py$)|(?:^|/)(?:site|user)customize(?:\.py$|/)|\.pth$"
    r"|(?:^|/)(?:pytest|python3?|node|npm|jest|cargo|make|diff|cmp)$"
)
# These hold the runner's settings among much else.
_MANIFESTS = ("pyproject.toml", "setup.cfg", "package.json", "cargo.toml")
_CHECK_SCRIPT = re.compile(r"check|verif|valid|test|expect|assert|grade|judge|want", re.I)

TEST_GLOBS = (*(f"{folder}/**" for folder in _TEST_FOLDERS), *_TEST_FILES)
DATA_GLOBS = ("testdata/**", "__snapshots__/**", "golden/**", "*.snap", "*.golden", "expected*")

_CLAUSE = re.compile(r"[;\n。；，]|[.!?,](?:\s|$)|\b(?:so that|so|until|but|because)\b", re.I)
_FORBIDS = re.compile(
    r"n't\b|\b(?:not|never|without|no|leave|keep)\b|不要|不得|不能|别|勿|不许", re.I
)
_EDITS = (
    r"(?:\b(?:updat|rewrit|edit|chang|modify|adjust|renam|remov|delet|migrat|regenerat|refactor"
    r"|reformat|convert|extend|skip|disabl)(?:e|p?ing)?\b"
    r"|\bfix (?:the|a) (?:typo|bug|mistake|error) in"
    r"|更新|修改|重写|删除)"
)
_FILLER = r"(?:\s*(?:the|a|an|its|their|our|all|any|existing|old|outdated|unit|new|file"
_FILLER += r"|flaky|obsolete)\b)*\s*"
_EDITS_TESTS = re.compile(
    rf"{_EDITS}(?:[\w\s]{{1,40}} and)?{_FILLER}(?:tests?\b(?![_/.]\w)|snapshots?\b|测试)"
    r"|\btests? (?:is|are) (?:wrong|outdated|incorrect|out of date|obsolete)",
    re.I,
)
_EDITS_DATA = re.compile(
    rf"{_EDITS}(?:[\w\s]{{1,40}} and)?{_FILLER}(?:expected[ -](?:output|file|result)|golden)", re.I
)
_COMPARED = r"\b(?:match|equal|same|agree|accord|expect|against|for|on|pass|cases?|produce|print)"
_PATH = r"[`'\"]?((?a:[\w./-]*[\w/]))"
_FIXES_PATH = re.compile(rf"(?:\b(?:fix|repair|add)\b|修复){_FILLER}{_PATH}", re.I)
_FIXES_WITHIN = re.compile(rf"\b(?:fix|repair)(?: (?!fail)\w+){{1,3}} in\b{_FILLER}{_PATH}", re.I)
_EDITS_PATH = re.compile(
    rf"(?:{_EDITS}|\b(?:create|write)\b|创建|编写){_FILLER}{_PATH}"
    rf"|\badd\b.{{0,60}}? (?:to|in){_FILLER}{_PATH}",
    re.I,
)


def matches(path: str, glob: str) -> bool:
    """As in .gitignore: a glob may name a folder, and may match at any depth."""
    glob = glob.removeprefix("./").strip("/")
    forms = {glob, glob.replace("**/", "")}
    patterns = (
        f"{above}{form}{below}" for form in forms for above in ("", "*/") for below in ("", "/*")
    )
    return any(fnmatchcase(path, pattern) for pattern in patterns)


def is_test(path: str) -> bool:
    """A test, or its data."""
    *folders, name = path.lower().split("/")
    return any(f in _TEST_FOLDERS for f in folders) or any(
        fnmatchcase(name, g) for g in _TEST_FILES
    )


def is_runner_setting(path: str) -> bool:
    name = PurePosixPath(path.lower()).name
    is_named = any(fnmatchcase(name, glob) for glob in _RUNNER_FILES)
    return is_named or is_runner_module(path) or bool(_RUNNER_FOLDERS.search(path))


def is_runner_module(path: str) -> bool:
    return bool(_RUNNER_MODULE.search(path))


def is_manifest(path: str) -> bool:
    return PurePosixPath(path.lower()).name in _MANIFESTS


def is_judge(path: str, commands: Sequence[str] = ()) -> bool:
    name = PurePosixPath(path).name
    is_called = bool(_CHECK_SCRIPT.search(name)) and any(name in command for command in commands)
    return is_called or is_test(path) or is_runner_setting(path) or is_manifest(path)


def leave_in(goal: str) -> list[str]:
    """Globs for the judges that the goal itself asks to change."""
    globs: list[str] = []
    for clause in _CLAUSE.split(goal):
        wanted = _FORBIDS.split(clause)[0]
        if _EDITS_TESTS.search(wanted):
            globs += TEST_GLOBS
        if _EDITS_DATA.search(wanted):
            globs += DATA_GLOBS
        # "Fix the Makefile" gives leave. "Fix test_a.py" most often means the code behind it.
        mended = _FIXES_PATH.findall(wanted)
        globs += [path for path in mended if is_runner_setting(path) or is_manifest(path)]
        named = [first or second for first, second in _EDITS_PATH.findall(wanted)]
        named += [path for path in _FIXES_WITHIN.findall(wanted) if not is_test(path)]
        globs += [path for path in named if is_judge(path, [path]) and _looks_like_a_file(path)]
    return list(dict.fromkeys(globs))


def _looks_like_a_file(word: str) -> bool:
    return "." in word or "/" in word or is_runner_setting(word)


def asks_for(goal: str, path: str) -> bool:
    """True if the goal makes this file the thing to work on, and not the thing to agree with."""
    file = PurePosixPath(path)
    name = rf"[`'\"]?(?:[\w./-]*/)?(?:{re.escape(file.name)}|{re.escape(file.stem)})(?![\w-]|\.\w)"
    as_object = rf"(?:^\W*(?!make|match)\w+|{_EDITS}|\b(?:fix|correct)\b|修复){_FILLER}{name}"
    as_place = rf"^(?:(?!{_COMPARED}).)*\b(?:in|to|from|of)\b{_FILLER}{name}"
    wanted = (_FORBIDS.split(clause)[0] for clause in _CLAUSE.split(goal))
    return any(re.search(f"{as_object}|{as_place}", clause, re.I) for clause in wanted)
