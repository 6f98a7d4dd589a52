"""Run an implementation on edge cases and generated ones, and say how it fails."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random
from typing import Any

from iclbound._support import checks
from iclbound._support.subnormals import keeps_subnormals
from iclbound.formulas import FINITE, Formula, Side, get
from iclbound.reference.functions import Reference
from iclbound.reference.user_formulas import UserFormula, described, familiar, resolve
from iclbound.testing.cases import Case, Cases, Ranges
from iclbound.testing.reports import Report, report
from iclbound.testing.trials import Tester, Trial

_MOST_EXAMPLES = 1_000_000
_KL_ARGUMENTS = get("kl_inv_lower").names | get("binary_kl").names


class CheckError(AssertionError):
    """An implementation failed `check`."""

    @property
    def report(self) -> Report:
        """The figures behind the message."""
        report: Report = self.args[0]
        return report


@keeps_subnormals
def check(
    function: Callable[..., Any],
    reference: str | Formula | Callable[..., Any],
    *,
    tolerance: float | None = None,
    atol: float = 0.0,
    unsafe_tolerance: float = 0.0,
    safe: bool | None = None,
    side: Side = None,
    capped: bool = True,
    examples: int = 2000,
    seed: int = 0,
    ranges: Ranges | None = None,
) -> Report:
    """Test `function` against the exact values of a formula, or against another function.

    Parameters
    ----------
    function
        Called with the formula's arguments: by name if it has all their names, and otherwise in
        their order, with keyword-only ones by keyword.
    reference
        A formula's name or text, what `iclbound.formula` returns, or a function whose answers are
        taken as exact. Cases where it raises `ValueError` or `ArithmeticError` are left out.
    tolerance
        The largest error, relative to the larger of the exact value and the empirical risk.
        The default is what this package promises for the formula. Results below 1e-280 are exempt.
    atol
        An absolute error up to this is accurate enough too. It excuses nothing unsafe.
    unsafe_tolerance
        A relative error up to this does not count as unsafe.
    safe
        Whether an error on the unsafe side fails. By default it does, unless the formula has no
        side or is a paper's.
    side
        ``"upper"`` or ``"lower"``, for a reference that is text or a function.
    capped
        False lets a listed bound on a risk exceed 1, and counts that as 1.
    examples, seed
        How many cases to generate besides the edge cases, up to a million, and from which seed.
    ranges
        The (low, high) to keep an argument within, by name, or ``"typical"`` for everyday cases
        alone. The default is the whole domain.

    Raises
    ------
    AssertionError
        If any case fails. The message is the `Report`.
    """
    __tracebackhide__ = True
    if not callable(function):
        raise TypeError(f"function must be callable, not {type(function).__name__}")
    formula, trusted = _reference(reference, side, ranges)
    must_be_safe = formula.rounds_safely if safe is None else safe
    if must_be_safe and not any(formula.sides):
        raise ValueError(f"{formula.short_name} has no safe side: give `side`, if it is a bound")
    examples = checks.whole_number("examples", examples, most=_MOST_EXAMPLES)
    tester = Tester(
        function,
        formula,
        trusted,
        tolerance=_tolerance("tolerance", formula.tolerance if tolerance is None else tolerance),
        atol=_tolerance("atol", atol),
        unsafe_tolerance=_tolerance("unsafe_tolerance", unsafe_tolerance),
        must_be_safe=must_be_safe,
        capped=capped,
    )
    cases, random = Cases(formula, ranges), Random(checks.check_seed(seed))

    def attempt(case: Case) -> Trial | None:
        return tester.run(case, cases.kind(case))

    # Independent draws: Hypothesis mostly varies its earlier cases, and so finds far fewer faults.
    drawn = filter(cases.is_valid, (cases.draw(random) for _ in range(examples)))
    distinct = {repr(case): case for case in (*cases.edges(), *drawn)}.values()
    trials = [trial for trial in map(attempt, distinct) if trial]
    if not trials:
        raise ValueError(f"no input within these ranges is valid for {formula.short_name}")
    if all(t.kind != "everyday" for t in trials) and "everyday" in map(cases.kind, distinct):
        raise ValueError(
            f"{formula.short_name} has no value at any everyday input, so a pass would show "
            "little: give `ranges` in which it has one"
        )
    summed_up = functools.partial(report, formula, tester.tolerance, trials, len(distinct))
    smallest = min((trial for trial in trials if trial.fails), key=_size, default=None)
    if smallest is None:
        return summed_up(None)
    for name in smallest.arguments:
        simpler = map(attempt, cases.simpler(smallest.arguments, name))
        smallest = min(smallest, next((t for t in simpler if t and t.fails), smallest), key=_size)
    raise CheckError(summed_up(smallest))


def _tolerance(name: str, value: float) -> float:
    if not checks.number(name, value) >= 0:
        raise ValueError(f"{name} is {value}, but must be at least 0")
    return float(value)


def _size(trial: Trial) -> tuple[bool, int, float]:
    """Prefer an everyday input, then one that is short to write, and then the clearer failure."""
    return trial.kind != "everyday", len(repr(trial.arguments)), -trial.error


def _reference(
    given: str | Formula | Callable[..., Any], side: Side, ranges: Ranges | None
) -> tuple[Formula, Callable[..., Any] | None]:
    """Give the formula that describes the cases, and the function to trust, if there is one."""
    given = given.formula if isinstance(given, Reference) else given
    trusted = given if callable(given) and not isinstance(given, Formula) else None
    formula = _described(trusted, side) if trusted else resolve(given, side)  # type: ignore[arg-type]
    if isinstance(formula, UserFormula):
        if not formula.arguments:
            raise ValueError(f"{formula.name} has no arguments to vary")
        named = ranges if isinstance(ranges, Mapping) else {}
        for argument in formula.arguments:
            if argument.domain == FINITE and not argument.axes and argument.name not in named:
                raise ValueError(
                    f"nothing says what {argument.name} may be: "
                    f"give ranges={{{argument.name!r}: (low, high)}}"
                )
    return formula, trusted


def _described(function: Callable[..., Any], side: Side) -> Formula:
    """Describe a function by its parameters' names. Of those with defaults, only delta varies."""
    listed = tuple(
        replace(
            _KL_ARGUMENTS.get(name, familiar(name)),
            keyword_only=p.kind == p.KEYWORD_ONLY,
            optional=p.default is not p.empty and name != "delta",
        )
        for name, p in inspect.signature(function).parameters.items()
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        and (p.default is p.empty or name not in ("out", "where"))
    )
    return described(getattr(function, "__name__", "the reference"), side, listed)
