"""A bound on the mean of the worst share of the examples.

That mean is t + E (loss - t)+ / share at the true quantile t. Two order statistics enclose t. The
excess over t falls as t rises, so Gaffke's bound at the start of each piece of that interval covers
the whole piece.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from iclbound._core import certificates as core
from iclbound._support.arrays import Floats
from iclbound._support.checks import probability
from iclbound._support.frames import to_frame
from iclbound._support.printing import percent
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.candidates import (
    MOST_VERIFIED_LOSSES,
    CertifiedLosses,
    TableCertificate,
    fixed_in_advance,
    mean_faults,
)
from iclbound.certificates.checked import check_table
from iclbound.certificates.fields import Share, Unit
from iclbound.certificates.findings import Finding, Findings
from iclbound.certificates.gate import Gate, requested_gate
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.means import (
    MOST_VERIFIED_WORK,
    bound_mean,
    seen_of_mean,
    workload_of_walks,
)
from iclbound.certificates.script import Script, record
from iclbound.certificates.thresholds import Threshold, least_threshold
from iclbound.certificates.units import allowing_for, safe_float, subject

if TYPE_CHECKING:
    from pandas import DataFrame

_PIECES = 16
# Each end of the interval gets a twentieth of delta, and the excess nine tenths.
_END_PARTS = 20
_NO_THRESHOLD = Threshold(0.0, 0, 0.0)


@dataclass(frozen=True)
class Piece:
    """A piece of the interval, and a bound on the mean of (loss - start)+ / (1 - start)."""

    start: Unit
    end: Unit
    excess: Unit
    bet: Share | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TailMean(TableCertificate):
    """The worst part `tail` of all examples have a mean loss of at most `upper`.

    Attributes
    ----------
    best, empirical, upper
        The candidate's name, and its tail's observed and greatest true mean, as risks in [0, 1].
    low, high, pieces
        Thresholds on minus the loss and on the loss, which enclose the quantile, and the bounds
        between them. An end that is None is 0 or 1. A bound of 1 has no pieces.
    share, end_share
        The part of `delta` spent on the excess, and on each end.
    """

    method_names = ("tail_mean",)
    gate_options = ("max_risk", "min_score")

    best: str
    tail: Share
    empirical: Unit
    upper: Unit
    low: Threshold | None
    high: Threshold | None
    pieces: tuple[Piece, ...]
    share: Share
    end_share: Share

    def own_theorem(self) -> str:
        return "tail_mean_valid"

    def claim(self) -> str:
        units, part = self.units, percent(Decimal(repr(self.tail)), "upper", 12)
        return (
            f"the {units.measure} of {subject(self.best)} on its worst {part} of examples drawn "
            f"the same way is {units.extent(*units.range(None, self.upper))}"
            f"{allowing_for(self.tried)}"
        )

    def findings(self) -> Findings:
        units = self.units
        observed = float(units.mean(self.empirical))
        line = Finding(self.best, observed, *units.range(None, self.upper), True)
        limit = None if self.gate is None else self.gate.as_mean(units)
        return Findings("candidate", f"{units.measure} of the tail", [line], units.ends, limit)

    def to_frame(self) -> DataFrame:
        return to_frame([{"name": self.best, "empirical": self.empirical, "upper": self.upper}])

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "end_share", self.end_share, _END_PARTS * self.tried

    def decided(self, gate: Gate) -> Gate:
        return gate.applied(self.best, self.upper, self.units)

    def evidence(self, *data: TableLike, ids: Ids = None) -> CertifiedLosses:
        table = self.checked_table(data, ids, [self.best])
        return CertifiedLosses.of(table.losses(), table.losses(upward=False))

    def workload(self, evidence: CertifiedLosses | None) -> Iterator[tuple[int, int, str]]:
        if evidence is not None and self.pieces:
            above = np.unique(evidence.upper[evidence.upper > self.pieces[0].start])
            yield len(self.pieces) * len(above), MOST_VERIFIED_LOSSES, "distinct losses in its tail"
        yield workload_of_walks(sum(piece.bet is None for piece in self.pieces), self.n)

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        yield from super().faults(evidence)
        if self.share < _excess_share(self.end_share):
            yield "share is not nine tenths of delta / tried"
        if any(one.end != after.start for one, after in pairwise(self.pieces)):
            yield "its pieces do not join"
        if evidence is not None:
            above, below = evidence.upper[:, 0], evidence.lower[:, 0]
            yield from (self.low.faults(-below) if self.low else ())
            yield from (self.high.faults(above) if self.high else ())
            yield from mean_faults(self.best, self.empirical, _observed(above, self.tail))

    def write_proof(self, script: Script, evidence: CertifiedLosses) -> None:
        pieces = []
        for position, piece in enumerate(self.pieces):
            seen = seen_of_mean(script, _excesses(evidence.upper.T, piece.start)[0], piece.bet)
            pieces.append(record(till=piece.end, excesses=record(seen=seen, claimed=piece.excess)))
            script.bound("upper", self.upper, "the tail's mean", position=position)
        plan = {"n": self.n, "tried": self.tried, "delta": self.delta, "share": self.share}
        script.conclude(
            "TailMean",
            {**plan, "end_share": self.end_share, "tail": self.tail},
            has_low=self.low is not None,
            low=(self.low or _NO_THRESHOLD).as_record(),
            has_high=self.high is not None,
            high=(self.high or _NO_THRESHOLD).as_record(),
            start=self.pieces[0].start if self.pieces else 0.0,
            pieces=script.define_list("listed", pieces),
            upper=script.bound("upper", self.upper, "the tail's mean"),
        )


def _excess_share(end_share: float) -> float:
    return math.nextafter((_END_PARTS - 2) * end_share, 0)


def _excesses(losses: Floats, start: float) -> Floats:
    """Return (loss - start)+ / (1 - start), rounded up, for a block of losses."""
    excesses = np.zeros(losses.shape)
    if start < 1:
        core.scaled_losses(
            np.ascontiguousarray(np.maximum(losses, start)), start, 1.0, True, excesses
        )
    return excesses


def _pieces(losses: Floats, start: float, end: float, share: float) -> Iterator[Piece]:
    """Cut up the interval, and bound the excess over the start of each piece."""
    count = 1 if start == end else _PIECES
    # Any piece may give the greatest bound, so walks help only if there is time for them all.
    has_time = count * losses.size**1.5 <= MOST_VERIFIED_WORK
    for first, last in pairwise(np.linspace(start, end, count + 1).tolist()):
        excesses = _excesses(losses, first)
        if has_time:
            found = bound_mean(excesses, share)
            yield Piece(first, last, found.upper, found.bet)
        else:
            [(_, upper, bet)] = core.betting(excesses, share, True)
            yield Piece(first, last, upper, bet)


def _observed(losses: Floats, tail: float) -> float:
    quantile = np.quantile(losses, 1 - tail, method="inverted_cdf")
    return min(1.0, float(quantile + np.maximum(losses - quantile, 0).mean() / tail))


def _greatest(pieces: list[Piece], tail: float) -> float:
    """Return the greatest bound over the pieces, rounded up and at most 1."""
    exact = max(
        t + (1 - t) * Fraction(piece.excess) / Fraction(tail)
        for piece in pieces
        for t in (Fraction(piece.start), Fraction(piece.end))
    )
    return safe_float(min(exact, Fraction(1)), upward=True)


@keeps_subnormals
def certify_tail_mean(
    losses: TableLike,
    share: float,
    *,
    values: str = "losses",
    delta: float = 0.05,
    scale: tuple[float, float] | None = None,
    ids: Ids = None,
    clusters: bool = False,
    tried: int | None = None,
    max_risk: float | None = None,
    min_score: float | None = None,
) -> TailMean:
    """Bound the mean loss of the worst `share` of the examples, such as the most toxic tenth.

    `losses` holds one candidate's results. The other arguments are those of `certify`.

    Raises
    ------
    ValueError
        Where `certify` does, or if there are several candidates.

    Examples
    --------
    >>> result = certify_tail_mean([step / 2000 for step in range(1000)], 0.1)
    >>> round(result.empirical, 3), round(result.upper, 2)
    (0.475, 0.5)
    """
    tail, delta = probability("share", share), probability("delta", delta)
    gate = requested_gate(delta, None, max_risk=max_risk, min_score=min_score)
    table = check_table(losses, values, ids, clusters, scale=scale)
    if len(table.names) > 1:
        raise ValueError(
            f"a tail's mean is about one candidate, and there are {len(table.names):,}: leave out "
            "the others (--ignore), which still count as tried"
        )
    if gate is not None:
        gate.check(table.units)
    tried = table.tried(tried)
    end_share = core.share_of(delta, _END_PARTS * tried)
    above, [below] = table.losses_of(0), table.losses_of(0, upward=False)
    low = least_threshold(-below, Fraction(tail), end_share)
    high = least_threshold(above[0], 1 - Fraction(tail), end_share)
    start, end = 0.0 if low is None else abs(low.height), 1.0 if high is None else high.height
    pieces = list(_pieces(above, start, end, _excess_share(end_share)))
    upper = _greatest(pieces, tail)
    certificate = TailMean(
        **table.fields(fixed_in_advance(tried)),
        method="tail_mean",
        delta=delta,
        tried=tried,
        best=table.names[0],
        tail=tail,
        empirical=_observed(above[0], tail),
        upper=upper,
        low=low,
        high=high,
        pieces=tuple(pieces) if upper < 1 else (),
        share=_excess_share(end_share),
        end_share=end_share,
    )
    return certificate.held_to(gate)
