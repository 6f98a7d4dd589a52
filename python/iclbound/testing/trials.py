"""Compare one call of an implementation with the exact value."""

from __future__ import annotations

import contextlib
import copy
import inspect
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import mpmath

from iclbound.formulas import LARGEST_COUNT, Formula
from iclbound.reference import arguments
from iclbound.reference.exact_value import ExactValue
from iclbound.testing.cases import Case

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
    unsafe: bool
    answered: bool = True

    def __str__(self) -> str:
        """Show the call so that it can be typed in again."""
        call = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        verb = "raised" if isinstance(self.returned, Exception) else "gave"
        return f"({call}) {verb} {self.returned!r}; exact {self.exact}"


def caller(function: Callable[..., Any], formula: Formula) -> Callable[[Case], Any]:
    """Pass cases to `function`: by name if it has all the names, and otherwise in order."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    by_name = formula.names.keys() <= {p.name for p in parameters if p.kind != p.POSITIONAL_ONLY}
    positional = [a.name for a in formula.arguments if not (by_name or a.keyword_only)]

    def call(case: Case) -> Any:
        given = {name: copy.deepcopy(x) if isinstance(x, list) else x for name, x in case.items()}
        return function(*[given.pop(name) for name in positional], **given)

    return call


def run(call: Callable[[Case], Any], formula: Formula, case: Case, *, capped: bool) -> Trial:
    """Call an implementation on one case and measure its error."""
    truth = ExactValue(formula, arguments.read(formula, case), _DIGITS)
    low = truth.low
    exact, shown = list(_flat(low)), mpmath.nstr(low, _DIGITS)
    try:
        returned = call(case)
        answers = [float(x) for x in _flat(returned)]
    except Exception as error:
        refused = formula.result == "count" and LARGEST_COUNT < low < math.inf
        return Trial(case, error, shown, 0.0 if refused else math.inf, False, answered=refused)
    if len(answers) != len(exact) or any(map(math.isnan, answers)):
        return Trial(case, returned, shown, math.inf, unsafe=False, answered=False)
    unrounded = _unrounded(next(_flat(returned), 0.0))
    if not capped and formula.rounds_safely and _is_a_risk(formula):
        answers, unrounded = [min(answers[0], 1.0)], min(unrounded, 1.0)
    is_array = formula.result == "array"
    scale = _largest_term(case) if is_array else _empirical_risk(formula, case)
    error_size = max(_error(x, y, scale) for x, y in zip(answers, exact, strict=True))
    wrong_side = 1 if formula.side == "upper" else -1
    unsafe = formula.side is not None and truth.compare(unrounded) == wrong_side
    return Trial(case, returned, shown, error_size, unsafe)


def _unrounded(answer: Any) -> arguments.Exact:
    """Keep the digits of an mpf or a fraction, whose nearest float may be on the other side."""
    if not isinstance(answer, float):
        with contextlib.suppress(TypeError, ValueError):
            return arguments.exact(answer)
    return float(answer)


def _flat(result: Any) -> Iterator[Any]:
    result = result.tolist() if hasattr(result, "tolist") else result
    if isinstance(result, list | tuple):
        for part in result:
            yield from _flat(part)
    else:
        yield result


def _is_a_risk(formula: Formula) -> bool:
    return formula.arguments[0].name in ("risk", "q", "errors")


def _empirical_risk(formula: Formula, case: Case) -> float:
    if formula.side is None:
        return 0.0
    risk: float = case["errors"] / case["n"] if "errors" in case else case.get("risk", 0.0)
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
