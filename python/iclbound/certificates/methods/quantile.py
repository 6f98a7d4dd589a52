"""A bound on a quantile, such as the 95th percentile of latency."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from iclbound._core import certificates as core
from iclbound._support.arrays import Floats
from iclbound._support.checks import probability, whole_number
from iclbound._support.frames import to_frame
from iclbound._support.printing import escape_controls, percent
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.columns import ColumnsCertificate, fields_of, table_of_vectors
from iclbound.certificates.fields import Finite, Share, Unit, Whole
from iclbound.certificates.findings import Finding, Findings
from iclbound.certificates.gate import Gate, requested_gate
from iclbound.certificates.inputs import TableLike
from iclbound.certificates.methods.binomial import MOST_VERIFIED_TERMS
from iclbound.certificates.script import Script
from iclbound.certificates.thresholds import Threshold, least_threshold
from iclbound.certificates.units import allowing_for
from iclbound.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Quantile(ColumnsCertificate):
    """More than the share `q` of all examples have a value of at most `upper`.

    Attributes
    ----------
    empirical, upper
        The observed quantile and the bound on the true one, in the units of the data.
    beyond, rate
        The most examples that lie above `upper`, and the binomial bound on their true share.
    """

    method_names = ("quantile",)
    gate_options = ("max_value",)
    taken_as_given = "The count was taken as given: add --data FILE to check it too."

    q: Share
    empirical: Finite
    upper: Finite
    beyond: Whole
    rate: Unit

    def own_theorem(self) -> str:
        return "quantile_valid"

    def claim(self) -> str:
        most, part = _as_typed(self.upper), percent(Decimal(repr(self.q)), "lower", 12)
        return (
            f"{escape_controls(self.columns[0])} is at most {most} on at least {part} of examples "
            f"drawn the same way{allowing_for(self.tried)}"
        )

    def findings(self) -> Findings:
        line = Finding(self.columns[0], self.empirical, None, _as_typed(self.upper), True)
        return Findings("column", f"{self.q} quantile", [line], limit=self.limit)

    def to_frame(self) -> DataFrame:
        return to_frame([{"q": self.q, "empirical": self.empirical, "upper": self.upper}])

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "share", self.share, self.tried

    def decided(self, gate: Gate) -> Gate:
        return gate.decided(self.columns[0], _as_typed(self.upper))

    def _threshold(self) -> Threshold:
        return Threshold(self.upper, self.beyond, self.rate)

    def workload(self, evidence: Table | None) -> Iterator[tuple[int, int, str]]:
        terms = min(self.beyond, self.n - self.beyond)
        yield terms, MOST_VERIFIED_TERMS, "terms of a binomial tail"

    def faults(self, evidence: Table | None) -> Iterator[str]:
        yield from super().faults(evidence)
        if evidence is not None:
            yield from self._threshold().faults(values := _values(evidence))
            if self.empirical != _observed(values, self.q):
                yield "its observed quantile is not that of the data"

    def write_proof(self, script: Script, evidence: Table | None) -> None:
        script.bound("upper", self.upper, "the quantile")
        plan = {**self.plan(), "level": self.q}
        script.conclude("Quantile", plan, upper=self._threshold().as_record())


def _as_typed(value: float) -> Decimal:
    """The bound is one of the data, so it stands for the number that was read as this float."""
    return Decimal(repr(value).removesuffix(".0"))


def _values(table: Table) -> Floats:
    """A missing value that counts as a failure is above every other."""
    return np.nan_to_num(table.cells[:, 0].astype(np.float64), nan=np.inf)


def _observed(values: Floats, q: float) -> float:
    return float(np.quantile(values, q, method="inverted_cdf"))


@keeps_subnormals
def certify_quantile(
    x: TableLike, q: float, *, delta: float = 0.05, tried: int = 1, max_value: float | None = None
) -> Quantile:
    """Bound the `q` quantile of any real quantity from above. It needs no range.

    `x` has one value for each independent example. `tried` is the number of candidates from which
    this one was picked, and `max_value` makes the certificate a gate.

    Raises
    ------
    ValueError
        If a value is missing or infinite, an example has several, or there are too few for `q`.

    Examples
    --------
    >>> print(certify_quantile(range(1, 1001), 0.95))
    With 95% confidence, x is at most 962 on at least 95% of examples drawn the same way.
    """
    q, delta, tried = probability("q", q), probability("delta", delta), whole_number("tried", tried)
    gate, share = requested_gate(delta, None, max_value=max_value), core.share_of(delta, tried)
    name = x.name if isinstance(getattr(x, "name", None), str) and x.name else "x"
    table = x if isinstance(x, Table) else table_of_vectors({name: x}, "numbers")
    if len(table.names) != 1:
        raise ValueError(f"x must hold one column, not {len(table.names)}")
    fields, values = fields_of(table, tried), _values(table)
    found = least_threshold(values, Fraction(q), share)
    if found is None:
        raise ValueError(
            f"the {q} quantile needs at least {math.floor(math.log(share) / math.log(q)) + 1:,} "
            f"examples at this confidence, and there are {len(values):,}"
        )
    if found.height == math.inf:
        raise ValueError(f"more than {found.beyond:,} values are missing, so there is no bound")
    certificate = Quantile(
        **fields,
        method="quantile",
        delta=delta,
        share=share,
        q=q,
        empirical=_observed(values, q),
        upper=found.height,
        beyond=found.beyond,
        rate=found.rate,
    )
    return certificate.held_to(gate)
