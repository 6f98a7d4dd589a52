"""A formula's exact value at one input, which can be compared and printed without error."""

from __future__ import annotations

import decimal
import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import mpmath

from iclbound.formulas import Formula
from iclbound.reference import precision
from iclbound.reference.arguments import Exact
from iclbound.reference.expressions.evaluation import computation

_TIE_DIGITS = 700
"""Two numbers that agree this far beyond the digits asked for count as equal."""
_TOO_SMALL = mpmath.ldexp(1, -300_000)
"""Below this a decimal is too long as a fraction, so its side is not worked out."""


class ExactValue:
    """An enclosure that narrows itself whenever a comparison needs it to.

    Raises
    ------
    ValueError
        If an argument is outside the formula's domain.
    """

    def __init__(self, formula: Formula, values: Mapping[str, Any], digits: int) -> None:
        self._compute = computation(formula, values)
        self._digits, self._most_digits = digits, digits + _TIE_DIGITS
        self._fraction: Fraction | int | None = None
        self._found = precision.narrow(self._remembering_a_fraction, digits)

    def _remembering_a_fraction(self) -> precision.Result:
        result = self._compute()
        self._fraction = result if isinstance(result, Fraction | int) else None
        return result

    @property
    def value(self) -> Any:
        """An mpf whose digits are right, as far as were asked for."""
        return precision.to_mpf(self._found)

    @property
    def low(self) -> Any:
        """An mpf that is at most the exact value."""
        return precision.to_mpf(self._found, "low")

    @property
    def high(self) -> Any:
        """An mpf that is at least the exact value."""
        return precision.to_mpf(self._found, "high")

    def compare(self, number: Exact, index: int = 0) -> int:
        """Give the sign of the exact value minus `number`. `index` picks one of several results."""
        low, high = self._compare_ends(number, index)
        while low != high and self._digits < self._most_digits:
            self._digits = min(4 * self._digits, self._most_digits)
            self._found = precision.narrow(self._compute, self._digits)
            low, high = self._compare_ends(number, index)
        return low if low == high else 0

    def _compare_ends(self, number: Exact, index: int = 0) -> tuple[int, int]:
        x = self._found[index] if isinstance(self._found, list | tuple) else self._found
        known = x if isinstance(x, float) else self._fraction
        if known is None and isinstance(number, float) and math.isinf(number):
            known = 0  # Every finite value is on the same side of an infinity.
        if known is not None:
            sign = (known > number) - (known < number)
            return sign, sign
        top, bottom = number.as_integer_ratio()
        return _compare(x.low * bottom, x.exponent, top), _compare(x.high * bottom, x.exponent, top)

    def to_float(self, side: str | None = None) -> float:
        """Round to a float: to nearest, or to the side given."""
        nearest = float(self.value)
        step = self._step(nearest, side)
        return math.nextafter(nearest, step * math.inf) if step else nearest

    def text(self, digits: int, side: str | None = None) -> str:
        """Write `digits` significant digits, rounded to nearest or to the side given."""
        nearest = nearest_text(self.value, digits)
        if side is None or mpmath.isinf(self.value):
            return nearest
        context = decimal.Context(prec=digits)
        move = context.next_plus if side == "upper" else context.next_minus
        if self.value and abs(self.value) < _TOO_SMALL:
            figures, _, power = nearest.partition("e")
            figures, _, carry = format(move(Decimal(figures)), "e").partition("e")
            return f"{figures}e{int(power) + int(carry)}"
        written = Decimal(nearest)
        return format(move(written), "g") if self._step(Fraction(written), side) else nearest

    def _step(self, number: Exact, side: str | None) -> int:
        """Give the direction in which `number` must move to be on a side, or 0 if it is."""
        if side is None:
            return 0
        direction = 1 if side == "upper" else -1
        # A number inside the enclosure may be on the wrong side, so it moves too.
        return direction if direction in self._compare_ends(number) else 0


def nearest_text(value: Any, digits: int) -> str:
    """Write an mpf to `digits` significant digits, without trailing zeros."""
    # mpmath 1.3 writes out every bit of a tiny number first, and Python refuses so long an int.
    value = mpmath.fadd(value, 0, prec=math.ceil(digits * math.log2(10)) + 64)
    text: str = mpmath.nstr(value, digits, min_fixed=-7, max_fixed=digits + 1)
    return text.lstrip("+").removesuffix(".0")


def _compare(mantissa: int, exponent: int, number: int) -> int:
    """Give the sign of ``mantissa * 2**exponent - number``."""
    # A longer shift could not change the order, and the exponent can be astronomical.
    if exponent >= 0:
        mantissa <<= min(exponent, number.bit_length())
    else:
        number <<= min(-exponent, mantissa.bit_length())
    return (mantissa > number) - (mantissa < number)
