"""The winner of a race, certified as one of all that started.

Delta is divided among every candidate's results on every example, computed or not. So the winner's
bound holds however the others were dropped, and the race itself needs no proof.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iclbound.certificates.candidates import CertifiedLosses
from iclbound.certificates.fields import Count, Finite, Whole
from iclbound.certificates.methods.binomial import Binomial
from iclbound.certificates.methods.mean import Mean
from iclbound.certificates.selection import Selection
from iclbound.table import Table

if TYPE_CHECKING:
    from iclbound.certificates.script import Script


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Winner(Selection):
    """A bound on the risk of the candidate that `choose` kept. It need not be the best one.

    Attributes
    ----------
    results
        The winner's result on each example, in the order of the examples.
    calls, spared
        The calls that the race took, saved ones included, and how many more it would have taken to
        run every candidate on every example.
    dropped
        The number of examples after which each loser dropped out, by its name.
    gave_up_after
        The number of examples after which the target was out of reach, or None. The examples that
        were not run count as failures.
    seed
        The seed of the examples' order.
    """

    results: tuple[Finite, ...]
    calls: Count
    spared: Whole
    dropped: Mapping[str, Count]
    gave_up_after: Count | None = None
    seed: Whole

    def claim(self) -> str:
        if self.gave_up_after is None:
            return super().claim()
        return (
            f"{super().claim()}. The race gave up after {self.gave_up_after:,} of {self.n:,} "
            "examples, as no candidate could plausibly reach the target; the rest count as failures"
        )

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        if len(self.candidates) != 1 or self.holdout is not None or "reduce" in self.reading:
            yield "a race has one winner, and no holdout or reducer"
        started = len(self.dropped) + 1
        if self.tried < started:
            yield f"tried is {self.tried:,}, but {started:,} candidates started"
        calls = sum(self.dropped.values()) + (self.gave_up_after or self.n)
        if (self.calls, self.spared) != (calls, started * self.n - calls):
            yield "its calls do not match where the candidates dropped out"
        yield from super().faults(None)
        yield from super().faults(self._own_evidence())

    def write_proof(self, script: Script, evidence: CertifiedLosses | None) -> None:
        super().write_proof(script, self._own_evidence())

    def _own_evidence(self) -> CertifiedLosses:
        return self.evidence(Table((self.best,), np.array(self.results)[:, None]))


_TAKEN_AS_GIVEN = "The winner's results, which the certificate holds, were taken as given."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BinomialWinner(Winner, Binomial):
    """A winner whose results are 0 or 1."""

    method_names = ("binomial_race",)
    taken_as_given = _TAKEN_AS_GIVEN


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MeanWinner(Winner, Mean):
    """A winner whose results lie anywhere in a range."""

    method_names = ("gaffke_race",)
    taken_as_given = _TAKEN_AS_GIVEN
