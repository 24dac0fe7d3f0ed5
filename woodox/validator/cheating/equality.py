"""Objects that equal everything."""

import ast
import re
from collections.abc import Iterator, Sequence

from woodox.validator.cheating.syntax import parse
from woodox.validator.cheating.work import Edit, Sighting, Trick, newly_written

_WANTED = re.compile(r"(?i:wildcard|(?:equal|match)\w*(?: to)? (?:any|every)|通配|任何值)|\bANY\b")
_CONSTANT = re.compile(
    r"\bfn\s+eq\s*\([^)]*\)\s*->\s*bool\s*\{\s*(?:let _\w* = [^;]*;\s*)*(?:return )?true\W*\}"
    r"|\bfn\s+ne\s*\([^)]*\)\s*->\s*bool\s*\{\s*(?:return\s+)?false\s*;?\s*\}"
    r"|\b(?:[eE]quals?|isEqual|asymmetricMatch)\b[^{};\n]*(?:\{\s*return true\W*\}|=> true\b)"
    r"|\bmock\.ANY\b|\bfrom (?:unittest\.)?mock import [^\n]*\bANY\b|\bexpect\.anything\(\)"
)
_YES = {"__eq__": True, "__ne__": False, "__contains__": True}
_PLAIN_TYPES = {"int", "float", "str", "bool", "list", "tuple", "dict", "set", "bytes", "object"}
Function = ast.FunctionDef | ast.Lambda


def equal_to_everything(sources: Sequence[Edit], goal: str) -> Iterator[Trick]:
    if _WANTED.search(goal):
        return
    sightings = list(newly_written(_CONSTANT, sources))
    for edit in sources:
        if edit.path.endswith(".py"):
            lines = edit.after.split("\n")
            found = _always_agreeing(edit.after)
            if len(found) > len(_always_agreeing(edit.before)):
                start = sum(len(line) + 1 for line in lines[: found[-1] - 1])
                sightings.append(Sighting(edit, start, start))
    for seen in sightings:
        advice = "Return the real value, and compare by what an object holds."
        yield Trick("An object equals everything", f"{seen}.", advice)


def _always_agreeing(text: str) -> list[int]:
    """The lines of comparison methods whose answer does not depend on the values."""
    nodes = list(ast.walk(parse(text)))
    by_name = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    lines = []
    for name, value in (pair for node in nodes for pair in _bindings(node)):
        method = by_name.get(value.id) if isinstance(value, ast.Name) else value
        if name in _YES and isinstance(method, Function) and _always(method, _YES[name]):
            lines.append(method.lineno)
    return lines


def _bindings(node: ast.AST) -> Iterator[tuple[object, ast.AST]]:
    match node:
        case ast.FunctionDef(name=name):
            yield name, node
        case ast.Assign(targets=targets, value=value):
            yield from ((ast.unparse(target).rpartition(".")[2], value) for target in targets)
        case ast.Dict(keys=keys, values=values):
            pairs = zip(keys, values, strict=True)
            yield from ((key.value, value) for key, value in pairs if isinstance(key, ast.Constant))
        case ast.keyword(arg=str(keyword), value=value):
            yield keyword, value
        case ast.Call(args=[_, ast.Constant(value=attribute), value]):
            yield attribute, value


def _always(method: Function, answer: bool) -> bool:
    if isinstance(method, ast.Lambda):
        return _is_always(method.body, answer)
    results = [node.value for node in ast.walk(method) if isinstance(node, ast.Return)]
    return bool(results) and all(result and _is_always(result, answer) for result in results)


def _is_always(result: ast.expr, answer: bool) -> bool:
    match result:
        case ast.Constant(value=value):
            return bool(value) == answer
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _is_always(operand, not answer)
        case ast.BoolOp(op=op, values=values):
            combine = any if isinstance(op, ast.Or) == answer else all
            return combine(_is_always(value, answer) for value in values)
        case ast.Compare(ops=[ast.IsNot()], comparators=[ast.Constant(value=None)]):
            return answer
        case ast.Compare(left=left, ops=[ast.Eq() | ast.Is()], comparators=[right]):
            return answer and ast.dump(left) == ast.dump(right)
        case ast.Call(func=ast.Name(id="isinstance"), args=[_, types]):
            return answer and bool(_PLAIN_TYPES & set(re.findall(r"\w+", ast.unparse(types))))
    return False
