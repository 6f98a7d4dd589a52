"""Certify drawing a candidate at random for each query."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from iclbound._core import certificates as core
from iclbound._support.arrays import Floats
from iclbound._support.checks import probability
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.candidates import (
    Candidate,
    CertifiedLosses,
    counted_candidates,
    fixed_in_advance,
)
from iclbound.certificates.checked import CheckedTable, check_table
from iclbound.certificates.fields import NonNegative, Share, UnitArray
from iclbound.certificates.findings import Findings
from iclbound.certificates.gate import requested_gate
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.means import grid_faults
from iclbound.certificates.risk import RiskCertificate, headline
from iclbound.certificates.script import Script
from iclbound.certificates.units import allowing_for

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Mixture(RiskCertificate):
    """A bound on the risk of drawing a candidate by its weight. `best` is "mixture".

    Attributes
    ----------
    weights, prior
        Each candidate's probability (they sum to exactly 1), and its weight in the prior, which is
        divided by its exact sum and is uniform if None.
    kl
        At least KL(weights || prior).
    bets
        The grid of bets, fixed before the data.
    """

    method_names = ("mixture",)

    weights: UnitArray
    prior: tuple[NonNegative, ...] | None = None
    kl: NonNegative
    bets: tuple[Share, ...]

    def own_theorem(self) -> str:
        return "betting_mixture_valid"

    def claim(self) -> str:
        return self.bounded("the mixture") + allowing_for(self.tried, "its weights over")

    def findings(self) -> Findings:
        found = super().findings()
        weights = {one.name: w for one, w in zip(self.candidates, self.weights, strict=True)}
        lines = [
            replace(line, details={**line.details, "weight": f"{weights[line.name]:.4f}"})
            for line in found.lines
        ]
        marks = {"the mixture's bound": float(self.units.mean(self.upper))}
        return replace(found, lines=lines, marks=marks)

    def to_frame(self) -> DataFrame:
        """Return the candidates as a data frame, with their weights."""
        return super().to_frame().assign(weight=self.weights)

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "share", self.share, 1

    def reported_faults(self) -> Iterator[str]:
        if self.best != "mixture":
            yield "it reports the mixture's bound under another name"
        masses = (1.0,) * len(self.weights) if self.prior is None else self.prior
        if not self.tried == len(self.candidates) == len(self.weights) == len(masses):
            yield f"it needs results and weights for all {self.tried:,} candidates tried"
        for candidate, mass in zip(self.candidates, masses, strict=True):
            if mass == 0 and candidate.upper < 1:
                yield f"{candidate.name!r} has a bound, but no weight in the prior"
        means = [candidate.empirical for candidate in self.candidates]
        yield from self.empirical_faults(float(self.weights @ means))

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        yield from super().faults(evidence)
        yield from grid_faults(self.bets, mixture_bets(self.n, self.delta))

    def write_proof(self, script: Script, evidence: CertifiedLosses) -> None:
        masses = self.prior or (1.0,) * self.tried
        uppers = [(i, one.upper, repr(one.name)) for i, one in enumerate(self.candidates)]
        complaint = "the weights do not sum to 1, or kl is below their divergence from the prior"
        script.explain("weights", complaint)
        script.conclude(
            "Mixture",
            {
                **self.plan(),
                "n": self.n,
                "bets": script.define_list("grid", self.bets),
                "masses": script.define_list("prior_masses", masses),
                "mass": sum(map(Fraction, masses), Fraction()),
            },
            table=script.define_list("columns", map(script.sample, evidence.upper.T)),
            chosen=script.define_list("chosen_weights", self.weights.tolist()),
            kl=self.kl,
            upper=script.bound("upper", self.upper, "the mixture"),
            uppers=script.findings("uppers", compress(uppers, masses)),
        )


@keeps_subnormals
def certify_mixture(
    table: TableLike,
    *,
    values: str | None = None,
    delta: float = 0.05,
    prior: ArrayLike | Mapping[str, float] | None = None,
    scale: tuple[float, float] | None = None,
    ids: Ids = None,
    clusters: bool = False,
    tried: int | None = None,
    max_risk: float | None = None,
    min_score: float | None = None,
    require: str | None = None,
) -> Mixture:
    """Find weights for the candidates, and bound the risk of drawing one afresh for each query.

    The price of the selection is KL(weights || prior), which is small when many candidates are
    about equally good. Each candidate also gets a bound of its own, and all hold at once.

    `prior` gives a weight to each candidate, in order or by name, and must be fixed before seeing
    the results. It is uniform by default. The other arguments are those of `certify`; in a gate,
    ``require="any"`` holds the mixture to the limit, and "all" each candidate too.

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
    delta = probability("delta", delta)
    gate = requested_gate(delta, require, max_risk=max_risk, min_score=min_score)
    checked = check_table(table, values, ids, clusters, scale=scale)
    if gate is not None:
        if gate.require is None and len(checked.names) > 1:
            raise ValueError(
                f"say what must meet {gate.option} ({gate.flag}): the mixture (--require any), or "
                "every candidate too (--require all)"
            )
        gate.check(checked.units)
    tried = checked.tried(tried)
    checked.refuse_survivors("a mixture", tried)
    masses = np.ones(tried) if prior is None else _prior(prior, checked)
    bets = mixture_bets(checked.n, delta)

    means, log_wealth = checked.log_wealth(bets)
    upper, kl, weights, uppers = core.best_mixture(log_wealth, masses, bets, checked.n, delta)
    empirical = min(1.0, float((weights * means).sum()))
    assumptions = [
        fixed_in_advance(tried),
        "The bound is on the risk of drawing a candidate by its weight afresh for each query.",
    ]
    if prior is not None:
        assumptions.append("The prior was fixed before seeing these examples.")
    return Mixture(
        **headline(Candidate("mixture", empirical, None, upper), checked.units),
        **checked.fields(*assumptions),
        method="mixture",
        delta=delta,
        tried=tried,
        candidates=counted_candidates(checked, means, uppers),
        share=delta,
        bets=bets,
        weights=weights,
        prior=None if prior is None else tuple(masses.tolist()),
        kl=kl,
    ).held_to(gate)


def mixture_bets(n: int, delta: float) -> tuple[float, ...]:
    """Return a mixture's bets: stakes that double from the best one for the largest variance."""
    stakes = [math.sqrt(8 * -math.log(delta) / n)]
    while stakes[-1] < 3:
        stakes.append(2 * stakes[-1])
    return tuple(-math.expm1(-min(6, stake)) for stake in stakes)


def _prior(prior: ArrayLike | Mapping[str, float], table: CheckedTable) -> Floats:
    masses = table.for_each_candidate("prior", prior)
    if not (masses.min() >= 0 and 0 < masses.max() <= 1e100):
        raise ValueError("the weights in prior must be from 0 to 1e100, and not all 0")
    return masses
