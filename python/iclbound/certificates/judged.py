"""What the certificates from a judge and a few gold labels share."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, ClassVar

from iclbound._support.arrays import Floats
from iclbound._support.printing import escape_controls
from iclbound.certificates.base import MismatchError
from iclbound.certificates.candidates import (
    MEAN_TOLERANCE,
    Candidate,
    CertifiedLosses,
    fixed_in_advance,
)
from iclbound.certificates.fields import Count
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.judged_rows import JudgedRows, named_columns, table_of_pair
from iclbound.certificates.rereading import Record, recorded_table
from iclbound.certificates.risk import RiskCertificate, headline
from iclbound.table import Table

_RANDOM_LABELS = (
    "The gold labels are on a random part of the rows, chosen without looking at the rows or at "
    "the judge's results. Labelling the doubtful or the flagged ones voids the bound."
)
_FIXED_JUDGE = (
    "The judge was fixed before seeing these labels, and judged every row in the same way. It may "
    "be biased or wrong: the bound is on what the gold labels would say."
)


def judged_fields(
    rows: JudgedRows, found: Candidate, alone: float, delta: float, *assumptions: str
) -> dict[str, Any]:
    """Return a certificate's common fields, given its bound and that of the labels `alone`."""
    n = len(rows.labelled)
    fields = rows.both.fields(_RANDOM_LABELS, _FIXED_JUDGE, fixed_in_advance(1), *assumptions)
    worth = _worth(rows.gold(), alone, found.upper - found.empirical, delta)
    return {
        **headline(found, rows.both.units),
        **fields,
        "n": n,
        "notes": (*fields["notes"], _worth_note(worth, n, rows.both.n)),
        "data_sha256": rows.data_sha256,
        "delta": delta,
        "tried": 1,
        "candidates": (found,),
        "judge": rows.both.names[0],
        "worth": worth,
    }


def _worth(gold: Floats, alone: float, margin: float, delta: float) -> int:
    """Estimate how many labels alone would put a bound within `margin` of its estimate."""
    n, own_margin = len(gold), alone - float(gold.mean())
    if min(margin, own_margin) <= 1e-9:
        return n
    # On k times as many labels, their margin is about normal / sqrt(k) + rest / k.
    normal = -NormalDist().inv_cdf(min(delta, 0.5)) * float(gold.std()) / math.sqrt(n)
    normal = min(normal, own_margin)
    rest = own_margin - normal
    root = (normal + math.sqrt(normal**2 + 4 * rest * margin)) / (2 * margin)
    return min(max(1, round(n * root**2)), 2**53)


def _worth_note(worth: int, n: int, rows: int) -> str:
    change = abs(worth - n)
    about = f"about {round(change, 2 - len(str(change))):,}"
    if change < n / 10:
        effect = "made little difference"
    elif worth > n:
        effect = f"was worth {about} more labels"
    else:
        effect = f"cost {about} of the labels: on fresh ones, do without it"
    return (
        f"The observed figure is the mean of {n:,} gold labels, corrected by the judge's results "
        f"on {rows:,} rows. The judge {effect}."
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class JudgedCertificate(RiskCertificate):
    """A bound on the risk by the gold labels, of which there are `n` on `rows` rows.

    `best` names their column, and `empirical` is their mean as corrected by the judge.

    Attributes
    ----------
    judge
        The name of the judge's column.
    worth
        About how many gold labels alone would give as tight a bound. It is only an estimate.
    """

    #: Whether the method is for results of 0 and 1.
    is_pass_fail: ClassVar[bool]

    judge: str
    worth: Count

    @property
    def unlabelled(self) -> int:
        return (self.rows or 0) - self.n

    @abstractmethod
    def estimate(self, rows: JudgedRows | None) -> float | None:
        """Return what `empirical` should be, if that can be told."""

    def claim(self) -> str:
        return self.bounded(f"by the gold labels ({escape_controls(self.best)}), the candidate")

    def evidence(self, *data: TableLike, ids: Ids = None) -> JudgedRows:  # type: ignore[override]
        def fits(table: Table, ids: Ids) -> bool:
            if table.names != names:
                return False
            return JudgedRows.of(table, self.values).data_sha256 == self.data_sha256

        names = self.judge, self.best
        if len(data) == 2:
            table = replace(table_of_pair(data[0], data[1], {"scale": self.scale}), names=names)
        else:
            reading = {"scale": self.scale, **self.reading, "values": self.values}
            reading["columns"] = named_columns(self.judge, self.best)
            table, _ = recorded_table(Record(reading, names, self.rows or 0, fits), data, None)
        if table.scale != self.scale or not fits(table, None):
            raise MismatchError(
                "these are not the data that were certified: their names or hash differ"
            )
        return JudgedRows.of(table, self.values)

    def workload(self, evidence: Any) -> Iterator[tuple[int, int, str]]:
        yield from ()

    def faults(self, evidence: JudgedRows | CertifiedLosses | None) -> Iterator[str]:
        assert not isinstance(evidence, CertifiedLosses)
        yield from super().faults(None)
        if self.tried > 1 or self.unlabelled < self.n:
            yield "it must be about one candidate, with gold labels on at most half of the rows"
        if self.units.is_rate != self.is_pass_fail:
            yield f"a {self.method} certificate cannot be about {self.values}"
        sizes = self.n, self.rows
        if evidence is not None and (len(evidence.labelled), evidence.both.n) != sizes:
            yield f"the data have {len(evidence.labelled):,} labels on {evidence.both.n:,} rows"
        estimate = self.estimate(evidence)
        if estimate is not None and abs(estimate - self.empirical) > MEAN_TOLERANCE:
            yield f"empirical is {self.empirical!r}, but the results give {estimate!r}"
