"""Bound the difference between candidates' risks, from their results on the same examples."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import ClassVar, Self, cast

import numpy as np

from iclbound._core import certificates as core
from iclbound._core import gaffke
from iclbound._support.arrays import Floats
from iclbound._support.printing import decimal
from iclbound.certificates.base import MismatchError
from iclbound.certificates.candidates import (
    Candidate,
    CandidatesCertificate,
    CertifiedLosses,
    fixed_in_advance,
    mean_faults,
    reported,
)
from iclbound.certificates.checked import CheckedTable
from iclbound.certificates.fields import Flag, Share, Signed, Unit, Whole
from iclbound.certificates.findings import Finding, Findings
from iclbound.certificates.gate import Gate
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.means import bound_means, seen_of_mean, walk_workload
from iclbound.certificates.script import Script
from iclbound.certificates.units import subject


@dataclass(frozen=True)
class Difference(Candidate):
    """A candidate's result, whose three risks are its own minus the baseline's.

    The bets are on the losses (candidate - baseline + 1) / 2. `gained` and `lost` count the
    examples on which it did better than the baseline, and worse.
    """

    gained: Whole | None = None
    lost: Whole | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(CandidatesCertificate):
    """`upper` and `lower` bound risk(`best`) - risk(`baseline`).

    Attributes
    ----------
    baseline, baseline_picked
        The candidate that is subtracted, and whether the bounds allow for any other in its place.
    two_sided, lower, lower_share
        Whether there are lower bounds, which a gate does without; if so the reported one, and the
        part of `delta` spent on each.
    p_value
        The least delta at which `best` would be told from the baseline, or pass the gate.
    """

    method_names: ClassVar[tuple[str, ...]] = ("comparison",)
    gate_options: ClassVar[tuple[str, ...]] = ("max_regression",)

    candidates: tuple[Difference, ...]
    baseline: str
    baseline_picked: Flag
    two_sided: Flag
    lower: Signed | None = None
    lower_share: Share | None = None
    p_value: Unit | None = None

    @classmethod
    def of(
        cls,
        table: CheckedTable,
        baseline: int,
        delta: float,
        tried: int,
        pick: str | int | None,
        baseline_picked: bool,
        gate: Gate | None,
    ) -> Self:
        """Compare the other candidates of a table with the column `baseline`."""
        names = [name for column, name in enumerate(table.names) if column != baseline]
        picked, two_sided = table.picked(pick, gate, len(names)), gate is None
        if picked == baseline:
            raise ValueError("pick is the baseline itself")
        _refuse_gaps(table, baseline, two_sided, ValueError)
        share = core.share_of(delta, _parts(tried, baseline_picked, two_sided))
        lower_share = share if two_sided else None

        def halved(upward: bool) -> Iterator[Floats]:
            return differences(table, baseline, upward)

        picked = None if picked is None else names.index(table.names[picked])
        means = cls.bound_halved(table, names, halved, share, lower_share, picked)
        changes = chain.from_iterable(map(_changes, halved(True), halved(False)))
        candidates = tuple(
            Difference(
                mean.name,
                2 * mean.empirical - 1,
                None,
                core.difference(mean.upper, True),
                None if mean.lower is None else core.difference(mean.lower, False),
                mean.bet,
                mean.lower_bet,
                *counts,
            )
            for mean, counts in zip(means, changes, strict=True)
        )
        best = reported(candidates, picked)
        assumptions = [fixed_in_advance(tried)]
        if not baseline_picked and (tried > 2 or not two_sided):
            assumptions.append("The baseline was chosen before seeing these results.")
        certificate = cls(
            **table.fields(*assumptions),
            method=cls.method_names[0],
            best=best.name,
            empirical=best.empirical,
            upper=best.upper,
            lower=best.lower,
            delta=delta,
            tried=tried,
            candidates=candidates,
            share=share,
            two_sided=two_sided,
            lower_share=lower_share,
            baseline=table.names[baseline],
            baseline_picked=baseline_picked,
        ).held_to(gate)
        column = table.names.index(best.name)
        sides = (
            _halved(table.losses_of(column, upward=up), table, baseline, up) for up in (True, False)
        )
        return replace(certificate, p_value=certificate.least_delta(*sides))

    @staticmethod
    def bound_halved(
        table: CheckedTable,
        names: Sequence[str],
        halved: Callable[..., Iterable[Floats]],
        share: float,
        lower_share: float | None,
        picked: int | None,
    ) -> list[Candidate]:
        """Bound the means of the halved differences, as `bound_means` does."""
        return bound_means(names, table.n, halved, share, lower_share, picked)

    def p_value_of(self, halved: Floats, bound: float, upward: bool) -> float:
        """Return the least share at which one candidate's halved differences give this bound."""
        return float(gaffke.p_values(np.ascontiguousarray(halved), np.array(bound), upward).item())

    @property
    def gained(self) -> int | None:
        """The number of examples on which `best` did better than the baseline."""
        return self._reported().gained

    @property
    def lost(self) -> int | None:
        """The number of examples on which `best` did worse than the baseline."""
        return self._reported().lost

    def _reported(self) -> Difference:
        return cast("Difference", self.candidate(self.best))

    def own_theorem(self) -> str:
        kind = "comparison" if self.baseline_picked else "baseline_comparison"
        return f"{'' if self.two_sided else 'one_sided_'}{kind}_valid"

    def claim(self) -> str:
        units, first, second = self.units, subject(self.best), subject(self.baseline)
        least, greatest_loss = units.gain(self.upper), units.gain(-self.upper)
        most = None if self.lower is None else units.gain(self.lower)
        unit, ending = " percentage points" if units.is_rate else "", ""
        if least > 0:
            claim = (
                f"is better than {second} by {units.extent(least, most, of_difference=True)}{unit}"
            )
        elif most is None:
            worse = units.points(greatest_loss, "upper")
            claim = f"is no more than {worse}{unit} worse than {second}"
        elif most < 0:
            extent = units.extent(most.copy_negate(), greatest_loss, of_difference=True)
            claim = f"is worse than {second} by {extent}{unit}"
        else:
            worse, better = (units.points(end, "upper") for end in (greatest_loss, most))
            claim = f"is between {worse}{unit} worse and {better} better than {second}"
            ending = ", so neither is shown to be better"
        if self.tried > 2:
            ending += f"; this allows for picking from {self.tried:,} candidates"
        return f"{first} {claim} in {self.measure}{ending}"

    def summary(self) -> str:
        if self.p_value is None or self.gained is None or self.lost is None:
            return super().summary()
        counts = f"{subject(self.best)} gained {self.gained:,} examples and lost {self.lost:,}"
        return f"{counts}; p = {decimal(self.p_value, 'upper', 3)}. {super().summary()}"

    def least_delta(self, rounded_up: Floats, rounded_down: Floats) -> float:
        """Return the p-value of one candidate's halved differences, allowing for other pairs."""
        margin = 0.0 if self.gate is None else self.gate.greatest_risk(self.units)
        level = np.empty((1, 1))
        core.scaled_losses(np.array([[margin]]), -1.0, 1.0, False, level)
        upward = not self.two_sided or self.empirical <= 0
        least = self.p_value_of(rounded_up if upward else rounded_down, level.item(), upward)
        least = math.nextafter(least * _parts(self.tried, self.baseline_picked, self.two_sided), 1)
        # The bounds and the p-value each stop a little short of exact. The bounds decide.
        is_shown = self.upper <= margin if self.gate else not (self.lower or 0) <= 0 <= self.upper
        if is_shown:
            return min(least, self.delta)
        return min(max(least, math.nextafter(self.delta, 1)), 1.0)

    def findings(self) -> Findings:
        gain, lines = self.units.gain, []
        for one in sorted(self.candidates, key=lambda candidate: candidate.upper):
            changes = ("gained", one.gained), ("lost", one.lost)
            counts = {name: str(count) for name, count in changes if count is not None}
            bounds = gain(one.upper), None if one.lower is None else gain(one.lower)
            observed = float(gain(round(one.empirical, 12)))  # Equal results leave rounding noise.
            lines.append(Finding(one.name, observed, *bounds, one.name == self.best, counts))
        limit = None if self.gate is None else -self.gate.limit
        marks = {f"as good as {self.baseline}": 0.0}
        return Findings("candidate", "gain", lines, (0.0, float(gain(1.0))), limit, marks)

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "share", self.share, _parts(self.tried, self.baseline_picked, self.two_sided)

    def evidence(self, *data: TableLike, ids: Ids = None) -> CertifiedLosses:
        names = [candidate.name for candidate in self.candidates]
        table = self.checked_table(data, ids, names, self.baseline)
        baseline = table.names.index(self.baseline)
        _refuse_gaps(table, baseline, self.two_sided, MismatchError)
        return CertifiedLosses.of(*(differences(table, baseline, up) for up in (True, False)))

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        if self.tried <= (listed := len(self.candidates)) or self.tried < 2:
            yield f"tried is {self.tried:,}, but it has results for {listed + 1:,} candidates"
        if self.lower_share != (self.share if self.two_sided else None):
            yield "the two sides of a comparison must have the same share"
        if self.two_sided and self.gate is not None:
            yield "a gate has only one side"
        yield from super().faults(evidence)
        if evidence is not None:
            for one, losses in zip(self.candidates, evidence.upper.T, strict=True):
                yield from mean_faults(one.name, one.empirical, 2 * self.mean_of(losses) - 1)
            changes = _changes(evidence.upper.T, evidence.lower.T)
            for one, counts in zip(self.candidates, changes, strict=True):
                # Format 1 had neither counts nor a p-value.
                stated = one.gained, one.lost
                if stated != counts and {*stated, self.p_value} != {None}:
                    yield f"{one.name!r} gained {counts[0]:,} and lost {counts[1]:,} in the data"
            column = self.candidates.index(self._reported())
            sides = evidence.upper[:, column], evidence.lower[:, column]
            if self.p_value is not None and self.p_value < self.least_delta(*sides) * (1 - 1e-4):
                yield "its p_value is below that of the data"

    def workload(self, evidence: CertifiedLosses | None) -> Iterator[tuple[int, int, str]]:
        yield from super().workload(evidence)
        yield walk_workload(self.candidates, self.n)

    def plan(self) -> dict[str, float]:
        sides = {"fixed": not self.baseline_picked, "two_sided": self.two_sided}
        return {**super().plan(), "n": self.n, **sides}

    def write_proof(self, script: Script, evidence: CertifiedLosses) -> None:
        uppers, lowers = [], []
        for one, up, down in zip(self.candidates, evidence.upper.T, evidence.lower.T, strict=True):
            uppers.append((seen_of_mean(script, up, one.bet), self.upper_of(one), repr(one.name)))
            if (lower := self.lower_of(one)) is not None:
                lowers.append((seen_of_mean(script, down, one.lower_bet), lower, repr(one.name)))
        script.conclude(
            "Comparison",
            self.plan(),
            uppers=script.findings("uppers", uppers),
            lowers=script.findings("lowers", lowers, upper=False),
        )


