"""Enclose a user's formula, or a listed one whose arguments are known only as intervals."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from iclbound.formulas import Formula
from iclbound.reference import arguments, precision
from iclbound.reference.expressions.extremes import least_value
from iclbound.reference.expressions.syntax import BOUNDS, Node
from iclbound.reference.functions import find
from iclbound.reference.interval import (
    BITS,
    Interval,
    Real,
    UndecidedError,
    ends,
    exp,
    hull,
    interval,
    log,
    magnitude,
    maximum,
    minimum,
    pi,
    sign,
    sqrt,
)
from iclbound.reference.precision import OutOfReachError

_LONGEST_FRACTION = 20_000
"""In bits. Past this, exact arithmetic gives way to intervals."""
_MOST_VALUE_BITS = 100_000
_MOST_EXPONENT_BITS = 1097
_MOST_LOST_BITS = 6000


class Irrational(Fraction):
    """A constant such as ``ln(2)``: a near fraction for checks of its range, and its tree."""

    tree: Node


def constant(tree: Node) -> Fraction:
    """Give the value of a tree without arguments: a fraction if it is one, else an `Irrational`."""
    found: list[Real] = []

    def compute() -> Real:
        found.append(evaluate(tree, {}))
        return found[-1]

    low, high = ends(precision.narrow(_within_reach(compute), 60))
    if not isinstance(found[-1], Interval):
        return Fraction(found[-1])
    if low == high:
        return low
    near = Irrational((low + high) / 2)
    near.tree = tree
    return near


def computation(formula: Formula, values: Mapping[str, Any]) -> Callable[[], precision.Result]:
    """Check exact arguments, and give the computation for `precision` to run."""
    trees = {name: x.tree for name, x in values.items() if type(x) is Irrational}
    if not (trees or formula.tree or formula.part):
        return find(formula.name).at(values)
    arguments.check(formula, values)

    def compute() -> Any:
        enclosed = {**values, **{name: evaluate(tree, {}) for name, tree in trees.items()}}
        return evaluate(formula.tree, enclosed) if formula.tree else _apply(formula, enclosed)

    return _within_reach(compute) if trees or formula.tree else compute


def _within_reach(compute: Callable[[], Any]) -> Callable[[], Any]:
    """Give up sooner than for a listed formula: a user's may be 0, which no enclosure shows."""
    first_bits: list[int] = []

    def limited() -> Any:
        first_bits.append(BITS.get())
        if BITS.get() > first_bits[0] + _MOST_LOST_BITS:
            raise OutOfReachError(
                "a value in this formula cannot be told from 0, or from the end of a range, at "
                "1,700 digits; if terms cancel exactly, leave them out"
            )
        return compute()

    return limited


def evaluate(node: Node, values: Mapping[str, Any]) -> Any:
    """Give a tree's value, or an argument's vector. Raise `ValueError` where it has none."""
    operation = node.operation
    if operation == "number":
        return node.number
    if operation == "name":
        return values[node.name]
    if operation == "least":
        return _bounded(least_value(node, functools.partial(evaluate, values=values)))
    operands = [evaluate(operand, values) for operand in node.operands]
    if operation not in BOUNDS:
        return _bounded(_OPERATIONS[operation](*operands))
    formula = BOUNDS[operation]
    try:
        result = _apply(formula, dict(zip(formula.names, operands, strict=True)))
    except ValueError as error:
        raise type(error)(f"in {operation}, {error}") from None
    if isinstance(result, float):
        raise ValueError(f"{operation} is infinite here")
    return _bounded(result)


def _bounded(x: Real) -> Real:
    if type(x) is not Interval:
        if max(x.numerator.bit_length(), x.denominator.bit_length()) <= _LONGEST_FRACTION:  # type: ignore[union-attr]
            return Fraction(x) if type(x) is int else x
        x = interval(x) * 1
    if magnitude(x) > _MOST_VALUE_BITS:
        raise OutOfReachError("a value in this formula is beyond 1e30000")
    return x


def _divide(x: Any, y: Real) -> Any:
    if sign(y) == 0:
        raise ValueError("the formula divides by zero")
    return x / y


