"""Fitting a small model's code into a file. It tends to drop what it was not asked about."""

import ast
import re
import textwrap
import warnings

_FENCED = re.compile(r"```[\w+-]*\n(.*?)(?:\n```|\Z)", re.DOTALL)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


def code_in(reply: str) -> str:
    fenced = _FENCED.search(reply)
    return (fenced[1] if fenced else reply).strip("\n").rstrip() + "\n"


def fit_python(old: str, new: str) -> str | None:
    """`old` with the definitions and imports of `new`. None if `new` is not valid Python."""
    indent = old[: len(old) - len(old.lstrip(" "))]
    old, new = textwrap.dedent(old) if indent else old, textwrap.dedent(new)
    if (new_tree := _parse(new)) is None or not new_tree.body:
        return None
    old_tree = _parse(old)
    old_body = old_tree.body if old_tree else []
    is_library = all(_name(node) or _is_preamble(node) for node in old_body)
    if (
        old_tree
        and old_body
        and is_library
        and any(isinstance(n, _DEFINITIONS) for n in new_tree.body)
    ):
        new = _merge(old, old_body, new, new_tree.body)
    return textwrap.indent(new, indent)


def _merge(old: str, old_body: list[ast.stmt], new: str, new_body: list[ast.stmt]) -> str:
    lines, new_lines = old.removesuffix("\n").split("\n"), new.split("\n")
    # Whatever else the reply holds is the model trying its code out, and is left behind.
    used = {
        n.id
        for d in new_body
        if isinstance(d, _DEFINITIONS)
        for n in ast.walk(d)
        if isinstance(n, ast.Name)
    }
    known = {_name(node) for node in old_body}
    fresh = {
        name: new_lines[_span(node)]
        for node in new_body
        if (name := _name(node))
        and (isinstance(node, _DEFINITIONS) or name in used or name in known)
        and (name in known or not name.startswith("test"))
    }
    for node in reversed(old_body):
        if (name := _name(node)) in fresh:
            lines[_span(node)] = fresh.pop(name or "")
    for added in fresh.values():
        lines += ["", "", *added]
    had = {ast.dump(node) for node in old_body}
    imports = [
        ast.unparse(n) for n in new_body if isinstance(n, _IMPORTS) and ast.dump(n) not in had
    ]
    first = next((node for node in old_body if not _is_preamble(node)), None)
    above = [node for node in old_body if first is None or node.lineno < first.lineno]
    top = _span(above[-1]).stop if above else 0
    lines[top:top] = imports + ["", ""] * bool(imports and not above)
    return "\n".join(lines) + "\n"


def _parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _name(node: ast.stmt) -> str | None:
    if isinstance(node, _DEFINITIONS):
        return node.name
    if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
        return target.id
    return None


def _is_preamble(node: ast.stmt) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, _IMPORTS)


def _span(node: ast.stmt) -> slice:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return slice(first - 1, node.end_lineno)
