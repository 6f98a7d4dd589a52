"""Buehler's bound on the gold-labelled error rate, helped by a judge's verdicts."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from iclbound._core import certificates as core
from iclbound.certificates import buehler
from iclbound.certificates.candidates import Candidate
from iclbound.certificates.fields import Share, Whole
from iclbound.certificates.judged import JudgedCertificate, judged_fields
from iclbound.certificates.judged_rows import JudgedRows
from iclbound.certificates.script import Script, record

MOST_ROWS = 2_000_000

# Each end of three rates' intervals gets one of these parts of delta, and the p-value the rest.
_PARTS = 300


@dataclass(frozen=True)
class Tally:
    """How many labelled rows the judge `passed` and `flagged` as errors, and how many of each were
    errors by the gold labels; and how many of the `unlabelled` rows it flagged.
    """

    passed: Whole
    passed_errors: Whole
    flagged: Whole
    flagged_errors: Whole
    unlabelled: Whole
    unlabelled_flags: Whole

    @classmethod
    def of(cls, rows: JudgedRows) -> Tally:
        flags, errors = rows.judge() > 0, rows.gold() > 0
        own, others = flags[rows.labelled], flags[rows.others]
        return cls(
            passed=int((~own).sum()),
            passed_errors=int((~own & errors).sum()),
            flagged=int(own.sum()),
            flagged_errors=int((own & errors).sum()),
            unlabelled=len(others),
            unlabelled_flags=int(others.sum()),
        )

    @property
    def sizes(self) -> buehler.Triple:
        return self.passed, self.flagged, self.unlabelled

    @property
    def counts(self) -> buehler.Triple:
        return self.passed_errors, self.flagged_errors, self.unlabelled_flags

    def estimate(self) -> float:
        """Weigh each verdict's error rate by how often it is given."""
        if not (self.passed and self.flagged):
            return (self.passed_errors + self.flagged_errors) / (self.passed + self.flagged)
        a, b, r = map(Fraction, self.counts, self.sizes)
        return float((1 - r) * a + r * b)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PassFailJudge(JudgedCertificate):
    """A bound on the gold-labelled error rate, from the counts in `tally`.

    Attributes
    ----------
    interval_share
        The part of `delta` spent on each end of the three intervals that confine the rates.
    """

    method_names = ("pass_fail_judge",)
    is_pass_fail = True
    taken_as_given = "The counts were taken as given."

    tally: Tally
    interval_share: Share

    @classmethod
    def of(cls, rows: JudgedRows, delta: float) -> Self:
        """Certify the rows."""
        graded = f"give values {'scores' if rows.both.units.higher_is_better else 'losses'!r}"
        if delta < buehler.LEAST_DELTA:
            raise ValueError(
                f"delta is {delta}, but a pass/fail judge needs at least {buehler.LEAST_DELTA}: "
                f"{graded} for the graded bound, which has no such limit"
            )
        if rows.both.n > MOST_ROWS:
            raise ValueError(
                f"a pass/fail judge takes up to {MOST_ROWS:,} rows, not {rows.both.n:,}: keep a "
                f"random part of the unlabelled ones, or {graded} for the graded bound"
            )
        tally, (spare, share) = Tally.of(rows), _shares(delta)
        upper = buehler.buehler_upper(
            tally.sizes, tally.counts, buehler.quantile(delta), spare, share
        )
        errors = np.array([tally.passed_errors + tally.flagged_errors])
        [alone] = core.checked_binomial(errors, len(rows.labelled), delta, True)
        risk = Candidate(rows.both.names[1], tally.estimate(), None, upper)
        return cls(
            **judged_fields(rows, risk, alone, delta),
            method="pass_fail_judge",
            share=share,
            interval_share=spare,
            tally=tally,
        )

    def own_theorem(self) -> str:
        return "pass_fail_judge_valid"

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "interval_share", self.interval_share, _PARTS

    def estimate(self, rows: JudgedRows | None) -> float:
        return self.tally.estimate()

    def workload(self, evidence: Any) -> Iterator[tuple[int, int, str]]:
        yield self.rows or 0, MOST_ROWS, "rows"

    def faults(self, evidence: Any) -> Iterator[str]:
        tally = self.tally
        totals = tally.passed + tally.flagged, tally.unlabelled
        if any(map(operator.gt, tally.counts, tally.sizes)) or totals != (self.n, self.unlabelled):
            yield "its tally does not add up to its numbers of labels and rows"
        yield from super().faults(evidence)
        shares = self.interval_share, self.share
        if self.delta < buehler.LEAST_DELTA or shares != _shares(self.delta):
            yield "its shares are not those that delta gives"
        if evidence is not None and tally != (found := Tally.of(evidence)):
            yield f"the data give another tally: {found}"

    def write_proof(self, script: Script, evidence: JudgedRows | None) -> None:
        tally, upper = self.tally, self.upper_of(self.candidates[0])
        axes = buehler.axes(tally.sizes, tally.counts, self.interval_share)
        laid_out = (_axis(script, name, axis) for name, axis in zip("abr", axes, strict=True))
        script.conclude(
            "PassFailJudge",
            {
                "n": self.n,
                "unlabelled": self.unlabelled,
                "z": f"({buehler.quantile(self.delta).hex()})%float",
                "delta": self.delta,
                "share": self.share,
                "spare": self.interval_share,
            },
            sizes="(Triple {:d} {:d} {:d})%N".format(*tally.sizes),
            counts="(Triple {:d} {:d} {:d})%N".format(*tally.counts),
            boxes=record(
                axes=f"(Triple {' '.join(laid_out)})",
                most=f"{math.floor(upper * buehler.WHOLE**2):d}%bigZ",
                allowed=f"{buehler.allowed(self.share):d}%bigZ",
            ),
            upper=script.bound("upper", upper, repr(self.best)),
        )


def _shares(delta: float) -> tuple[float, float]:
    """Return the share of each end of an interval, and that of the p-value."""
    spare = core.share_of(delta, _PARTS)
    return spare, math.nextafter(float(Fraction(delta) - 6 * Fraction(spare)), 0)


def _axis(script: Script, name: str, axis: buehler.Axis) -> str:
    bottom, *inner, top = (f"{point:d}%bigZ" for point in axis.points.tolist())
    widths = (f"{width:d}%nat" for width in np.diff(axis.cuts).tolist())
    return record(
        bottom=bottom,
        inner=script.define_list(f"points_{name}", inner),
        top=top,
        first=int(axis.cuts[0]),
        widths=script.define_list(f"widths_{name}", widths),
    )
