"""Enclose the least value of a formula over a parameter's range, by branch and bound.

The upper end is the formula's value at some point. The lower end holds on every piece of the range,
so a second, deeper valley is never missed.
"""

from __future__ import annotations

import functools
import heapq
import itertools
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import mpmath

from iclbound.reference.expressions import jets
from iclbound.reference.expressions.jets import Jet, between, high, low
from iclbound.reference.expressions.syntax import Node, parse
from iclbound.reference.interval import BITS, Interval, Real, hull, sign
from iclbound.reference.precision import OutOfReachError

MAX_OPERATIONS = 50_000
_MOST_BITS = 7000
_COST_OF_AN_INVERSE = 10

_LOG_TERM = "((kl + ln(2*sqrt(n)/delta))/n)"
WRITTEN_OUT = {
    "hoeffding": "kl_budget(risk, 0, n, delta)",
    "mcallester": f"min(risk + sqrt({_LOG_TERM}/2), 1)",
    "maurer": f"kl_inv_upper(risk, {_LOG_TERM})",
    "maurer_sharp": "kl_inv_upper(risk, (kl + ln((1/2 + sqrt(2*n + 1/4))/delta))/n)",
    "pac_bayes_lambda": f"min(risk + {_LOG_TERM} + sqrt({_LOG_TERM}*({_LOG_TERM} + 2*risk)), 1)",
    "catoni": "min((1 - exp(-temperature*risk - (kl - ln(delta))/n))/(1 - exp(-temperature)), 1)",
    "kl_budget": "min(risk + sqrt((budget - ln(delta))/(2*n)), 1)",
    "bernstein": "min(risk + sqrt(2*variance*(budget - ln(delta))/n)"
    " + (budget - ln(delta))/(3*n), 1)",
    "sampled_maurer": "maurer(kl_inv_upper(risk, -ln(mc_delta)/draws), kl, n, delta)",
    "binary_kl": "q*ln(q/p) + (1 - q)*ln((1 - q)/(1 - p))",
}
"""The bounds in terms of the operations that `jets` can differentiate."""


def _maximum(x: Jet, y: Jet) -> Jet:
    return jets.negative(jets.minimum(jets.negative(x), jets.negative(y)))


_OPERATIONS: dict[str, Callable[..., Jet]] = {
    "+": jets.add,
    "-": lambda x, y: jets.add(x, jets.negative(y)),
    "*": jets.multiply,
    "/": lambda x, y: jets.multiply(x, jets.whole_power(y, -1)),
    "^": lambda x, y: jets.exp(jets.multiply(y, jets.ln(x))),
    "negative": jets.negative,
    "ln": jets.ln,
    "exp": jets.exp,
    "sqrt": jets.sqrt,
    "abs": lambda x: _maximum(x, jets.negative(x)),
    "min": jets.minimum,
    "max": _maximum,
    "kl_inv_upper": functools.partial(jets.kl_inverse, upper=True),
    "kl_inv_lower": functools.partial(jets.kl_inverse, upper=False),
}


def least_value(node: Node, constant: Callable[[Node], Real]) -> Interval:
    """Enclose a ``least`` node. `constant` evaluates what does not depend on the parameter."""
    return _Search(node, constant).run()


def best_place(node: Node, constant: Callable[[Node], Real]) -> Any:
    """Give an mpf within the range at which a ``least`` node's value is all but reached."""
    search = _Search(node, constant)
    search.run()
    return min(max(search.place, high(search.start)), low(search.stop))