def _ln(x: Real) -> Real:
    if sign(x) <= 0:
        raise ValueError("the formula takes the logarithm of a number that is not positive")
    return 0 if x == 1 else log(x)


def _sqrt(x: Real) -> Real:
    if sign(x) < 0:
        raise ValueError("the formula takes the square root of a negative number")
    return sqrt(x)


def _exp(x: Real) -> Real:
    if magnitude(x) > _MOST_EXPONENT_BITS:
        raise OutOfReachError("an exponent in this formula is beyond 1e330 in size")
    return 1 if x == 0 else exp(x)


def _power(base: Any, exponent: Real) -> Any:
    if exponent == Fraction(1, 2):
        return _sqrt(base)
    is_whole = isinstance(exponent, Fraction) and exponent.denominator == 1
    if isinstance(exponent, Fraction) and is_whole and abs(exponent) <= 1000:
        count = abs(exponent.numerator)
        if isinstance(base, Fraction):
            bits = max(base.numerator.bit_length(), base.denominator.bit_length())
            base = base if count * bits <= _LONGEST_FRACTION else interval(base) * 1
        return base**count if exponent >= 0 else _divide(Fraction(1), base**count)
    if sign(base) == 0:
        return _power(Fraction(0), Fraction(sign(exponent)))
    if sign(base) > 0:
        return _exp(exponent * _ln(base))
    if not isinstance(exponent, Fraction) or not is_whole:
        raise ValueError("the formula raises a negative number to a power that is not whole")
    return (-1) ** (exponent.numerator % 2) * _exp(exponent * _ln(-base))


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": lambda x, y: 0 if x == 0 or y == 0 else x * y,
    "/": _divide,
    "^": _power,
    "negative": operator.neg,
    "ln": _ln,
    "exp": _exp,
    "sqrt": _sqrt,
    "abs": lambda x: maximum(x, -x),
    "min": minimum,
    "max": maximum,
    "pi": pi,
}


def _apply(formula: Formula, values: dict[str, Any]) -> Any:
    """Evaluate a listed formula, some of whose arguments may be intervals.

    An interval goes to the definition if that takes one. Otherwise the formula must be monotone in
    that argument, so that its values at the ends enclose the rest.
    """
    function = find(formula.name.rsplit(".", len(formula.part))[0])
    corners, intervals = {name: [x] for name, x in values.items()}, {}
    for name, x in values.items():
        if type(x) is not Interval:
            continue
        argument, (low, high) = formula.names[name], ends(x)
        if low == high:
            corners[name] = [low]
            continue
        if argument.domain.whole:
            raise ValueError(f"{name} must be exactly a whole number")
        inside = [arguments.contains(argument.domain, end) for end in (low, high)]
        if not all(inside) and low <= argument.domain.high and high >= argument.domain.low:
            raise UndecidedError
        if name in function.takes_intervals or (argument.axes and argument.trend == "turns"):
            corners[name], intervals[name] = [low], x
        elif argument.trend != "turns":
            corners[name] = [low, high]
        else:
            raise ValueError(f"{name} must be a decimal or a fraction in {formula.short_name}")
    results = []
    for corner in itertools.product(*corners.values()):
        exact = dict(zip(corners, corner, strict=True))
        compute = function.at(exact)
        if intervals and isinstance(compute, functools.partial):
            compute = functools.partial(compute, **intervals)
        results.append(_part(formula, compute()))
    return functools.reduce(_joined, results)


def _part(formula: Formula, result: Any) -> Any:
    for index in formula.part:
        if not isinstance(result, list | tuple) or index >= len(result):
            raise ValueError(f"there is no {formula.short_name}: indices count from 0")
        result = result[index]
    if formula.part and isinstance(result, list | tuple):
        raise ValueError(f"{formula.short_name} is several numbers: add an index, such as .0")
    return result


def _joined(first: Any, second: Any) -> Any:
    """Enclose two results, and all between them."""
    if isinstance(first, list | tuple):
        return [_joined(*pair) for pair in zip(first, second, strict=True)]
    if first == second:
        return first
    if isinstance(first, float) or isinstance(second, float):
        raise UndecidedError
    return hull(minimum(first, second), maximum(first, second))
