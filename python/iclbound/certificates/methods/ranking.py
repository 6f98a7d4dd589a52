"""Each candidate's interval of true ranks, from tests of every pair."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import NormalDist
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from iclbound._core import certificates as core
from iclbound._core import gaffke
from iclbound._support.arrays import Floats
from iclbound._support.frames import to_frame
from iclbound.certificates.base import MismatchError
from iclbound.certificates.candidates import (
    MOST_VERIFIED_LOSSES,
    CertifiedLosses,
    TableCertificate,
    fixed_in_advance,
    mean_faults,
)
from iclbound.certificates.checked import CheckedTable
from iclbound.certificates.fields import Count, Share, Unit, Whole
from iclbound.certificates.findings import Finding, Findings, as_observed
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.means import seen_of_mean, workload_of_walks
from iclbound.certificates.script import Script, Value, record
from iclbound.certificates.units import subject

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_CANDIDATES = 500
MOST_PAIRED_RESULTS = 2_000_000_000


@dataclass(frozen=True)
class Win:
    """A bound below 1/2 on the mean of (own loss - loss of column `rival` + 1) / 2."""

    rival: Whole
    upper: Unit
    bet: Share | None = None


@dataclass(frozen=True)
class Ranked:
    """A candidate's observed risk, its `best` and `worst` true rank, and the wins behind them."""

    name: str
    empirical: Unit
    best: Count
    worst: Count
    wins: tuple[Win, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(TableCertificate):
    """Intervals of true ranks that all hold at once.

    Exactly equal risks rank in any one order that was fixed before the data.

    Attributes
    ----------
    candidates
        Every candidate's result, in the order of the table's columns.
    share
        The part of `delta` spent on each pair.
    """

    method_names: ClassVar[tuple[str, ...]] = ("ranking",)
    #: The type of what `seen` returns. The class has the name of its file in proofs/Certificates.
    seen_in_coq: ClassVar[str] = "wagered"

    candidates: tuple[Ranked, ...]
    share: Share

    @classmethod
    def of(cls, table: CheckedTable, delta: float, tried: int) -> Self:
        """Rank a table's candidates."""
        listed = len(table.names)
        if not 2 <= listed <= MOST_CANDIDATES:
            raise ValueError(f"ranks need from 2 to {MOST_CANDIDATES} candidates, not {listed:,}")
        if _pairs(listed) * table.n > MOST_PAIRED_RESULTS:
            raise ValueError(
                f"ranks take up to {MOST_PAIRED_RESULTS:,} pairs of results, and {listed:,} "
                f"candidates on {table.n:,} examples make {_pairs(listed) * table.n:,}: rank fewer "
                "(--ignore), or compare them all with one baseline"
            )
        table.refuse_filled_failures("ranks")
        share = core.share_of(delta, _pairs(tried))
        above, below = (np.concatenate(list(table.losses(upward=up))) for up in (True, False))
        # The unranked certificate already knows how its risks are averaged and tested.
        unranked = cls(
            **table.fields(fixed_in_advance(tried)),
            method=cls.method_names[0],
            delta=delta,
            tried=tried,
            candidates=(),
            share=share,
        )
        means = np.array([unranked.mean_of(losses) for losses in above])
        wins = []
        for losses, mean in zip(above, means, strict=True):
            rivals = np.flatnonzero(means > mean).tolist()
            paired = _paired_losses(losses, below[rivals])
            wins.append(tuple(unranked.wins(paired, rivals)) if rivals else ())
        defeats = Counter(win.rival for own in wins for win in own)
        candidates = tuple(
            Ranked(name, float(means[column]), 1 + defeats[column], listed - len(own), own)
            for column, (name, own) in enumerate(zip(table.names, wins, strict=True))
        )
        return replace(unranked, candidates=candidates)

    def wins(self, paired: Floats, rivals: Sequence[int]) -> Iterator[Win]:
        """Yield the wins over these rivals, from a row of paired losses for each."""
        # The betting bound is quicker, and never below Gaffke's.
        bets, narrowing = core.betting(paired, self.share, True), _narrowing(self.share)
        close = [
            row
            for row, (mean, upper, _) in enumerate(bets)
            if mean + narrowing * (upper - mean) < 0.5 <= upper
        ]
        walked = dict(
            zip(close, gaffke.bounds(paired[close], np.array(self.share), True), strict=True)
        )
        for row, (rival, (_, upper, bet)) in enumerate(zip(rivals, bets, strict=True)):
            win = Win(rival, float(walked[row])) if row in walked else Win(rival, upper, bet)
            if win.upper < 0.5:
                yield win

    @property
    def ranks(self) -> dict[str, tuple[int, int]]:
        """Each candidate's best and worst true rank, from the best observed. Rank 1 is the best."""
        return {one.name: (one.best, one.worst) for one in self._best_first()}

    def _best_first(self) -> list[Ranked]:
        return sorted(self.candidates, key=lambda one: one.empirical)

    def own_theorem(self) -> str:
        return f"{self.method}_valid"

    def claim(self) -> str:
        leader, listed = self._best_first()[0], len(self.candidates)
        contenders = sum(one.best == 1 for one in self.candidates)
        if leader.worst == 1:
            place = f"is the best of the {listed:,} candidates"
        else:
            place = f"ranks from {leader.best} to {leader.worst} of the {listed:,} candidates"
            place += f", and {contenders:,} of them could be the best"
        return f"every true rank lies in its interval: {subject(leader.name)} {place}"

    def findings(self) -> Findings:
        lines, units = [], self.units
        for place, one in enumerate(self._best_first(), 1):
            mean = {f"observed {self.measure}": as_observed(float(units.mean(one.empirical)))}
            ends = Decimal(one.best), Decimal(one.worst)
            lines.append(Finding(one.name, place, *ends, one.best == 1, mean))
        return Findings("candidate", "rank", lines)

    def to_frame(self) -> DataFrame:
        """Return each candidate's observed risk, and its best and worst rank."""
        return to_frame(list(map(vars, self.candidates))).drop(columns="wins")

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "share", self.share, _pairs(self.tried)

    def evidence(self, *data: TableLike, ids: Ids = None) -> CertifiedLosses:
        table = self.checked_table(data, ids, [one.name for one in self.candidates])
        table.refuse_filled_failures("ranks", MismatchError)
        return CertifiedLosses.of(table.losses(), table.losses(upward=False))

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        listed = len(self.candidates)
        if not 2 <= listed <= min(self.tried, MOST_CANDIDATES):
            yield f"tried is {self.tried:,}, but it has results for {listed:,} candidates"
        yield from super().faults(evidence)
        for column, one in enumerate(self.candidates):
            if any(win.rival == column or win.rival >= listed for win in one.wins):
                yield f"{one.name!r} has a win over no other candidate"
            if evidence is not None:
                mean = self.mean_of(evidence.upper[:, column])
                yield from mean_faults(one.name, one.empirical, mean)

    def _paired(self, column: int, evidence: CertifiedLosses) -> Floats:
        rivals = [win.rival for win in self.candidates[column].wins]
        return _paired_losses(evidence.upper[:, column], evidence.lower.T[rivals])

    def workload(self, evidence: CertifiedLosses | None) -> Iterator[tuple[int, int, str]]:
        walks = sum(win.bet is None for one in self.candidates for win in one.wins)
        yield workload_of_walks(walks, self.n)
        if evidence is not None:
            blocks = (self._paired(column, evidence) for column in range(len(self.candidates)))
            count = sum(len(np.unique(losses)) for block in blocks for losses in block)
            yield count, MOST_VERIFIED_LOSSES, "distinct losses, over the pairs that it orders"

    def seen(self, script: Script, paired: Floats, win: Win) -> str:
        """Return what Coq records of the losses behind one win."""
        return seen_of_mean(script, paired, win.bet)

    def sampling(self, script: Script) -> dict[str, Value]:
        """Return the fields of Coq's plan that say how the examples were drawn."""
        return {"n": self.n}

    def write_proof(self, script: Script, evidence: CertifiedLosses) -> None:
        entries = []
        for column, one in enumerate(self.candidates):
            wins = []
            for win, losses in zip(one.wins, self._paired(column, evidence), strict=True):
                finding = record(seen=self.seen(script, losses, win), claimed=win.upper)
                wins.append(f"({win.rival}%N, {finding})")
            script.statements += len(wins)
            script.explain("wins", f"a win of {one.name!r} is not borne out by the data", column)
            beaten = script.define_list(f"beaten_by_{column}", wins)
            entries.append(record(best=one.best, worst=one.worst, beaten=beaten))
        script.explain("ranks", "its ranks are narrower than its wins show")
        plan = {"tried": self.tried, "delta": self.delta, "share": self.share}
        listed = script.define_list("listed", entries, f"(entry {self.seen_in_coq})")
        script.conclude(type(self).__name__, {**self.sampling(script), **plan}, entries=listed)


def _pairs(tried: int) -> int:
    """Only one order of a pair can be a false win, so the pair needs one share."""
    return tried * (tried - 1) // 2


def _narrowing(share: float) -> float:
    """Return the least part of the betting bound's width that Gaffke's bound is seen to keep.

    It is just under the normal approximation's. A pair that would need less is not worth a walk.
    """
    return -NormalDist().inv_cdf(share) / math.sqrt(-2 * math.log(share)) - 0.05


def _paired_losses(own: Floats, rivals: Floats) -> Floats:
    """Return (own - rival + 1) / 2 rounded up, for each row of `rivals`."""
    own, paired = np.ascontiguousarray(own)[None], np.empty(rivals.shape)
    for rival, row in zip(rivals, paired, strict=True):
        core.paired_losses(own, np.ascontiguousarray(rival), True, row[None])
    return paired
