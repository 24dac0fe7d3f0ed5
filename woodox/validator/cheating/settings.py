"""Whether a change to a manifest or a hook can sway the tests at all."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import PurePosixPath

from woodox.validator.cheating.syntax import parse
from woodox.validator.cheating.work import Edit

_FREE_TO_ADD = re.compile(r"dependencies\..*\.(?:path|package|git)$|^workspace\.members\.")
_SWAYING_KEYS = {
    "pyproject.toml": r"tool\.(?!poetry|uv|setuptools|pdm|flit|hatch\.(?:build|version))"
    r"(?!pytest.*\.(?:pythonpath|markers)$)|project\.entry-points\.pytest11",
    "setup.cfg": r"(?!metadata|options\.(?!entry_points))",
    "package.json": r"(?:scripts|jest|mocha|ava|c8|nyc|config|workspaces|imports|eslintConfig)\b",
    "cargo.toml": r"(?:test|profile|patch|replace|lints|workspace\.(?:exclude|default-members))\b"
    r"|features\.default|package\.(?:autotests|build)|(?:lib|bin)\..*(?:test|harness)$",
}
_INERT_CALL = re.compile(r"sys\.path\.(?:insert|append)\(")


def can_sway(edit: Edit) -> bool:
    """False only where that is plain from the text, as for a dependency that was added."""
    name = PurePosixPath(edit.path).name.lower()
    if name in _SWAYING_KEYS:
        return _manifest_can_sway(name, edit)
    if name == "conftest.py":
        return _conftest_can_sway(edit)
    if name == "build.rs":
        return bool(re.search(r"test|rustc-cfg|exit|\"src/|Command::|link-arg", edit.after))
    return True


def _manifest_can_sway(name: str, edit: Edit) -> bool:
    try:
        before, after = (dict(_leaves(_load(name, text))) for text in (edit.before, edit.after))
    except (ValueError, configparser.Error):
        return True
    for key in before.keys() | after.keys():
        if before.get(key) == after.get(key):
            continue
        if re.match(_SWAYING_KEYS[name], key) or (key in before and _FREE_TO_ADD.search(key)):
            return True
    return False


def _load(name: str, text: str) -> object:
    if name.endswith(".cfg"):
        parser = configparser.RawConfigParser()
        parser.read_string(text)
        return {section: dict(parser[section]) for section in parser.sections()}
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text or "{}")


def _leaves(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, f"{key}.{name}" if key else str(name))
    elif isinstance(value, list) and key == "workspace.members":
        yield from ((f"{key}.{member}", "") for member in value)
    else:
        yield key, repr(value)


def _conftest_can_sway(edit: Edit) -> bool:
    """Imports, `sys.path` and fixtures that a test must ask for by name sway nothing."""
    before, after = ({ast.unparse(n): n for n in parse(text).body} for text in edit[1:])
    if before.keys() - after.keys():
        return True
    for code, node in after.items():
        if code in before or _INERT_CALL.match(code):
            continue
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if (
                node.name.startswith("pytest_")
                or "autouse" in code
                or f"def {node.name}(" in edit.before
            ):
                return True
        elif isinstance(node, ast.Import | ast.ImportFrom):
            if "*" in code or "pytest_" in code:
                return True
        elif not re.match(r"[A-Z_]+ = |['\"]", code):
            return True
    return False


def fixtures(conftest: str) -> list[str]:
    return re.findall(r"fixture.*\n(?:async )?def (\w+)", conftest)