class _Search:
    def __init__(self, node: Node, constant: Callable[[Node], Real]) -> None:
        if BITS.get() > _MOST_BITS:
            raise OutOfReachError(
                "a range is searched to about 2,000 digits at most: ask for fewer"
            )
        jets.context.prec = BITS.get()
        self.body, *limits = node.operands
        self.parameter, self.constant = node.name, constant
        self.constants: dict[int, Jet] = {}
        self.operations = 0
        values = [None if x.operation.endswith("inf") else constant(x) for x in limits]
        if values[0] is not None and values[1] is not None and sign(values[1] - values[0]) < 0:
            raise ValueError(f"the range of {self.parameter} is empty")
        self.start, self.stop = (
            jets.context.mpf(x.operation) if value is None else jets.enclosing(value)
            for x, value in zip(limits, values, strict=True)
        )
        self.best = jets.LINE
        """The enclosure with the least upper end, among those at single points."""
        self.place = mpmath.nan

    def run(self) -> Interval:
        order = itertools.count()  # Of pieces with equal floors, the oldest comes first.
        pieces = [(-mpmath.inf, next(order), low(self.start), high(self.stop))]
        while not self.is_settled(pieces[0][0]):
            inherited, _, start, stop = heapq.heappop(pieces)
            if self.operations > MAX_OPERATIONS:
                raise OutOfReachError(self.complaint(start, stop))
            floor, parts = self.examine(start, stop)
            for part in parts:
                heapq.heappush(pieces, (max(floor, inherited), next(order), *part))
        return hull(jets.point(min(pieces[0][0], low(self.best))), jets.point(high(self.best)))

    def complaint(self, start: Any, stop: Any) -> str:
        """Say where the search is stuck, which need not be where the extreme is."""
        place = min(start, stop, key=lambda x: (mpmath.isfinite(x), abs(x)))
        return (
            f"the extreme over {self.parameter} was not found within {MAX_OPERATIONS:,} steps. "
            f"Near {self.parameter} = {float(place):.3g} the formula may be infinite or flat, or "
            "have a form such as 0/0, 0*inf or inf - inf: keep the range away from there"
        )

    def is_settled(self, floor: Any) -> bool:
        """Tell whether the floor is as near the best value as rounding lets it come."""
        if self.best is jets.LINE or mpmath.isinf(floor):
            return False
        noise = self.best.delta + abs(self.best) / 2 ** BITS.get()
        return bool(floor >= low(self.best - 256 * noise))

    def examine(self, start: Any, stop: Any) -> tuple[Any, list[tuple[Any, Any]]]:
        """Give a floor under the formula on a piece, and the parts where its least value may be."""
        piece, cut = between(start, stop), _cut(start, stop)
        whole, halves = self.jet(piece), [(start, cut), (cut, stop)]
        floor = low(whole.value)
        if floor >= high(self.best):
            return floor, [(start, stop)]
        end = start if low(whole.slope) >= 0 else stop if high(whole.slope) <= 0 else mpmath.inf
        if mpmath.isfinite(end) and (at_end := self.offer(end)):
            return max(floor, low(at_end.value)), [(start, stop)]
        centre = self.offer(cut)
        if centre is None or mpmath.isinf(start) or mpmath.isinf(stop):
            return floor, halves
        step = piece - between(cut, cut)
        linear = centre.value + whole.slope * step
        quadratic = centre.value + centre.slope * step + whole.curvature * step**2 / 2
        floor = max(floor, low(linear), low(quadratic))
        if low(whole.curvature) <= 0:
            return floor, halves
        # The formula is convex here, so Newton's step encloses the place of its least value.
        floor = max(floor, low(centre.value - centre.slope**2 / (2 * whole.curvature)))
        newton = between(cut, cut) - centre.slope / whole.curvature
        near = between(*(min(max(x, start), stop) for x in (low(newton), high(newton))))
        return floor, [(low(near), high(near))] if 2 * near.delta < piece.delta else halves

    def offer(self, x: Any) -> Jet | None:
        """Evaluate at a point, and keep the value if it is the best. Give None at a pole."""
        # An end of the range is only enclosed, so a point within that may lie outside the range.
        place = between(x, x)
        place = self.start if x <= high(self.start) else self.stop if x >= low(self.stop) else place
        found = self.jet(place)
        if mpmath.isinf(low(found.value)) or mpmath.isinf(high(found.value)):
            return None
        if high(found.value) < high(self.best):
            self.best, self.place = found.value, x
        return found

    def jet(self, piece: Any) -> Jet:
        return self.evaluate(self.body, {self.parameter: Jet(piece, jets.ONE)})

    def evaluate(self, node: Node, scope: Mapping[str, Jet]) -> Jet:
        operation = node.operation
        if scope.keys().isdisjoint(node.names):
            if id(node) not in self.constants:
                self.constants[id(node)] = Jet(jets.enclosing(self.constant(node)))
            return self.constants[id(node)]
        self.operations += _COST_OF_AN_INVERSE if operation.startswith("kl_inv") else 1
        if operation == "name":
            return scope[node.name]
        operands = [self.evaluate(operand, scope) for operand in node.operands]
        if operation == "^" and scope.keys().isdisjoint(node.operands[1].names):
            power = self.constant(node.operands[1])
            if isinstance(power, Fraction) and power.denominator == 1 and abs(power) <= 1000:
                return jets.whole_power(operands[0], power.numerator)
        passed = {}
        for (argument, _), operand in zip(node.passed(), operands, strict=False):
            domain, passed[argument.name] = argument.domain, operand
            if high(operand.value) < domain.low or low(operand.value) > domain.high:
                raise ValueError(f"in {operation}, {argument.name} must be {domain} over the range")
        if operation in WRITTEN_OUT:
            return self.evaluate(_TREES[operation], passed)
        return _OPERATIONS[operation](*operands)


_TREES = {name: parse(text) for name, text in WRITTEN_OUT.items()}


def _cut(start: Any, stop: Any) -> Any:
    """Choose where to divide a piece: by ratio if it spans many magnitudes, else in the middle."""
    if start < 0 < stop:
        return mpmath.mp.zero
    if start < 0:
        mirrored = (mpmath.fneg(x, exact=True) for x in (stop, start))
        return mpmath.fneg(_cut(*mirrored), exact=True)
    if mpmath.isinf(stop):
        return max(mpmath.ldexp(start, 4), mpmath.mp.one)
    if start == 0:
        return min(mpmath.ldexp(stop, -2), mpmath.mp.one)
    if stop > mpmath.ldexp(start, 3):
        return mpmath.ldexp(1, (mpmath.mag(start) + mpmath.mag(stop)) // 2 - 1)
    return min(max(mpmath.ldexp(mpmath.fadd(start, stop, prec=BITS.get() + 8), -1), start), stop)
