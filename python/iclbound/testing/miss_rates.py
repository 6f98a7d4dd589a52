"""How often a bound on a binomial count misses, at the worst true risk."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from iclbound import bounds
from iclbound._support import checks
from iclbound._support.printing import percent
from iclbound._support.subnormals import keeps_subnormals
from iclbound.formulas import Side
from iclbound.reference import precision
from iclbound.reference.binomial import binomial_cdf
from iclbound.reference.interval import Real
from iclbound.testing.inequalities import Bound, Inequality

MAX_N = 100_000
_SCREENING_ERROR = 1e-6
"""More than the relative error of a probability summed in floats."""
_HIGHEST_PEAKS = 16

Runs: TypeAlias = list[tuple[int, int]]
"""Runs of consecutive counts, each as the count before it and its last."""


@dataclass(frozen=True)
class Coverage:
    """The greatest probability that a bound misses, and the true risk at which it does.

    The probability jumps where the true risk crosses a value of the bound, so `miss_rate` is
    usually its limit just past `risk`.
    """

    miss_rate: float
    risk: float
    n: int
    delta: float

    @property
    def holds(self) -> bool:
        """Whether the bound misses with probability at most delta, at every true risk."""
        return self.miss_rate <= self.delta

    def __str__(self) -> str:
        allowed = percent(self.delta, digits=15)
        shown = (percent(self.miss_rate, digits=digits) for digits in range(4, 18))
        rate = next((text for text in shown if self.holds or text != allowed), allowed)
        verdict = "holds" if self.holds else "does not hold"
        return (
            f"The bound {verdict} at n = {self.n:,}: it misses up to {rate} of the time, "
            f"near a true risk of {self.risk:.6g}. Delta allows {allowed}."
        )


@keeps_subnormals
def coverage(
    f: Bound,
    n: int,
    delta: float = 0.05,
    *,
    side: Side = None,
    fixed: Mapping[str, Any] | None = None,
) -> Coverage:
    """Find how often a bound on a count of errors misses the true risk, at worst.

    The probability is summed, and not simulated. For a bound that rises with the errors, every
    true risk is covered. Where one does not, the worst is found by a numerical search.

    Parameters
    ----------
    f
        A function ``f(errors, n, delta)``, or a formula over those. Either may take ``risk``,
        which is errors/n, by name.
    n
        The number of examples, up to 100,000.
    side
        ``"lower"`` for a lower bound. The default is the formula's own side, or else upper.
    fixed
        Values for any other arguments, by name.

    Raises
    ------
    ValueError
        If `f` has no value at some count.

    Examples
    --------
    >>> wald = coverage("risk + 1.645*sqrt(risk*(1 - risk)/n)", n=100)
    >>> wald.miss_rate, wald.risk, wald.holds
    (1.0, 0.0, False)
    """
    n, delta = checks.whole_number("n", n, most=MAX_N), checks.probability("delta", delta)
    bound = Inequality(f, ("errors", "risk", "n", "delta"), ("errors", "n", "delta"), fixed, side)
    limits = [Fraction(min(max(value, 0), 1)) for value in _values(bound, n, delta)]
    if not bound.by_name and n >= 10 and limits[0] < 1 == min(limits[1:]):
        raise ValueError(
            "the bound is 1 or more after a single error, as if it took the count for a rate: "
            "name its parameters errors or risk, n and delta"
        )
    is_lower = bound.side == "lower"
    if is_lower:  # It is an upper bound on the share of successes.
        limits = [1 - limit for limit in reversed(limits)]
    miss_rate, risk = _worst(sorted(_peaks(limits), reverse=True), n, delta)
    return Coverage(miss_rate, float(1 - risk if is_lower else risk), n, delta)


def _values(bound: Inequality, n: int, delta: float) -> list[float]:
    """Give the bound at each count of errors."""
    if bound.is_ours and "risk" not in bound.taken:  # A float's errors/n would not be exact.
        return list(bound.on(errors=np.arange(n + 1), n=n, delta=delta))
    return [bound.at(errors=k, risk=Fraction(k, n), n=n, delta=delta) for k in range(n + 1)]


class _Peak(NamedTuple):
    """A true risk, and the counts at which the bound is below it."""

    rough: float
    """The probability of those counts, summed in floats."""
    risk: Fraction
    runs: Runs

    def exact(self, n: int) -> tuple[float, Fraction]:
        def compute() -> Real:
            below = functools.partial(binomial_cdf, n=n, p=self.risk)
            return sum(below(last) - below(before) for before, last in self.runs)

        return float(precision.value(compute, 20)), self.risk


def _worst(peaks: list[_Peak], n: int, delta: float) -> tuple[float, Fraction]:
    """Sum exactly the highest peaks, which come first, and any other that could pass delta."""
    worst = max((peak.exact(n) for peak in peaks[:_HIGHEST_PEAKS]), default=(0.0, Fraction(1)))
    safe_risks = bounds.binomial_upper(np.arange(n + 1), n, delta).tolist()
    for peak in peaks[_HIGHEST_PEAKS:]:
        if worst[0] > delta or peak.rough < delta * (1 - _SCREENING_ERROR):
            break
        if peak.risk < safe_risks[peak.runs[-1][1]]:
            worst = max(worst, peak.exact(n))
    return worst


def _peaks(limits: list[Fraction]) -> Iterator[_Peak]:
    """Yield the worst true risk between each value of the bound and the next, if it may matter."""
    n = len(limits) - 1
    rough, highest = _rough_sum(n), 0.0
    order = sorted(range(n + 1), key=limits.__getitem__)
    levels = [*(limits[k] for k in order), Fraction(1)]
    edges: set[int] = set()
    for k, (start, stop) in zip(order, itertools.pairwise(levels), strict=True):
        edges ^= {k - 1, k}
        if start == stop:
            continue
        # The probability of all counts up to the last falls as the risk rises.
        lowest_counts = [(-1, max(edges))]
        if (ceiling := rough(start, lowest_counts)) < highest * (1 - _SCREENING_ERROR):
            continue
        ends = sorted(edges)
        peak = _Peak(ceiling, start, list(zip(ends[::2], ends[1::2], strict=True)))
        if peak.runs != lowest_counts:
            points = 8 + int(20 * math.sqrt(n * (stop - start)))
            for count in (points, *[6] * 14):
                step = (stop - start) / count
                risks = (start + i * step for i in range(count + 1))
                peak = max(_Peak(rough(risk, peak.runs), risk, peak.runs) for risk in risks)
                start, stop = max(peak.risk - step, start), min(peak.risk + step, stop)
        highest = max(highest, peak.rough)
        yield peak


def _rough_sum(n: int) -> Callable[[Fraction, Runs], float]:
    """Give a function that sums, in floats, the probability of some counts at a true risk."""
    counts = np.arange(n + 1.0)
    log_factorials = np.array([math.lgamma(k + 1) for k in range(n + 1)])
    log_choose = log_factorials[n] - log_factorials - log_factorials[::-1]

    def rough(risk: Fraction, runs: Runs) -> float:
        p, q = max(float(risk), 1e-320), max(float(1 - risk), 1e-320)
        # Terms further than this from a run's greatest are under 1e-13 of it.
        reach, total = int(8 * math.sqrt(n * p * q)) + 40, 0.0
        for before, last in runs:
            likeliest = min(max(int(n * p), before + 1), last)
            k = slice(max(likeliest - reach, before + 1), min(likeliest + reach, last) + 1)
            logs = log_choose[k] + counts[k] * math.log(p) + (n - counts[k]) * math.log(q)
            total += np.exp(logs).sum()
        return float(total)

    return rough
