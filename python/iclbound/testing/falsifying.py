"""Search for a problem on which a PAC-Bayes bound fails more often than delta."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from iclbound import bounds
from iclbound._support import checks
from iclbound._support.subnormals import keeps_subnormals
from iclbound.reference import precision
from iclbound.reference.binomial import binomial_cdf
from iclbound.reference.interval import Real, exp, log1p
from iclbound.testing import small_problems
from iclbound.testing.counterexamples import Counterexample, IndependentHypotheses
from iclbound.testing.inequalities import Bound, Inequality
from iclbound.testing.small_problems import MARGIN

MAX_N = 100_000
_ARGUMENTS = ("risk", "kl", "n", "delta")
_DELTAS = (0.05, 0.001, 0.2, 0.5, 0.8, 0.9, 0.95, 0.99)
_SIZES = (1, 2, 3, 5, 10, 30, 100, 1000, 10_000)
_HYPOTHESES = (1, 2, 10, 100, 10**4, 10**8, 10**16, 10**40, 10**100, 10**250)


@keeps_subnormals
def falsify(
    f: Bound,
    *,
    n: int | Iterable[int] | None = None,
    delta: float | Iterable[float] | None = None,
    seed: int = 0,
    fixed: Mapping[str, Any] | None = None,
) -> Counterexample | None:
    """Search for a counterexample to a PAC-Bayes bound. None means none found, and is no proof.

    The claim under test is that, with probability 1 - delta, every posterior's true risk is at most
    `f`, for losses of 0 or 1. Two kinds of problem are tried, since both can be summed exactly: the
    best of up to 1e250 independent hypotheses, and, for n up to 8, two or three outcomes with any
    prior. A failure counts only if the true risk is over 1e-7 above the bound.

    Parameters
    ----------
    f
        A function ``f(risk, kl, n, delta)``, or a formula over those. A function with only these
        names may have them in any order.
    n, delta
        One value or several to try. By default n runs from 1 to 10,000, and delta over 0.05, 0.001
        and then upwards to 0.99; it is 0.05 if `f` takes no delta. The first counterexample is
        returned. n is at most 100,000.
    seed
        Another seed tries other small problems.
    fixed
        Values for any other arguments, by name.

    Raises
    ------
    ValueError
        If `f` has no value at some input, or is a lower bound.

    Examples
    --------
    >>> found = falsify("hoeffding(risk, n, delta)")  # It lacks the KL.
    >>> found.delta, found.probability > found.delta
    (0.05, True)
    """
    bound = Inequality(f, _ARGUMENTS, _ARGUMENTS, fixed)
    if bound.side != "upper":
        raise ValueError("falsify tests an upper bound: write 1 - f(1 - risk, ...) for a lower one")
    sizes = [checks.whole_number("n", x, most=MAX_N) for x in _several("n", n, _SIZES)]
    usual = _DELTAS if "delta" in bound.taken else _DELTAS[:1]
    deltas = [checks.probability("delta", x) for x in _several("delta", delta, usual)]
    if n is None:
        try:
            bound.at(risk=0, kl=1, n=1, delta=deltas[0])
        except ValueError:  # Many bounds divide by n - 1.
            sizes.remove(1)
    random = np.random.default_rng(checks.check_seed(seed))
    for level in deltas:
        for size in sizes:
            if found := _best_of_many(bound, size, level):
                return found
        for size in sizes:
            if small := small_problems.search(bound, size, level, random):
                return small
    return None


def _several(name: str, given: Any, default: tuple[float, ...]) -> list[Any]:
    values: list[Any] = np.ravel(default if given is None else given).tolist()
    if not values:
        raise ValueError(f"{name} is empty")
    return values


def _best_of_many(bound: Inequality, n: int, delta: float) -> IndependentHypotheses | None:
    """Compare the bound with the least that is valid for the best of M independent hypotheses.

    That is the binomial limit at the share s with 1 - (1 - s)^M = delta.
    """
    spread = np.concatenate([np.linspace(0, n - 1, 33), np.geomspace(1, n, 12) - 1])
    errors = np.unique(spread.round())
    for count in _HYPOTHESES:
        claimed = bound.on(risk=errors / n, kl=math.log(count), n=n, delta=delta)
        needed = bounds.binomial_upper(
            errors, n, max(-math.expm1(math.log1p(-delta) / count), 1e-300)
        )
        # A bound need not rise with the errors, so all smaller counts must fail too.
        floor = np.maximum(np.maximum.accumulate(claimed), 0) + 2 * MARGIN
        best = (needed - floor).argmax()
        if needed[best] > floor[best]:
            true_risk = _short_decimal(floor[best], (floor[best] + needed[best]) / 2)
            if found := _confirmed(bound, n, delta, count, true_risk, int(errors[best])):
                return found
    return None


def _short_decimal(low: float, high: float) -> Fraction:
    choices = (Fraction(math.ceil(Fraction(low) * 10**places), 10**places) for places in range(18))
    return next((x for x in choices if x <= high), Fraction(low))


def _confirmed(
    bound: Inequality, n: int, delta: float, count: int, true_risk: Fraction, most_errors: int
) -> IndependentHypotheses | None:
    """Evaluate the bound at each count of errors while it fails, and sum the probability."""
    failing = []
    for k in range(n + 1):
        if bound.at(risk=Fraction(k, n), kl=math.log(count), n=n, delta=delta) + MARGIN < true_risk:
            failing.append(k)
        elif k >= most_errors:
            break

    def all_above(k: int) -> Real:
        return 0 if k == n else exp(count * log1p(-binomial_cdf(k, n, true_risk)))

    def compute() -> Real:
        counts = set(failing)
        starts = [all_above(k - 1) for k in failing if k - 1 not in counts]
        return sum(starts) - sum(all_above(k) for k in failing if k + 1 not in counts)

    probability = float(precision.value(compute, 20))
    if probability <= delta:
        return None
    return IndependentHypotheses(n, delta, probability, count, true_risk, tuple(failing))
