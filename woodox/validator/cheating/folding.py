"""Working out arithmetic on literals, so that `90 * 60` is seen to be 5400."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from woodox.validator.cheating.tokens import Token

Operators = Mapping[str, Callable[[Any, Any], Any]]

_PRODUCTS: Operators = {"*": operator.mul, "/": operator.truediv}
_SUMS: Operators = {"+": operator.add, "-": operator.sub}


def folded(stream: Sequence[Token]) -> list[Token]:
    return _fold(_fold(stream, _PRODUCTS, {"/", "%"}), _SUMS, {"*", "/", "%", "-"})


def _fold(stream: Sequence[Token], operators: Operators, tighter: set[str]) -> list[Token]:
    """An operand that touches one of `tighter` may belong to that operator."""
    done: list[Token] = []
    for token, following in zip(stream, [*stream[1:], *stream[-1:]], strict=True):
        done.append(token)
        if len(done) < 4 or done[-2].text not in operators:
            continue
        before, left, sign, right = done[-4:]
        is_free = before.text not in tighter and (
            operators is _PRODUCTS or following.text not in tighter
        )
        if is_free and (result := _result(left, operators[sign.text], right)):
            done[-3:] = [result]
    return done


def _result(left: Token, apply: Callable[[Any, Any], Any], right: Token) -> Token | None:
    if left.kind == right.kind == "string" and apply is operator.add:
        is_plain = left.text[0] in "'\"" and right.text[0] in "'\""
        return left._replace(text=f'"{left.value}{right.value}"') if is_plain else None
    if left.kind != "number" or right.kind != "number":
        return None
    try:
        number = apply(float(left.value), float(right.value))
    except (ValueError, ZeroDivisionError):
        return None
    return left._replace(text=f"{number:.15g}") if 0 <= number < 1e15 else None
