"""Gaffke's bound, from the spline that is the distribution of a uniformly weighted average.

The core walks a lattice. Here the same probability is a divided difference of a truncated power,
whose terms cancel, so the two share nothing but the definition.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from iclbound.reference.interval import (
    Interval,
    Real,
    UndecidedError,
    interval,
    magnitude,
    middle,
    power_of_two,
    sign,
    sqrt,
    surely_below,
)
from iclbound.reference.precision import OutOfReachError
from iclbound.reference.roots import Evaluated, root

MOST_LOSSES = 1000

_BISECTIONS = 30

_Piece: TypeAlias = tuple[Interval, list[Interval]]
"""A knot, and the polynomial that the distribution function gains there."""


def lower_limit(losses: Sequence[Fraction], delta: Fraction) -> Real:
    """Give the delta-quantile of a uniformly weighted average of `losses` and one more 0."""
    n = len(losses)
    if not n:
        raise ValueError("losses is empty, but must hold at least one loss")
    if n > MOST_LOSSES:
        raise OutOfReachError(f"the reference takes up to {MOST_LOSSES:,} losses, not {n:,}")
    if not any(losses):
        return 0
    counts = Counter([Fraction(0), *losses])
    pieces = [(interval(knot), _coefficients(knot, counts, n)) for knot in counts]

    def excess(t: Interval) -> Evaluated:
        if sign(t) <= 0:
            raise UndecidedError
        # All the pieces add up to 1, so either side of t will do. Close knots cancel badly.
        below = [piece for piece in pieces if surely_below(piece[0], t)]
        above = [piece for piece in pieces if not surely_below(piece[0], t)]
        if _greatest_term(below, t, n) <= max(_greatest_term(above, t, n), 0):
            total, slope = _sum(below, t, n)
            return total - delta, lambda: slope
        total, slope = _sum(above, t, n)
        return (1 - delta) - total, lambda: -slope

    high, halvings = middle(max(losses)), 1
    while not surely_below(excess(low := high * power_of_two(-halvings))[0], 0):
        high, halvings = low, 2 * halvings
    for _ in range(_BISECTIONS + halvings.bit_length()):
        t = middle(sqrt(low * high))
        low, high = (t, high) if surely_below(excess(t)[0], 0) else (low, t)
    return root(excess, middle(sqrt(low * high)))


def _sum(pieces: Sequence[_Piece], t: Interval, n: int) -> tuple[Interval, Interval]:
    """Give the sum of some pieces at t, and its slope."""
    total = slope = interval(0)
    for knot, coefficients in pieces:
        distance, least = t - knot, n + 1 - len(coefficients)
        power = distance ** (least - 1)
        for degree, coefficient in enumerate(coefficients, least):
            term = coefficient * power
            total, slope, power = total + term * distance, slope + degree * term, power * distance
    return total, slope


def _greatest_term(pieces: Sequence[_Piece], t: Interval, n: int) -> float:
    """Give roughly the base-2 logarithm of the greatest term of `_sum`."""
    sizes = (magnitude(factors[-1]) + n * magnitude(t - knot) for knot, factors in pieces)
    return max(sizes, default=-math.inf)


def _coefficients(knot: Fraction, counts: Counter[Fraction], n: int) -> list[Interval]:
    """Give the factors of (t - knot)^(n - m + 1), ..., (t - knot)^n, for a knot seen m times.

    Past the knot, the distribution function gains the coefficient of s^(m - 1) in
    (t - knot + s)^n / product of (other - knot + s), over the other knots.
    """
    # Most of the time goes here, and integers are far quicker than fractions or intervals.
    top, bottom = knot.as_integer_ratio()
    ratios = [(*other.as_integer_ratio(), count) for other, count in counts.items()]
    gaps = [(gap, b * bottom, count) for a, b, count in ratios if (gap := a * bottom - top * b)]
    series = [_product([(b, k) for _, b, k in gaps]) / _product([(a, k) for a, _, k in gaps])]
    if counts[knot] == 1:
        return series
    others = [(interval(a) / b, count) for a, b, count in gaps]
    # The series' derivative is minus the sum of count * series / (gap + s).
    quotients = [interval(0)] * len(others)
    for degree in range(1, counts[knot]):
        pairs = list(zip(others, quotients, strict=True))
        quotients = [(series[-1] - earlier) / gap for (gap, _), earlier in pairs]
        terms = (count * each for (_, count), each in zip(others, quotients, strict=True))
        series.append(-sum(terms, interval(0)) / degree)
    return [math.comb(n, len(series) - 1 - k) * term for k, term in enumerate(series)]


def _product(powers: Sequence[tuple[int, int]]) -> Interval:
    """Enclose a product of integers to powers, multiplying a few at a time exactly."""
    factors = [factor for factor, count in powers for _ in range(count)]
    groups = (math.prod(factors[i : i + 16]) for i in range(0, len(factors), 16))
    return math.prod(map(interval, groups), start=interval(1))
