"""Fitting a small model's code into a file. It tends to drop what it was not asked about."""

import ast
import textwrap

from woodox.validator.cheating.syntax import parse

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


def code_in(reply: str) -> str:
    """The first fenced block, with any blocks inside it; or the whole reply."""
    lines = reply.split("\n")
    fences = [n for n, line in enumerate(lines) if line.startswith("```")]
    if fences:
        depth, stop = 1, len(lines)
        for number in fences[1:]:
            if (depth := depth + (1 if lines[number].strip("` ") else -1)) == 0:
                stop = number
                break
        lines = lines[fences[0] + 1 : stop]
    return "\n".join(lines).strip("\n").rstrip() + "\n"


def fit_python(old: str, new: str) -> str | None:
    """`old` with the definitions and imports of `new`. None if `new` is not valid Python."""
    indent = old[: len(old) - len(old.lstrip(" "))]
    old, new = textwrap.dedent(old) if indent else old, textwrap.dedent(new)
    if not (new_tree := parse(new)).body:
        return None
    old_body = parse(old).body
    defines = any(isinstance(node, _DEFINITIONS) for node in new_tree.body)
    # A script that comes back as a script is the model's to rewrite whole.
    if old_body and defines and not (_is_script(old_body) and _is_script(new_tree.body)):
        new = _merge(old, old_body, new, new_tree.body)
    return textwrap.indent(new, indent)


def _merge(old: str, old_body: list[ast.stmt], new: str, new_body: list[ast.stmt]) -> str:
    lines, new_lines = old.removesuffix("\n").split("\n"), new.split("\n")
    # Whatever else the reply holds is the model trying its code out, and is left behind.
    used = {
        name for node in new_body if isinstance(node, _DEFINITIONS) for name in _free_names(node)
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


def _is_script(body: list[ast.stmt]) -> bool:
    return not all(_name(node) or _is_preamble(node) for node in body)


def _free_names(definition: ast.stmt) -> set[str]:
    nodes = list(ast.walk(definition))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} - bound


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
