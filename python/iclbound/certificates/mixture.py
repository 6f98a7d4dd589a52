"""Certify drawing a candidate at random for each query."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from iclbound._core import certificates as core
from iclbound.certificate import Candidate, Certificate
from iclbound.certificates import arguments
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.results import Floats, Results, load
from iclbound.certificates.selection import fixed_in_advance, headline


def certify_mixture(
    table: TableLike,
    *,
    values: str | None = None,
    delta: float = 0.05,
    prior: ArrayLike | Mapping[str, float] | None = None,
    ids: Ids = None,
    clusters: bool = False,
    tried: int | None = None,
) -> Certificate:
    """Find weights for the candidates, and bound the risk of drawing one afresh for each query.

    The price of the selection is KL(weights || prior), which is small when many candidates are
    about equally good. Each candidate also gets a bound of its own, and all hold at once.

    `prior` gives a weight to each candidate, in order or by name, and must be fixed before seeing
    the results. It is uniform by default. The other arguments are those of `certify`.

    Raises
    ------
    ValueError
        Where `certify` does; if `prior` has a weight outside [0, 1e100], no positive one or the
        wrong length; or if `tried` exceeds the number of columns.

    Examples
    --------
    >>> table = {"a": [0, 0, 0, 1] * 50, "b": [1, 0, 0, 0] * 50, "c": [1, 1, 0, 1] * 50}
    >>> certificate = certify_mixture(table, values="errors")
    >>> certificate.weights.round(3).tolist()
    [0.5, 0.5, 0.0]
    >>> certificate.upper < certificate.candidate("a").upper
    True
    """
    delta = arguments.probability("delta", delta)
    results = load(table, values, ids, clusters)
    tried = results.tried(tried)
    results.refuse_survivors("a mixture", tried)
    masses = np.ones(tried) if prior is None else _prior(prior, results)
    bets = mixture_bets(results.n, delta)

    means, log_wealth = results.log_wealth(bets)
    upper, kl, weights, uppers = core.best_mixture(log_wealth, masses, bets, results.n, delta)
    empirical = min(1.0, float((weights * means).sum()))
    assumptions = [
        fixed_in_advance(tried),
        "The bound is on the risk of drawing a candidate by its weight afresh for each query.",
    ]
    if prior is not None:
        assumptions.append("The prior was fixed before seeing these examples.")
    return Certificate(
        **headline(Candidate("mixture", empirical, None, upper)),
        **results.fields(*assumptions),
        delta=delta,
        tried=tried,
        method="mixture",
        theorem="betting_mixture_valid",
        candidates=tuple(results.candidates(means, uppers)),
        share=delta,
        bets=bets,
        weights=weights,
        prior=None if prior is None else tuple(masses.tolist()),
        kl=kl,
    )


def mixture_bets(n: int, delta: float) -> tuple[float, ...]:
    """Return a mixture's bets: stakes that double from the best one for the largest variance."""
    stakes = [math.sqrt(8 * -math.log(delta) / n)]
    while stakes[-1] < 3:
        stakes.append(2 * stakes[-1])
    return tuple(-math.expm1(-min(6, stake)) for stake in stakes)


def _prior(prior: ArrayLike | Mapping[str, float], results: Results) -> Floats:
    if hasattr(prior, "items"):
        by_name = {str(name): mass for name, mass in prior.items()}
        if odd := set(by_name) ^ set(results.names):
            raise ValueError(f"prior must name exactly the candidates, but see {min(odd)!r}")
        prior = [by_name[name] for name in results.names]
    try:
        masses = np.array(prior, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"prior must hold numbers: {error}") from None
    if masses.shape != (len(results.names),):
        raise ValueError(
            f"prior needs a weight for each of the {len(results.names)} candidates, "
            f"but its shape is {masses.shape}"
        )
    if not (masses.min() >= 0 and 0 < masses.max() <= 1e100):
        raise ValueError("the weights in prior must be from 0 to 1e100, and not all 0")
    return masses
