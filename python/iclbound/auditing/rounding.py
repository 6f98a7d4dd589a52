"""Look for inputs that round to the printed ones and give the claimed value."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from iclbound.auditing.printed import Printed, values_of
from iclbound.auditing.rows import Row
from iclbound.formulas import Argument
from iclbound.reference.arguments import contains
from iclbound.reference.exact_value import ExactValue

_JUST_UNDER_HALF = Fraction(2**39 - 1, 2**40)
MOST_ROUNDED_NUMBERS = 100
"""A row with more is judged at its inputs as printed, since the search takes quadratic time."""
_BISECTIONS = 60
_TERNARY_STEPS = 25


def explains(row: Row, centre: ExactValue, miss: Callable[[ExactValue], int], digits: int) -> bool:
    """Tell whether the rounding of the inputs can account for the claim.

    `miss` gives 0 for a value that rounds to the claim, and otherwise the side that it is on. Each
    rounded input in turn moves to where it brings the value closest. A continuous value that passes
    the claim has met it on the way, so the answer yes is always backed by an input.
    """
    search = _Search(row, centre, miss, digits)
    coordinates = [
        (row.formula.names[name], *place)
        for name in row.arguments
        for place in _rounded(row.arguments, search.values, name)
    ]
    if len(coordinates) > MOST_ROUNDED_NUMBERS:
        return False
    trends = {argument.trend for argument, *_ in coordinates}
    if trends == {"rises"} and row.formula.result == "real":  # One corner settles it.
        for argument, printed, holder, key in coordinates:
            holder[key] = _ends(argument, printed)[search.side < 0]
        return miss(ExactValue(row.formula, search.values, digits)) != search.side
    sweeps = 2 if "turns" in trends else 1
    return any(search.move(*coordinate) for coordinate in coordinates * sweeps)


def _rounded(printed: Any, values: Any, key: Any) -> Iterator[tuple[Printed, Any, Any]]:
    """Yield each rounded number under `key`, with the container and key that hold its value."""
    if isinstance(printed[key], list):
        for index in range(len(printed[key])):
            yield from _rounded(printed[key], values[key], index)
    elif printed[key].unit:
        yield printed[key], values, key


def _ends(argument: Argument, printed: Printed) -> list[Fraction]:
    """Give the least and the greatest valid input that round to a printed one."""
    centre, reach = Fraction(printed.value), _JUST_UNDER_HALF * printed.unit
    return [x if contains(argument.domain, x) else centre for x in (centre - reach, centre + reach)]


def _copied(value: Any) -> Any:
    return [_copied(part) for part in value] if isinstance(value, list) else value


class _Search:
    def __init__(
        self, row: Row, centre: ExactValue, miss: Callable[[ExactValue], int], digits: int
    ) -> None:
        self.formula, self.miss, self.digits = row.formula, miss, digits
        self.values = {name: values_of(printed) for name, printed in row.arguments.items()}
        self.side = miss(centre)
        self.best = centre

    def move(self, argument: Argument, printed: Printed, holder: Any, key: Any) -> bool:
        """Move one input to its best place, and tell whether the claim was reached."""
        start = holder[key]

        def at(x: Fraction) -> ExactValue | None:
            holder[key] = x
            try:
                values = {name: _copied(value) for name, value in self.values.items()}
                return ExactValue(self.formula, values, self.digits)
            except ValueError:
                return None

        low, high = _ends(argument, printed)
        # Most formulas rise with most arguments, so the likelier end comes first.
        candidates = [low, high] if self.side > 0 else [high, low]
        if argument.trend == "turns":
            candidates.append(self._peak(at, low, high))
        place = start
        for x in candidates:
            value = None if x == start else at(x)
            if value is None or not self._is_closer(value, self.best):
                continue
            if self.miss(value) == self.side:
                place, self.best = x, value
                if argument.trend != "turns":
                    break
            elif not self._may_jump(argument.name) or self._met(at, place, x):
                return True
        holder[key] = place
        return False

    def _may_jump(self, name: str) -> bool:
        """Tell whether the value can pass the claim without meeting it: a count, or at a pole."""
        nodes = self.formula.tree.walk() if self.formula.tree else ()
        divisors = (x.operands[x.operation == "/"] for x in nodes if x.operation in ("/", "^"))
        return self.formula.result == "count" or any(name in x.names for x in divisors)

    def _is_closer(self, value: ExactValue | None, other: ExactValue | None) -> bool:
        if value is None or other is None:
            return value is not None
        return bool(value.high < other.low if self.side > 0 else value.low > other.high)

    def _peak(
        self, at: Callable[[Fraction], ExactValue | None], low: Fraction, high: Fraction
    ) -> Fraction:
        nudge = (high - low) / 1000
        if not all(
            self._is_closer(at(x + step), at(x)) for x, step in ((low, nudge), (high, -nudge))
        ):
            return low  # The best place is at an end.
        for _ in range(_TERNARY_STEPS):
            left, right = (33 * low + 31 * high) / 64, (31 * low + 33 * high) / 64
            low, high = (low, right) if self._is_closer(at(left), at(right)) else (left, high)
        return (low + high) / 2

    def _met(
        self, at: Callable[[Fraction], ExactValue | None], near: Fraction, far: Fraction
    ) -> bool:
        """Bisect between two inputs for one at which the value rounds to the claim."""
        x = far
        for _ in range(_BISECTIONS):
            value = at(x)
            if value is None or self.miss(value) == 0:
                return value is not None
            near, far = (x, far) if self.miss(value) == self.side else (near, x)
            x = (near + far) / 2
        return False