def _parts(tried: int, baseline_picked: bool, two_sided: bool) -> int:
    """Return the number of ordered pairs that get a bound."""
    return (tried if baseline_picked else 2 if two_sided else 1) * (tried - 1)


def _refuse_gaps(
    table: CheckedTable, baseline: int, two_sided: bool, kind: type[ValueError]
) -> None:
    """A failure in place of a missing result is on the safe side only for a gate's candidate."""
    incomplete = table.table.incomplete or table.names
    if two_sided:
        table.refuse_filled_failures("a comparison from both sides", kind)
    elif table.names[baseline] in incomplete:
        table.refuse_filled_failures("a baseline", kind)


def _changes(rounded_up: Floats, rounded_down: Floats) -> Iterator[tuple[int, int]]:
    """Yield the numbers of examples gained and lost, for each row of halved differences."""
    gained, lost = (rounded_up < 0.5).sum(axis=1), (rounded_down > 0.5).sum(axis=1)
    return zip(gained.tolist(), lost.tolist(), strict=True)


def differences(table: CheckedTable, baseline: int, upward: bool) -> Iterator[Floats]:
    """Yield blocks of (candidate - baseline + 1) / 2 for the other candidates, rounded one way."""
    start = 0
    for block in table.losses(upward=upward):
        others = np.arange(start, start + len(block)) != baseline
        start += len(block)
        yield _halved(block if others.all() else block[others], table, baseline, upward)


def _halved(losses: Floats, table: CheckedTable, baseline: int, upward: bool) -> Floats:
    [subtracted], halved = table.losses_of(baseline, upward=not upward), np.empty(losses.shape)
    core.paired_losses(losses, subtracted, upward, halved)
    return halved
