"""The formulas of `iclbound.bounds`, to any number of digits.

Each takes the same arguments and ``digits=50``, at most 10,000. Text or a fraction means that
exact number, and a float that exact binary64.

Examples
--------
>>> import mpmath
>>> mpmath.nstr(kl_inv_upper("0.3", "0.05"), 12)
'0.454596833836'
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from iclbound.reference import gaffke
from iclbound.reference.binomial import binomial_logit
from iclbound.reference.functions import Reference
from iclbound.reference.interval import (
    Interval,
    Real,
    exp,
    expm1,
    interval,
    log,
    minimum,
    sign,
    sqrt,
)
from iclbound.reference.inverses import kl_lower, kl_upper
from iclbound.reference.vectors import aligned


def complexity(kl: Real, n: Fraction | int, delta: Fraction) -> Interval:
    """Give KL + ln(2 sqrt(n)/delta), the numerator that many of the bounds share."""
    return log(4 * interval(n) / interval(delta) ** 2) / 2 + kl


@Reference
def kl_inv_upper(q: Real, c: Real) -> Real:
    """Give the largest p with kl(q, p) <= c."""
    return kl_upper(q, c)


@Reference
def kl_inv_lower(q: Real, c: Real) -> Real:
    """Give the smallest p with kl(q, p) <= c."""
    return kl_lower(q, c)


@Reference
def binomial_upper(errors: Fraction, n: Fraction, delta: Fraction) -> Real:
    """Give the u with P(Binomial(n, u) <= errors) = delta, or 1 if errors = n."""
    if errors == n:
        return 1
    if n == 1:
        return 1 - delta
    return 1 / (1 + exp(-binomial_logit(int(errors), int(n), delta)))


@Reference
def binomial_lower(errors: Fraction, n: Fraction, delta: Fraction) -> Real:
    """Give the u with P(Binomial(n, u) >= errors) = delta, or 0 if errors = 0."""
    if errors == 0:
        return 0
    if n == 1:
        return delta
    return 1 / (1 + exp(binomial_logit(int(n - errors), int(n), delta)))


@Reference
def gaffke_upper(losses: Any, delta: Fraction) -> Real:
    """Give the upper delta-quantile of a uniformly weighted average of the losses and a 1."""
    return 1 - gaffke.lower_limit([1 - loss for (loss,) in aligned(losses=losses)], delta)


@Reference
def gaffke_lower(losses: Any, delta: Fraction) -> Real:
    """Give the delta-quantile of a uniformly weighted average of the losses and a 0."""
    return gaffke.lower_limit([loss for (loss,) in aligned(losses=losses)], delta)


@Reference
def hoeffding(risk: Fraction, n: Fraction, delta: Fraction) -> Real:
    """Give risk + sqrt(ln(1/delta)/2n), at most 1."""
    return minimum(risk + sqrt(-log(delta) / (2 * n)), 1)


@Reference
def mcallester(risk: Fraction, kl: Real, n: Fraction, delta: Fraction) -> Real:
    """Give risk + sqrt((kl + ln(2 sqrt(n)/delta))/2n), at most 1."""
    return minimum(risk + sqrt(complexity(kl, n, delta) / (2 * n)), 1)


@Reference
def maurer(risk: Fraction, kl: Real, n: Fraction, delta: Fraction) -> Real:
    """Give the upper kl inverse of the risk at (kl + ln(2 sqrt(n)/delta))/n."""
    return kl_upper(risk, complexity(kl, n, delta) / n)


@Reference
def maurer_sharp(risk: Fraction, kl: Real, n: Fraction, delta: Fraction) -> Real:
    """Give `maurer` with 1/2 + sqrt(2n + 1/4) in place of 2 sqrt(n)."""
    moment = Fraction(1, 2) + sqrt(2 * n + Fraction(1, 4))
    return kl_upper(risk, (kl + log(moment / delta)) / n)


@Reference
def pac_bayes_lambda(risk: Fraction, kl: Real, n: Fraction, delta: Fraction) -> Real:
    """Give the PAC-Bayes-lambda bound at its best lambda, at most 1."""
    cost = complexity(kl, n, delta) / n
    best = 2 / (interval(sqrt(2 * interval(risk) / cost + 1)) + 1)
    return minimum((risk + cost / best) / (1 - best / 2), 1)


@Reference
def catoni(risk: Fraction, kl: Real, n: Fraction, delta: Fraction, temperature: Real) -> Real:
    """Give (1 - exp(-t risk - (kl + ln(1/delta))/n))/(1 - exp(-t)), at most 1."""
    return minimum(expm1(-temperature * risk - (kl - log(delta)) / n) / expm1(-temperature), 1)


@Reference
def kl_budget(risk: Fraction, budget: Real, n: Fraction, delta: Fraction) -> Real:
    """Give risk + sqrt((budget + ln(1/delta))/2n), at most 1."""
    return minimum(risk + sqrt((budget - log(delta)) / (2 * n)), 1)


@Reference
def bernstein(
    risk: Fraction, variance: Fraction, budget: Real, n: Fraction, delta: Fraction
) -> Real:
    """Give risk + sqrt(2 variance B/n) + B/3n with B = budget + ln(1/delta), at most 1."""
    cost = (budget - log(delta)) / n
    return minimum(risk + sqrt(2 * variance * cost) + cost / 3, 1)


@Reference
def sampled_maurer(
    risk: Fraction, kl: Real, n: Fraction, delta: Fraction, draws: Fraction, mc_delta: Fraction
) -> Real:
    """Give `maurer` at the upper kl inverse of the risk at ln(1/mc_delta)/draws."""
    return kl_upper(kl_upper(risk, -log(mc_delta) / draws), complexity(kl, n, delta) / n)


@Reference
def binary_kl(q: Real, p: Real) -> Real | float:
    """Give the KL divergence of Bernoulli(q) from Bernoulli(p)."""
    pairs: list[Any] = [(a, b) for a, b in ((q, p), (1 - q, 1 - p)) if sign(a)]
    if any(sign(b) == 0 for _, b in pairs):
        return math.inf
    return sum(a * log(a / b) for a, b in pairs)


@Reference
def gaussian_kl(mean: Any, var: Any, prior_mean: Any, prior_var: Any) -> Real:
    """Give the KL divergence of one diagonal Gaussian from another."""
    total: Real = 0
    for m, v, m0, v0 in aligned(mean=mean, var=var, prior_mean=prior_mean, prior_var=prior_var):
        ratio = v / v0
        total += interval(m - m0) ** 2 / v0 + (interval(ratio - 1) - log(ratio))
    return interval(total) / 2
