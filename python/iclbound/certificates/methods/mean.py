"""A bound on each candidate's mean loss, for results anywhere in a range."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from iclbound.certificates.candidates import Candidate, CertifiedLosses
from iclbound.certificates.checked import CheckedTable, Indexes
from iclbound.certificates.means import bound_mean, bound_means, seen_of_mean, walk_workload
from iclbound.certificates.selection import Selection

if TYPE_CHECKING:
    from iclbound._support.arrays import Floats
    from iclbound.certificates.script import Script, Value


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Mean(Selection):
    """Each candidate's mean loss is at most Gaffke's bound on its losses."""

    bound = "gaffke"
    method_names: ClassVar[tuple[str, ...]] = ("gaffke", "gaffke_holdout")

    @staticmethod
    def bound_all(
        table: CheckedTable, share: float, lower_share: float | None, picked: int | None
    ) -> list[Candidate]:
        return bound_means(table.names, table.n, table.losses, share, lower_share, picked)

    @staticmethod
    def bound_winner(
        table: CheckedTable, selection: Indexes, held_out: Indexes, share: float
    ) -> Candidate:
        totals = [block.take(selection, axis=1).sum(axis=1) for block in table.losses()]
        winner = int(np.concatenate(totals).argmin())
        return bound_mean(table.losses_of(winner).take(held_out), share, table.names[winner])

    def workload(self, evidence: CertifiedLosses | None) -> Iterator[tuple[int, int, str]]:
        yield from super().workload(evidence)
        yield walk_workload(self.candidates, self.n)

    def seen(
        self, script: Script, losses: Floats | None, errors: int | None, bet: float | None
    ) -> Value:
        assert losses is not None
        return seen_of_mean(script, losses, bet)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Betting(Mean):
    """A stored certificate whose bounds all come from betting. `certify` makes none."""

    bound = "betting"
    method_names = ("betting", "betting_holdout")
