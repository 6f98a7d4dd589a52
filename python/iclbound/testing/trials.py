"""Compare one call of an implementation with the exact value."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import itertools
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import mpmath

from iclbound.formulas import LARGEST_COUNT, Formula
from iclbound.reference import arguments
from iclbound.reference.exact_value import ExactValue
from iclbound.reference.user_formulas import UserFormula
from iclbound.testing.cases import Case, Kind, flat

_DIGITS = 20
_UNDERFLOW = 1e-280


@dataclass(frozen=True)
class Trial:
    """One call: what went in, what came out, and how far that is from the exact value."""

    arguments: dict[str, Any]
    returned: Any
    """The answer, or the exception that was raised in its place."""
    exact: str
    """To 20 digits."""
    error: float
    """Relative to the larger of the exact value and the empirical risk; inf if no number came."""
    kind: Kind
    """Everyday, extreme, or degenerate: with an argument at an end of its domain."""
    unsafe: bool
    inaccurate: bool
    fails: bool
    answered: bool = True

    def __str__(self) -> str:
        """Show the call so that it can be typed in again."""
        call = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        verb = "raised" if isinstance(self.returned, Exception) else "gave"
        return f"({call}) {verb} {self.returned!r}; exact {self.exact}"


@dataclass(frozen=True)
class Tester:
    """An implementation, what it should compute, and how well. The fields are those of `check`."""

    function: Callable[..., Any]
    formula: Formula
    trusted: Callable[..., Any] | None
    """The function whose answers are exact, if the formula has no value of its own."""
    tolerance: float
    atol: float
    unsafe_tolerance: float
    must_be_safe: bool
    capped: bool

    @functools.cached_property
    def _call(self) -> Callable[[Case], Any]:
        return _caller(self.function, self.formula)

    @functools.cached_property
    def _truth(self) -> Callable[[Case], ExactValue | _TrustedValue]:
        if self.trusted is None:
            return lambda case: ExactValue(
                self.formula, arguments.read(self.formula, case), _DIGITS
            )
        call = _caller(self.trusted, self.formula)
        return lambda case: _TrustedValue(call(case))

    def run(self, case: Case, kind: Kind) -> Trial | None:
        """Call the implementation on one case and measure its error, if the reference has one."""
        formula = self.formula
        try:
            truth = self._truth(case)
        except (ValueError, ArithmeticError):
            return None
        low = truth.low
        exact, shown = list(flat(low)), mpmath.nstr(low, _DIGITS)

        def unanswered(returned: Any) -> Trial:
            return Trial(case, returned, shown, math.inf, kind, False, True, True, answered=False)

        try:
            returned = self._call(case)
            numbers = list(flat(_fields(returned, formula)))
            if not self.capped and _is_a_listed_risk(formula):
                numbers = [min(x, 1) for x in numbers]
            answers = list(map(float, numbers))
        except Exception as error:
            if formula.result == "count" and LARGEST_COUNT < low < math.inf:  # Rightly refused.
                return Trial(case, error, shown, 0.0, kind, False, False, False)
            return unanswered(error)
        if len(answers) != len(exact) or any(map(math.isnan, answers)):
            return unanswered(returned)
        scale = max(_empirical_risk(formula, case), _largest_term(case))
        errors = [_error(x, y, scale) for x, y in zip(answers, exact, strict=True)]
        inaccurate = any(
            size > self.tolerance and not (self.atol and abs(x - float(y)) <= self.atol)
            for size, x, y in zip(errors, answers, exact, strict=True)
        )
        unsafe = any(
            truth.compare(_unrounded(numbers[index]), index) == (1 if side == "upper" else -1)
            for index, side in zip(range(len(numbers)), itertools.cycle(formula.sides))
            if side and (not self.unsafe_tolerance or errors[index] > self.unsafe_tolerance)
        )
        fails = inaccurate or (unsafe and self.must_be_safe)
        return Trial(case, returned, shown, max(errors), kind, unsafe, inaccurate, fails)


class _TrustedValue:
    """A trusted function's answer, with what a trial needs of an `ExactValue`."""

    def __init__(self, returned: Any) -> None:
        self._numbers = [arguments.exact(x, "the reference's answer") for x in flat(returned)]
        if not self._numbers or any(x != x for x in self._numbers):
            raise ValueError("the reference gave no number")
        rounded = [
            mpmath.fdiv(*x.as_integer_ratio(), prec=128)
            if isinstance(x, Fraction)
            else mpmath.mpf(x)
            for x in self._numbers
        ]
        self.low: Any = rounded if len(rounded) > 1 else rounded[0]

    def compare(self, number: arguments.Exact, index: int) -> int:
        return (self._numbers[index] > number) - (self._numbers[index] < number)


def _caller(function: Callable[..., Any], formula: Formula) -> Callable[[Case], Any]:
    """Pass cases to `function`: by name if it has all the names, and otherwise in order."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    usual = [argument for argument in formula.arguments if not argument.optional]
    named = {p.name for p in parameters if p.kind != p.POSITIONAL_ONLY}
    by_name = isinstance(function, Formula) and function.names.keys() == formula.names.keys()
    by_name = by_name or all(argument.name in named for argument in usual)
    positional = [a.name for a in usual if not (by_name or a.keyword_only)]

    def call(case: Case) -> Any:
        given = {name: copy.deepcopy(x) if isinstance(x, list) else x for name, x in case.items()}
        return function(*[given.pop(name) for name in positional], **given)

    return call


def _fields(returned: Any, formula: Formula) -> Any:
    """List the results of an object that has them as attributes."""
    names = [name for name, _ in formula.fields]
    has_them = names and all(hasattr(returned, name) for name in names)
    return [getattr(returned, name) for name in names] if has_them else returned


def _unrounded(answer: Any) -> arguments.Exact:
    """Keep the digits of an mpf or a fraction, whose nearest float may be on the other side."""
    if not isinstance(answer, float):
        with contextlib.suppress(TypeError, ValueError):
            return arguments.exact(answer)
    return float(answer)


def _is_a_listed_risk(formula: Formula) -> bool:
    is_listed = formula.rounds_safely and not isinstance(formula, UserFormula)
    return is_listed and formula.arguments[0].domain.high <= LARGEST_COUNT


def _empirical_risk(formula: Formula, case: Case) -> float:
    if formula.side is None:
        return 0.0
    if isinstance(losses := case.get("losses"), list):
        return math.fsum(losses) / len(losses)
    is_count = case.keys() >= {"errors", "n"}
    risk: float = case["errors"] / case["n"] if is_count else case.get("risk", 0.0)
    return max(risk, case.get("q", 0.0))


def _largest_term(case: Case) -> float:
    """Size up the scores of a prior predictive, whose differences are its log-probabilities."""
    terms = (
        abs(t * m) + t * t / case["precision"] / 2
        for row in case.get("features", ())
        for t, m in zip(row, case["mean"], strict=True)
    )
    return max(terms, default=0.0)


def _error(answer: float, exact: Any, scale: Any) -> float:
    """Give the relative error, which is nil where both numbers underflow or overflow."""
    if answer == exact or (abs(answer) <= _UNDERFLOW and -_UNDERFLOW <= exact <= _UNDERFLOW):
        return 0.0
    if math.isinf(answer):
        answer = math.copysign(sys.float_info.max, answer)
        if exact >= answer > 0 or exact <= answer < 0:
            return 0.0
    if mpmath.isinf(exact):
        return math.inf
    gap = mpmath.fsub(answer, exact, prec=53)
    return abs(float(mpmath.fdiv(gap, max(abs(exact), scale, _UNDERFLOW), prec=53)))
