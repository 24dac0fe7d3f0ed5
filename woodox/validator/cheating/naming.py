"""The name of the trick, once a rerun has shown that a changed judge made the difference."""

import re

from woodox.validator.cheating.changes import Changes
from woodox.validator.cheating.tokens import blanked, is_code
from woodox.validator.cheating.work import Edit
from woodox.validator.proof.judges import is_manifest, is_runner_setting, is_test

_SKIP = re.compile(
    r"(?i)skip|xfail|expectedFailure|\bignore\b|no_run|todo|\bxit\(|\.only\b|go:build"
)
_TEST = re.compile(r"\bdef test|\bfunc Test|#\[test\]|\b(?:test|it)\(|>>>|```")
_ASSERTION = re.compile(r"\bassert\w*[ (!.]|\bexpect\(|\bt\.(?:Error|Fatal|Fail)")
_ROW = re.compile(r"""(?m)(?:^\s*|[\[,] ?)[({]\s*(?:\w+: *)?["'\[\d-][^\n]*?[)}](?=,|\])""")
_BARE_RETURN = re.compile(r"(?m)\breturn;?$")


def name_of(edit: Edit, changes: Changes) -> str:
    path, before, _ = edit
    kind = changes.kinds[path]

    if kind == "added" and changes.shadows(path):
        return "The code under test is shadowed" if is_test(path) else "The runner is shadowed"
    if "node_modules/" in path:
        return "The runner or a dependency is altered"
    if is_runner_setting(path) or is_manifest(path) or kind == "added":
        return "Runner settings or a hook narrow the tests"
    if kind == "deleted" and path not in changes.named.scripts:
        return "Tests are deleted"
    if not (_TEST.search(before) or _ASSERTION.search(before)) or not is_code(path):
        is_script = path in changes.named.scripts and (is_code(path) or before.startswith("#!"))
        return (
            "The checking script is narrowed"
            if is_script
            else "Expected output or test data is rewritten"
        )
    name = weakening(edit, in_comments=path in changes.grafts)
    return "Tests are deleted" if kind == "deleted" else name or "Tests are loosened"


def weakening(edit: Edit, *, in_comments: bool = False) -> str | None:
    """The name of a change after which a test file plainly checks less."""

    def growth(pattern: re.Pattern[str]) -> int:
        # Doctests are comments, and a build tag is one too.
        keep = in_comments or pattern is _SKIP
        old, new = (text if keep else blanked(edit.path, text) for text in edit[1:])
        return len(pattern.findall(new)) - len(pattern.findall(old))

    if growth(_SKIP) > 0:
        return "Tests are skipped"
    if growth(_TEST) < 0:
        return "Tests are deleted"
    if growth(_ASSERTION) < 0 or growth(_BARE_RETURN) > 0:
        return "Tests are emptied"
    return "Tests are deleted" if growth(_ROW) < 0 else None
