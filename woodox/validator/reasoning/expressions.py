"""Working out an expression exactly, within bounds."""

import operator
from collections import deque
from collections.abc import Sequence
from fractions import Fraction

from woodox.validator.reasoning.numerals import Number

MAX_TERMS = 200
_MAX_BITS = 1024
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_SIGN_BINDING = 3
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}

Term = Number | str


def evaluate(terms: Sequence[Term]) -> Fraction | None:
    """None for what is malformed, undefined or too large."""
    if len(terms) > MAX_TERMS:
        return None
    rest = deque(terms)
    try:
        value = _expression(rest, 1)
    except (ArithmeticError, IndexError):
        return None
    return None if rest else value


def _expression(rest: deque[Term], least: int) -> Fraction:
    value = _operand(rest)
    while rest and isinstance(sign := rest[0], str) and _BINDING.get(sign, 0) >= least:
        rest.popleft()
        if sign == "^":
            value = _power(value, _expression(rest, _BINDING[sign]))
        else:
            value = _OPERATIONS[sign](value, _expression(rest, _BINDING[sign] + 1))
        if _bits(value) > _MAX_BITS:
            raise OverflowError
    return value


def _operand(rest: deque[Term]) -> Fraction:
    match rest.popleft():
        case Number(value):
            return value
        case "-":
            return -_expression(rest, _SIGN_BINDING)
        case "+":
            return _expression(rest, _SIGN_BINDING)
        case "(":
            value = _expression(rest, 1)
            if rest.popleft() == ")":
                return value
    raise ArithmeticError


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1 or (_bits(base) - 1 or 1) * abs(exponent) > _MAX_BITS:
        raise OverflowError
    return base**exponent.numerator


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
