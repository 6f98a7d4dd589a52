"""A bound on each candidate's average risk over subtasks, and perhaps on its risk on each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Self, cast

import numpy as np

from iclbound._core import certificates as core
from iclbound._support.arrays import Floats
from iclbound._support.frames import to_frame
from iclbound._support.printing import escape_controls
from iclbound.certificates.averages import AverageTest, average_test, weighted_mean
from iclbound.certificates.candidates import (
    MOST_VERIFIED_CANDIDATES,
    SIDES_DISAGREE,
    Candidate,
    CertifiedLosses,
    fixed_in_advance,
    mean_faults,
    reported,
)
from iclbound.certificates.checked import CheckedTable
from iclbound.certificates.fields import Flag, Share, Unit
from iclbound.certificates.findings import Findings
from iclbound.certificates.gate import Gate
from iclbound.certificates.means import bound_means, seen_of_mean, walk_workload
from iclbound.certificates.over_subtasks import OverSubtasks
from iclbound.certificates.risk import RiskCertificate, headline
from iclbound.certificates.script import Script
from iclbound.certificates.subtasks import MOST_BOUNDS
from iclbound.certificates.units import allowing_for

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_LINES = 250


@dataclass(frozen=True)
class Averaged(Candidate):
    """A candidate's result on the whole benchmark, and its `slices`: one for each subtask."""

    slices: tuple[Candidate, ...] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Benchmark(OverSubtasks, RiskCertificate):
    """Every candidate's average risk over the subtasks is bounded, so any may be picked.

    Attributes
    ----------
    two_sided, lower
        Whether risks are also bounded from below, and if so the reported one's bound.
    slice_share
        The part of `delta` spent on each bound of one subtask, if they have any.
    every_slice
        Whether the gate's limit applies to those bounds too.
    """

    method_names = ("benchmark",)

    candidates: tuple[Averaged, ...]
    two_sided: Flag = False
    lower: Unit | None = None
    slice_share: Share | None = None
    every_slice: Flag = False

    @classmethod
    def of(
        cls,
        table: CheckedTable,
        delta: float,
        tried: int,
        picked: int | None,
        *,
        two_sided: bool,
        slices: bool,
        every_slice: bool,
    ) -> Self:
        """Certify the candidates of a table that has subtasks."""
        assert table.strata is not None
        if two_sided:
            table.refuse_filled_failures("a lower bound")
        subtasks, average = table.strata.subtasks, table.strata.average
        sizes, parts = [one.n for one in subtasks], _parts(tried, two_sided, slices)
        if slices and len(sizes) * len(table.names) > MOST_BOUNDS:
            raise ValueError(
                f"each candidate on each subtask is a slice, which makes {len(table.names):,} x "
                f"{len(sizes):,}, more than {MOST_BOUNDS:,} slices: merge some subtasks, or leave "
                "out some candidates (--ignore), which still count as tried"
            )
        share = core.share_of(delta, parts)
        slice_share = core.share_of(delta, parts * len(sizes)) if slices else None
        test = average_test(sizes, average, share, "means" if table.errors is None else "counts")
        # Errors add up to the observed risk only in a micro average.
        errors = table.errors if average == "micro" else None
        candidates = []
        for column, name in enumerate(table.names):
            above, below = (table.losses_of(column, upward=up)[0] for up in (True, False))
            candidate = Averaged(
                name,
                weighted_mean(above, sizes, average),
                None if errors is None else int(errors[column]),
                test.bound(above),
                test.bound(below, upward=False) if two_sided else None,
            )
            if slice_share is not None:
                sliced = _slices(table, above, below, slice_share, two_sided)
                candidate = replace(candidate, slices=tuple(sliced))
            candidates.append(candidate)
        best = reported(candidates, picked)
        seeded = ["The seed was not chosen by looking at the results."] if table.strata.seed else []
        return cls(
            **headline(best, table.units),
            **table.fields(fixed_in_advance(tried), *seeded),
            method="benchmark",
            delta=delta,
            tried=tried,
            candidates=tuple(candidates),
            share=share,
            two_sided=two_sided,
            lower=best.lower,
            slice_share=slice_share,
            every_slice=every_slice,
        )

    @property
    def slices(self) -> dict[str, Candidate]:
        """The reported candidate's result on each subtask, if `slices` was set."""
        best = cast("Averaged", self.candidate(self.best))
        return {part.name: part for part in best.slices}

    @property
    def test(self) -> AverageTest:
        counts = self.units.is_rate and self.rows in (None, self.n)
        return average_test(self.sizes, self.average, self.share, "counts" if counts else "means")

    def own_theorem(self) -> str:
        return "benchmark_valid"

    def claim(self) -> str:
        claim = (
            f"{self.who()} has a {self.measure} of {self.extent()} on examples drawn the same way "
            f"from these {len(self.subtasks):,} subtasks"
        )
        if self.slices:
            worst = max(self.slices.values(), key=lambda part: part.upper)
            extent = self.units.extent(*self.units.range(None, worst.upper))
            claim += f", and of {extent} on each (weakest: {escape_controls(worst.name)})"
        return claim + allowing_for(self.tried)

    def findings(self) -> Findings:
        overall = super().findings()
        if self.slice_share is None:
            return overall
        by_name, sizes = {one.name: one for one in self.candidates}, self.sizes
        lines = []
        for line in overall.lines:
            who = f"{line.name}: " if len(by_name) > 1 else ""
            name = f"{who}({self.average} average)"
            lines.append(replace(line, name=name, details={"examples": str(self.n)}))
        for line in sorted(overall.lines, key=lambda line: not line.reported):
            who = f"{line.name}: " if len(by_name) > 1 else ""
            parts = zip(by_name[line.name].slices, sizes, strict=True)
            for part, n in sorted(parts, key=lambda pair: -pair[0].upper):
                found, details = self.finding(part), {"examples": str(n)}
                lines.append(replace(found, name=who + part.name, reported=False, details=details))
        return replace(
            overall, subject="subtask", measure=self.units.measure, lines=lines, shown=_MOST_LINES
        )

    def to_frame(self) -> DataFrame:
        """Return a row for each candidate, and one for each of its slices, named in `subtask`."""
        rows = [
            {"name": one.name, "subtask": None if part is one else part.name}
            | {key: value for key, value in vars(part).items() if key not in ("name", "slices")}
            for one in self.candidates
            for part in (one, *one.slices)
        ]
        return to_frame(rows).dropna(axis="columns", how="all")

    def decided(self, gate: Gate) -> Gate:
        if not self.every_slice:
            return super().decided(gate)
        weakest = [
            max((one.upper, one.name), *((s.upper, f"{one.name} on {s.name}") for s in one.slices))
            for one in self.candidates
            if gate.require is not None or one.name == self.best
        ]
        upper, name = min(weakest) if gate.require == "any" else max(weakest)
        return gate.applied(name, upper, self.units)

    def shares(self) -> Iterator[tuple[str, float, int]]:
        parts = _parts(self.tried, self.two_sided, self.slice_share is not None)
        yield "share", self.share, parts
        if self.slice_share is not None:
            yield "slice_share", self.slice_share, parts * len(self.subtasks)

    def workload(self, evidence: CertifiedLosses | None) -> Iterator[tuple[int, int, str]]:
        yield from super().workload(evidence)
        slices = [part for one in self.candidates for part in one.slices]
        yield len(slices), MOST_VERIFIED_CANDIDATES, "slices"
        yield walk_workload(self.candidates, min(self.sizes))
        yield walk_workload(slices, max(self.sizes))

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        names = [] if self.slice_share is None else [subtask.name for subtask in self.subtasks]
        if self.every_slice and not names:
            yield "its gate is on every slice, but it has none"
        for one in self.candidates:
            if [part.name for part in one.slices] != names:
                yield f"the slices of {one.name!r} are not its subtasks"
            if any((part.lower is not None) != self.two_sided for part in one.slices):
                yield SIDES_DISAGREE
        yield from super().faults(evidence)
        if evidence is not None:
            for one, losses in zip(self.candidates, evidence.upper.T, strict=True):
                for part, rows in zip(one.slices, _rows(self.sizes), strict=False):
                    found, where = float(losses[rows].mean()), f" on {part.name!r}"
                    yield from mean_faults(one.name, part.empirical, found, where)

    def write_proof(self, script: Script, evidence: CertifiedLosses) -> None:
        test, clauses = self.test, {}
        for side, columns in ("uppers", evidence.upper), ("lowers", evidence.lower):
            upward = side == "uppers"
            overall, sliced = [], []
            for one, losses in zip(self.candidates, columns.T, strict=True):
                if (bound := self.upper_of(one) if upward else self.lower_of(one)) is not None:
                    trial = test.trial(script, losses, Fraction(bound), upward)
                    overall.append((trial, bound, repr(one.name)))
                for part, rows in zip(one.slices, _rows(self.sizes), strict=False):
                    bound, bet = (part.upper, part.bet) if upward else (part.lower, part.lower_bet)
                    if bound is not None:
                        seen = seen_of_mean(script, losses[rows], bet)
                        sliced.append((seen, bound, f"{one.name!r} on {part.name!r}"))
            clauses[side] = script.findings(side, overall, upper=upward)
            clauses[f"slice_{side}"] = script.findings(f"slice_{side}", sliced, upper=upward)
        plan = {"slice_share": self.slice_share or 0.0, "two_sided": self.two_sided}
        script.conclude(
            "Benchmark", {"designed": test.design(script), **self.plan(), **plan}, **clauses
        )


def _parts(tried: int, two_sided: bool, slices: bool) -> int:
    """Lower bounds take half of delta, and the slices together as much as their average."""
    return tried * (2 if two_sided else 1) * (2 if slices else 1)


def _rows(sizes: Sequence[int]) -> Iterator[slice]:
    return (slice(*ends) for ends in pairwise(accumulate(sizes, initial=0)))


def _slices(
    table: CheckedTable, above: Floats, below: Floats, share: float, two_sided: bool
) -> Iterator[Candidate]:
    """Bound one candidate's risk on each subtask, from its losses rounded up and down."""
    assert table.strata is not None
    subtasks = table.strata.subtasks
    for subtask, rows in zip(subtasks, _rows([one.n for one in subtasks]), strict=True):

        def losses(upward: bool, rows: slice = rows) -> list[Floats]:
            return [(above if upward else below)[np.newaxis, rows]]

        yield from bound_means(
            [subtask.name], subtask.n, losses, share, share if two_sided else None
        )
