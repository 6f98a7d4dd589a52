"""A prior over prompts in place of a count: each gets a share of delta by its probability."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from iclbound._core import certificates as core
from iclbound._core import gaffke
from iclbound.certificates.candidates import Candidate, CertifiedLosses, reported
from iclbound.certificates.checked import CheckedTable
from iclbound.certificates.fields import Finite
from iclbound.certificates.means import bound_mean, seen_of_mean, walk_workload, worth_a_walk
from iclbound.certificates.methods.binomial import count_faults, terms_workload
from iclbound.certificates.risk import RiskCertificate, headline
from iclbound.certificates.script import Script, number, record

LEAST_LOG_PRIOR = -1e6
# Logarithms that were computed in single precision may add up to this much more than 1.
_ROUNDING = 1e-6

_ASSUMPTION = (
    "The prior is a probability over all candidates that could have been found, and was fixed "
    "before seeing these examples. The candidates themselves may depend on the results."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Weighted(RiskCertificate):
    """Every candidate that the prior covers has a bound, so any of them may be picked.

    Attributes
    ----------
    log_prior
        Each listed candidate's ln P. Its bound has the part `share` x P of delta.
    """

    method_names = ("binomial_prior", "gaffke_prior")

    log_prior: tuple[Finite, ...]

    @classmethod
    def of(
        cls,
        table: CheckedTable,
        delta: float,
        log_prior: ArrayLike | Mapping[str, float],
        picked: int | None,
    ) -> Self:
        """Certify a table's candidates."""
        logs = _checked_logs(table, log_prior)
        candidates = tuple(_bounds(table, delta, logs, picked))
        return cls(
            **headline(reported(candidates, picked), table.units),
            **table.fields(_ASSUMPTION),
            method="gaffke_prior" if table.errors is None else "binomial_prior",
            delta=delta,
            tried=len(candidates),
            candidates=candidates,
            share=delta,
            log_prior=tuple(logs),
        )

    @property
    def _is_counted(self) -> bool:
        return self.method == "binomial_prior"

    def own_theorem(self) -> str:
        return f"{self.method}_valid"

    def claim(self) -> str:
        allowance = "this allows for picking it from all that the prior covers"
        return f"{self.bounded(self.who())}; {allowance}"

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "share", self.share, 1

    def workload(self, evidence: CertifiedLosses | None) -> Iterator[tuple[int, int, str]]:
        yield from super().workload(evidence)
        yield (
            terms_workload(self.candidates, self.n)
            if self._is_counted
            else walk_workload(self.candidates, self.n)
        )

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        yield from super().faults(evidence)
        logs = self.log_prior
        if len(logs) != len(self.candidates) or min(logs) < LEAST_LOG_PRIOR - 1 or max(logs) > 0:
            yield f"it needs a log_prior from {LEAST_LOG_PRIOR:g} to 0 for each candidate"
        if (self.share, self.tried) != (self.delta, len(logs)):
            yield "its share must be delta, and tried the number of its candidates"
        if self._is_counted:
            yield from count_faults(self)

    def write_proof(self, script: Script, evidence: CertifiedLosses) -> None:
        uppers = []
        for column, (one, log) in enumerate(zip(self.candidates, self.log_prior, strict=True)):
            losses, upper = evidence.upper[:, column], self.upper_of(one)
            seen = (one.errors or 0) if self._is_counted else seen_of_mean(script, losses, one.bet)
            script.bound("uppers", upper, repr(one.name), position=column)
            uppers.append(f"({number(log)}, {record(seen=seen, claimed=upper)})")
        script.explain("prior", "its prior adds up to more than 1")
        script.conclude(
            "BinomialPrior" if self._is_counted else "GaffkePrior",
            {"n": self.n, "delta": self.delta},
            uppers=script.define_list("listed", uppers),
        )


def _total(logs: Sequence[float]) -> float:
    return math.fsum(map(math.exp, logs))


def _is_full(logs: Sequence[float]) -> bool:
    """Say whether several weights, summed exactly, may exceed 1."""
    return len(logs) > 1 and _total(logs) > 1 - 1e-15


def _checked_logs(table: CheckedTable, log_prior: ArrayLike | Mapping[str, float]) -> list[float]:
    logs: list[float] = table.for_each_candidate("log_prior", log_prior).tolist()
    for name, log in zip(table.names, logs, strict=True):
        if not LEAST_LOG_PRIOR <= log <= 0:
            raise ValueError(
                f"the log_prior of {name!r} is {log}, but must be in [{LEAST_LOG_PRIOR:g}, 0]: it "
                "is the natural logarithm of a probability"
            )
    if (total := _total(logs)) > 1 + _ROUNDING:
        raise ValueError(
            f"the candidates' priors add up to {total:.6g}, but a prior over all candidates adds "
            "up to at most 1: give the natural logarithm of each one's whole probability"
        )
    return [log - 2 * _ROUNDING for log in logs] if _is_full(logs) else logs


def _bounds(
    table: CheckedTable, delta: float, logs: Sequence[float], picked: int | None
) -> list[Candidate]:
    """Return each candidate with its bound at its own share."""
    names, n, counts = table.names, table.n, table.errors

    def by_betting(column: int, errors: int | None = None) -> Candidate:
        # It takes the share as a logarithm, which cannot underflow.
        [(mean, upper, bet)] = core.betting(table.losses_of(column), delta, True, -logs[column])
        return Candidate(names[column], mean, errors, upper, bet=bet)

    def by_count(column: int, errors: int) -> Candidate:
        if (share := _share(delta, logs[column])) < gaffke.LEAST_DELTA:
            return by_betting(column, errors)
        [upper] = core.checked_binomial(np.array([errors]), n, share, True)
        return Candidate(names[column], errors / n, errors, upper)

    if counts is not None:
        return [by_count(column, errors) for column, errors in enumerate(counts.tolist())]
    candidates = list(map(by_betting, range(len(names))))
    for column in worth_a_walk([one.upper for one in candidates], n, picked).tolist():
        if (share := _share(delta, logs[column])) >= gaffke.LEAST_DELTA:
            candidates[column] = bound_mean(table.losses_of(column), share, names[column])
    return candidates


def _share(delta: float, log_prior: float) -> float:
    # Decimal's exp is correctly rounded, so one step down from the nearest float is safe.
    exact = Context(prec=40)
    return math.nextafter(float(exact.multiply(Decimal(delta), exact.exp(Decimal(log_prior)))), 0)
