"""What the certificates that bound a risk share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from iclbound._support.measures import is_measure
from iclbound._support.printing import decimal
from iclbound.certificates.base import MismatchError
from iclbound.certificates.candidates import (
    Candidate,
    CandidatesCertificate,
    CertifiedLosses,
    mean_faults,
)
from iclbound.certificates.fields import Finite
from iclbound.certificates.findings import Finding, Findings
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.units import Units, subject

_PHRASES = {
    "errors": "{who} errs on {extent} of examples drawn the same way",
    "correct": "{who} is correct on {extent} of examples drawn the same way",
    "losses": "{who} has a mean loss of {extent} on examples drawn the same way",
    "scores": "{who} has a mean score of {extent} on examples drawn the same way",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RiskCertificate(CandidatesCertificate):
    """A bound on the true risk of `best`.

    Attributes
    ----------
    score_at_least
        The least mean score on the `scale`, or else 1 - `upper`; rounded down.
    """

    gate_options: ClassVar[tuple[str, ...]] = ("max_risk", "min_score")

    score_at_least: Finite

    def extent(self) -> str:
        """Return the reported bounds in the user's terms, such as "at least 80%"."""
        return self.units.extent(*self.units.range(self.lower, self.upper))

    def who(self) -> str:
        """Return the subject of the sentence."""
        if len(self.candidates) == 1 and is_measure(self.best):
            return f"the candidate (column {self.best!r})"
        return subject(self.best)

    def bounded(self, who: str) -> str:
        """Say that the risk of `who` is within the reported bounds."""
        return _PHRASES[self.values].format(who=who, extent=self.extent())

    def summary(self) -> str:
        least = "" if self.lower is None else f"{decimal(self.lower, 'lower')} <= "
        return f"Bound: {least}risk <= {decimal(self.upper, 'upper')}. {super().summary()}"

    def findings(self) -> Findings:
        ranked = sorted(self.candidates, key=lambda candidate: candidate.upper)
        limit = None if self.gate is None else self.gate.as_mean(self.units)
        lines = list(map(self.finding, ranked))
        return Findings("candidate", self.measure, lines, self.units.ends, limit)

    def finding(self, candidate: Candidate) -> Finding:
        """Return one candidate's line."""
        units, details = self.units, {}
        if candidate.errors is not None:
            count = self.n - candidate.errors if units.higher_is_better else candidate.errors
            details[units.values] = f"{count}/{self.n}"
        observed = float(units.mean(candidate.empirical))
        bounds = units.range(candidate.lower, candidate.upper)
        return Finding(candidate.name, observed, *bounds, candidate.name == self.best, details)

    def evidence(self, *data: TableLike, ids: Ids = None) -> CertifiedLosses:
        table = self.checked_table(data, ids, [candidate.name for candidate in self.candidates])
        if self.two_sided:
            table.refuse_filled_failures("a lower bound", MismatchError)
        return CertifiedLosses.of(table.losses(), table.losses(upward=False))

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        yield from super().faults(evidence)
        results: list[Candidate | RiskCertificate] = [self, *self.candidates]
        if any(min(one.upper, one.empirical, one.lower or 0) < 0 for one in results):
            yield "it has a negative risk"
        if self.score_at_least > self.units.score_at_least(self.upper):
            yield "score_at_least is above what upper gives"
        for column, candidate in enumerate(self.candidates):
            name, errors, n = repr(candidate.name), candidate.errors, self.n
            if errors is not None and errors > n:
                yield f"{name} has more errors than examples"
            if errors is not None and abs(errors / n - candidate.empirical) > 0.25 / n:
                yield (
                    f"{name} has {errors:,} errors in {n:,}, which is not its empirical risk, "
                    f"{candidate.empirical!r}"
                )
            if evidence is not None:
                losses = evidence.upper[:, column]
                if errors not in (None, found := int(np.count_nonzero(losses))):
                    yield f"{name} has {found:,} errors in the data, not {errors:,}"
                yield from mean_faults(candidate.name, candidate.empirical, self.mean_of(losses))


def headline(candidate: Candidate, units: Units) -> dict[str, Any]:
    """Return the fields of a certificate that report `candidate`."""
    return {
        "best": candidate.name,
        "empirical": candidate.empirical,
        "upper": candidate.upper,
        "score_at_least": units.score_at_least(candidate.upper),
    }
