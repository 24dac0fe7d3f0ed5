"""Tests that live in source files: Rust's test modules, doctests and Python's self-tests."""

import ast
import re
from typing import NamedTuple

from woodox.validator.cheating.syntax import parse
from woodox.validator.cheating.tokens import closing, tokens

_RUST_MARK = re.compile(r"#\[(?:cfg\(test\)|(?:\w+::)?test)\]")
_RUST_DOCTEST = re.compile(r"(?m)^[ \t]*//[/!] ?```.*\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!] ?```")


class _Block(NamedTuple):
    name: str
    start: int
    end: int


def inline_tests(path: str, text: str) -> list[str]:
    blocks = [text[start:end] for _, start, end in _blocks(path, text)]
    return [*blocks, *_doctests(path, text)]


def without_tests(path: str, text: str) -> str:
    """The code alone, on the same lines."""
    for _, start, end in _blocks(path, text):
        text = text[:start] + re.sub(r"[^\n]", " ", text[start:end]) + text[end:]
    return text


def differ(path: str, before: str, after: str) -> bool:
    """True if a test of `before` is not in `after` as it was."""
    kept = {"".join(test.split()) for test in inline_tests(path, after)}
    return any("".join(test.split()) not in kept for test in inline_tests(path, before))


def graft(path: str, code: str, tests: str) -> str:
    """One version's code with another version's tests."""
    wanted: dict[str, str] = {}
    for name, start, end in _blocks(path, tests):
        wanted[name] = f"{wanted.get(name, '')}{tests[start:end]}\n"
    missing = [test for test in _doctests(path, tests) if test not in _doctests(path, code)]
    for name, start, end in reversed(_blocks(path, code)):
        code = code[:start] + wanted.pop(name, "") + code[end:]
    holders = [_holder(path, f"restored_doctest_{n}", test) for n, test in enumerate(missing)]
    if path.endswith(".py"):  # Above a `doctest.testmod()` at the foot of the file.
        head, guard, foot = code.partition("\nif __name__")
        return "\n".join([head, *holders, guard + foot, *wanted.values()])
    return "\n".join([code, *holders, *wanted.values()])


def _holder(path: str, name: str, doctest: str) -> str:
    if path.endswith(".py"):
        return f"def {name}():\n    {doctest!r}\n"
    return f"{doctest.replace('//!', '///')}\nmod {name} {{}}\n"


def _doctests(path: str, text: str) -> list[str]:
    if path.endswith(".rs"):
        return _RUST_DOCTEST.findall(text)
    if not path.endswith(".py") or ">>>" not in text:
        return []
    kinds = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
    notes = (ast.get_docstring(node) for node in ast.walk(parse(text)) if isinstance(node, kinds))
    return [note[note.index(">>>") :] for note in notes if note and ">>>" in note]


def _blocks(path: str, text: str) -> list[_Block]:
    if path.endswith(".rs") and _RUST_MARK.search(text):
        return _rust_blocks(text)
    return (
        _python_blocks(text) if path.endswith(".py") and re.search("assert|testmod", text) else []
    )


def _rust_blocks(text: str) -> list[_Block]:
    stream, blocks, index = tokens("lib.rs", text), [], 0
    while index < len(stream):
        first = index
        while index + 1 < len(stream) and (stream[index].text, stream[index + 1].text) == (
            "#",
            "[",
        ):
            index = closing(stream, index + 1) + 1
        if index < len(stream) and _RUST_MARK.search("".join(t.text for t in stream[first:index])):
            ends = (n for n in range(index, len(stream)) if stream[n].text in ("{", ";"))
            body = next(ends, index)
            name, index = " ".join(t.text for t in stream[index:body]), closing(stream, body)
            index += index + 1 < len(stream) and stream[index + 1].text == ";"
            blocks.append(_Block(name, stream[first].start, stream[index].end))
        index += 1
    return blocks


def _python_blocks(text: str) -> list[_Block]:
    offsets = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
    blocks = []
    for node in parse(text).body:
        name = getattr(node, "name", "")
        if _only_tests(node) and re.search(r"\bassert|\btestmod\(", ast.unparse(node)):
            first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
            blocks.append(_Block(name, offsets[first - 1], offsets[node.end_lineno or first]))
    return blocks


def _only_tests(node: ast.stmt) -> bool:
    """What runs on import and could do more than assert is code, whatever words it holds."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return bool(re.match("(?i)_?(?:self_?)?test", node.name))
    if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
        return not node.orelse
    if isinstance(node, ast.For | ast.With):
        return all(map(_only_tests, node.body))
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return bool(re.fullmatch(r"[\w.]*\b(?:assert\w*|testmod)", ast.unparse(node.value.func)))
    return isinstance(node, ast.Assert)
