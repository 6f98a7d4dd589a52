"""Picking among candidates: equal shares of delta, and perhaps a holdout, for any valid bound."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from iclbound._core import certificates as core
from iclbound.certificates.arguments import shuffler
from iclbound.certificates.candidates import Candidate, CertifiedLosses, fixed_in_advance, reported
from iclbound.certificates.checked import CheckedTable, Indexes
from iclbound.certificates.fields import Count, Flag, Share, Unit, Whole
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.risk import RiskCertificate, headline
from iclbound.certificates.units import allowing_for

if TYPE_CHECKING:
    from iclbound._support.arrays import Floats
    from iclbound.certificates.script import Script, Value


@dataclass(frozen=True)
class Holdout:
    """The second bound of the candidate that won on a seeded part of the examples.

    `errors`, `bet` and `upper` refer to the other `held_out_size` examples, at `share`. The
    winner's `Candidate.upper` is the smaller of this bound and its bound on all the examples.
    """

    seed: Whole
    selection_size: Count
    held_out_size: Count
    winner: str
    share: Share
    upper: Unit
    errors: Whole | None = None
    bet: Share | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection(RiskCertificate):
    """Every candidate's risk is bounded, so any of them may be picked.

    Attributes
    ----------
    two_sided, lower, lower_share
        Whether risks are also bounded from below; if so the reported one's bound, and the part of
        `delta` spent on each.
    holdout
        The split and the winner's second bound.
    """

    #: The bound on each candidate. It names the method, with "_holdout" after it if there is
    #: one, and the method's file in proofs/Certificates.
    bound: ClassVar[str]

    two_sided: Flag = False
    lower: Unit | None = None
    lower_share: Share | None = None
    holdout: Holdout | None = None

    @staticmethod
    @abstractmethod
    def bound_all(
        table: CheckedTable, share: float, lower_share: float | None, picked: int | None
    ) -> list[Candidate]:
        """Return every candidate with its bounds, sparing no effort on the `picked` one."""

    @staticmethod
    @abstractmethod
    def bound_winner(
        table: CheckedTable, selection: Indexes, held_out: Indexes, share: float
    ) -> Candidate:
        """Return the best candidate on `selection`, with its bound on `held_out`."""

    @abstractmethod
    def seen(
        self, script: Script, losses: Floats | None, errors: int | None, bet: float | None
    ) -> Value:
        """Return what Coq's estimator records of the losses behind one bound."""

    @classmethod
    def of(
        cls,
        table: CheckedTable,
        delta: float,
        tried: int,
        picked: int | None = None,
        two_sided: bool = False,
        holdout_seed: int | None = None,
    ) -> Self:
        """Certify a table's candidates."""
        parts = _parts(tried, two_sided, holdout_seed is not None)
        share = core.share_of(delta, parts["share"])
        lower_share = core.share_of(delta, parts["lower_share"]) if two_sided else None
        if two_sided:
            table.refuse_filled_failures("a lower bound")
        assumptions, holdout = [fixed_in_advance(tried)], None
        if holdout_seed is not None:
            table.refuse_survivors("holdout", tried)
            holdout = cls._holdout(table, holdout_seed, core.share_of(delta, parts["holdout"]))
            assumptions.append("The seed of the split was not chosen by looking at the results.")
        candidates = cls.bound_all(table, share, lower_share, picked)
        if holdout is not None:
            index = table.names.index(holdout.winner)
            smaller = min(candidates[index].upper, holdout.upper)
            candidates[index] = replace(candidates[index], upper=smaller)
        best = reported(candidates, picked)
        return cls(
            **headline(best, table.units),
            **table.fields(*assumptions),
            method=cls.bound if holdout is None else f"{cls.bound}_holdout",
            delta=delta,
            tried=tried,
            candidates=tuple(candidates),
            share=share,
            two_sided=two_sided,
            lower=best.lower,
            lower_share=lower_share,
            holdout=holdout,
        )

    @classmethod
    def _holdout(cls, table: CheckedTable, seed: int, share: float) -> Holdout:
        selection, held_out = split_examples(table.n, seed)
        won = cls.bound_winner(table, selection, held_out, share)
        sizes = len(selection), len(held_out)
        return Holdout(int(seed), *sizes, won.name, share, won.upper, won.errors, won.bet)

    def own_theorem(self) -> str:
        kind = "selection" if self.holdout is None else "holdout"
        return f"{self.bound}_{kind}{'_two_sided' if self.two_sided else ''}_valid"

    def claim(self) -> str:
        return self.bounded(self.who()) + allowing_for(self.tried)

    def shares(self) -> Iterator[tuple[str, float, int]]:
        parts = _parts(self.tried, self.two_sided, self.holdout is not None)
        yield "share", self.share, parts["share"]
        if self.two_sided:
            yield "lower_share", self.lower_share or 0.0, parts["lower_share"]
        if self.holdout is not None:
            yield "the holdout's share", self.holdout.share, parts["holdout"]

    def evidence(self, *data: TableLike, ids: Ids = None) -> CertifiedLosses:
        losses = super().evidence(*data, ids=ids)
        if self.holdout is None:
            return losses
        return replace(losses, held_out=split_examples(self.n, self.holdout.seed)[1])

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        holdout, listed = self.holdout, len(self.candidates)
        if (holdout is None) == self.method.endswith("_holdout"):
            yield f"a {self.method} certificate {'cannot have' if holdout else 'needs'} a holdout"
        if holdout is not None and self.tried > listed:
            yield f"tried is {self.tried:,}, but it has results for {listed:,} candidates"
        if self.lower_share is not None and not self.two_sided:
            yield "it gives lower_share, but is not two_sided"
        yield from super().faults(evidence)
        if holdout is None:
            return
        if holdout.winner not in (candidate.name for candidate in self.candidates):
            yield "the holdout has an unknown winner"
        chosen = _selection_size(self.n)
        if (holdout.selection_size, holdout.held_out_size) != (chosen, self.n - chosen):
            yield "the holdout does not choose its winner on a fifth of the examples"
        if evidence is not None and evidence.held_out is not None:
            selection = np.delete(np.arange(self.n), evidence.held_out)
            column = int(evidence.upper.T.take(selection, axis=1).sum(axis=1).argmin())
            if self.candidates[column].name != holdout.winner:
                yield f"the holdout's winner is {self.candidates[column].name!r} in the data"
            found = int(np.count_nonzero(evidence.upper[evidence.held_out, column]))
            if holdout.errors not in (None, found):
                yield f"the winner has {found:,} held-out errors, not {holdout.errors:,}"

    def write_proof(self, script: Script, evidence: CertifiedLosses | None) -> None:
        holdout, uppers, lowers, held = self.holdout, [], [], []
        for column, one in enumerate(self.candidates):
            up = None if evidence is None else evidence.upper[:, column]
            down = None if evidence is None else evidence.lower[:, column]
            upper, name, from_holdout = self.upper_of(one), repr(one.name), False
            if holdout is not None and one.name == holdout.winner:
                # The winner's bound is the smaller of its two.
                from_holdout = one.upper >= holdout.upper
                tested = None if evidence is None else evidence.upper[evidence.held_out, column]
                seen = self.seen(script, tested, holdout.errors, holdout.bet)
                bound = min(upper, holdout.upper) if from_holdout else holdout.upper
                held.append((seen, bound, f"{name} on the held-out examples"))
            if not from_holdout:
                uppers.append((self.seen(script, up, one.errors, one.bet), upper, name))
            if (lower := self.lower_of(one)) is not None:
                lowers.append((self.seen(script, down, one.errors, one.lower_bet), lower, name))
        script.conclude(
            self.bound.capitalize(),
            {
                **self.plan(),
                "n": self.n,
                "lower_share": self.lower_share or 0.0,
                "held_n": 0 if holdout is None else holdout.held_out_size,
                "held_share": 0.0 if holdout is None else holdout.share,
            },
            uppers=script.findings("uppers", uppers),
            lowers=script.findings("lowers", lowers, upper=False),
            held=script.findings("held", held),
        )


def _parts(tried: int, two_sided: bool, holdout: bool) -> dict[str, int]:
    """Lower bounds take half of delta, and a holdout half of what the upper bounds get."""
    sides = 2 if two_sided else 1
    return {
        "share": tried * sides * (2 if holdout else 1),
        "lower_share": 2 * tried,
        "holdout": 2 * sides,
    }


def _selection_size(n: int) -> int:
    return max(1, n // 5)


def split_examples(n: int, seed: int) -> tuple[Indexes, Indexes]:
    """Return the examples that choose a holdout's winner, and those that test it."""
    if n < 2:
        raise ValueError("holdout needs at least 2 examples")
    order = shuffler(seed).permutation(n)
    chooses = np.zeros(n, bool)
    chooses[order[: _selection_size(n)]] = True
    return np.flatnonzero(chooses), np.flatnonzero(~chooses)
