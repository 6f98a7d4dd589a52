"""Certify results as they arrive, with a bound that holds at every step at once."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from iclbound._core import certificates as core
from iclbound._support.arrays import Floats
from iclbound._support.checks import probability
from iclbound._support.measures import check_direction
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.arguments import candidates_tried
from iclbound.certificates.candidates import (
    CertifiedLosses,
    counted_candidates,
    fixed_in_advance,
    reported,
)
from iclbound.certificates.checked import check_table, checked_units, declared
from iclbound.certificates.fields import Share, UnitArray
from iclbound.certificates.findings import Findings
from iclbound.certificates.gate import Gate, requested_gate
from iclbound.certificates.inputs import Ids, TableLike, is_path
from iclbound.certificates.means import grid_faults
from iclbound.certificates.risk import RiskCertificate, headline
from iclbound.certificates.script import Script, number
from iclbound.certificates.units import Units, allowing_for
from iclbound.table import MAX_STREAMED, Table, checked_scale

#: The bets of every sequence. They cannot depend on its length, which the results may decide.
SEQUENCE_BETS = tuple(-math.expm1(-(2.0 ** (2 - k))) for k in range(12))
MOST_VERIFIED_STEPS = 200_000

# Ctrl-C is noticed between calls of the core.
_STEPS_AT_ONCE = 1 << 19

_ASSUMPTIONS = (
    "The results are in the order in which they arrived, and none was left out. You may stop at "
    "any step.",
    "The bound is on the mean, over the steps so far, of the risk at each step given the earlier "
    "ones. If the examples are independent, drawn the same way and the candidate does not change, "
    "that is its risk. If it learns or the examples drift, it is not the risk of the last step.",
)
_GAVE_UP = "Reading stopped when the results were shown to miss the target; give_up=False reads on."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sequential(RiskCertificate):
    """A bound on the mean risk so far, which holds whenever the evaluation was stopped.

    Attributes
    ----------
    path
        The reported candidate's bound after each example. The last is `upper`.
    bets
        The grid of bets, fixed before the data.
    """

    method_names = ("sequence",)

    path: UnitArray
    bets: tuple[Share, ...]

    def own_theorem(self) -> str:
        return "betting_sequence_valid"

    def claim(self) -> str:
        mean = f"the expected {self.units.measure} of {self.who()} over the steps so far"
        return f"{mean} is {self.extent()}{allowing_for(self.tried)}"

    def findings(self) -> Findings:
        best, worst = self.units.ends
        return replace(super().findings(), path=best + (worst - best) * self.path)

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "share", self.share, self.tried

    def workload(self, evidence: CertifiedLosses | None) -> Iterator[tuple[int, int, str]]:
        yield self.n, MOST_VERIFIED_STEPS, "steps of a sequence"
        yield from super().workload(evidence)

    def faults(self, evidence: CertifiedLosses | None) -> Iterator[str]:
        yield from super().faults(evidence)
        if len(self.path) != self.n:
            yield "it needs a path of n bounds"
        yield from grid_faults(self.bets, SEQUENCE_BETS)

    def write_proof(self, script: Script, evidence: CertifiedLosses) -> None:
        samples = zip(self.candidates, map(script.sample, evidence.upper.T), strict=True)
        uppers = [(sample, self.upper_of(one), repr(one.name)) for one, sample in samples]
        column = self.candidates.index(self.candidate(self.best))
        steps = zip(evidence.upper[:, column].tolist(), self.path.tolist(), strict=True)
        script.explain("path", "a bound in the path is below what the theorem gives")
        script.conclude(
            "Sequence",
            {**self.plan(), "bets": script.define_list("grid", self.bets)},
            n=self.n,
            uppers=script.findings("uppers", uppers),
            path=script.define_list("each_step", (f"({number(x)}, {number(u)})" for x, u in steps)),
        )


@keeps_subnormals
def certify_sequence(
    results: TableLike,
    *,
    values: str | None = None,
    delta: float = 0.05,
    scale: tuple[float, float] | None = None,
    ids: Ids = None,
    clusters: bool = False,
    tried: int | None = None,
    pick: str | int | None = None,
    max_risk: float | None = None,
    min_score: float | None = None,
    require: str | None = None,
    stop_at: float | None = None,
    give_up: bool = True,
) -> Sequential:
    """Bound the mean risk so far after every result. With probability 1 - delta all bounds hold.

    So an evaluation may stop as soon as the bound is good enough, and the results need not be
    independent: example i may be predicted from the first i - 1. `path` holds the bound after each
    step, and `upper` is the last. The arguments not listed here are those of `certify`.

    Parameters
    ----------
    max_risk, min_score
        The target, which makes the certificate a gate. A generator or another iterator of one
        candidate's results is read only until the bound meets it, or for 1e8 results. A list, an
        array or a table is read whole.
    give_up
        Also stop reading once the results so far are shown to miss that target. A candidate that is
        good enough is given up with probability at most `delta`. Turn it off for one that learns.
    stop_at
        A risk at which to stop reading any iterable of one candidate's results, even a list. It
        never gives up.

    Raises
    ------
    ValueError
        Where `certify` does; if an iterator's target allows no error; if `stop_at` is given with a
        table, ids, `clusters` or `pick`; or if it is 0.5 or more where higher results are better.

    Examples
    --------
    >>> from itertools import cycle
    >>> evaluation = cycle([1, 1, 1, 1, 1, 1, 1, 1, 1, 0])
    >>> certificate = certify_sequence(evaluation, values="correct", min_score=0.8)
    >>> certificate.passed, certificate.n
    (True, 119)
    >>> hopeless = certify_sequence(cycle([1, 0]), values="correct", min_score=0.8)
    >>> hopeless.passed, hopeless.n < 30
    (False, True)
    """
    delta = probability("delta", delta)
    if stop_at is not None:
        if max_risk is not None or min_score is not None:
            raise ValueError("give only one of stop_at, max_risk and min_score")
        max_risk = _checked_stop(stop_at, values)
    gate = requested_gate(delta, require, max_risk=max_risk, min_score=min_score)
    is_stream = ids is None and not clusters and pick in (None, 0, "0") and _is_stream(results)
    if stop_at is not None and not is_stream:
        raise ValueError(
            "stop_at needs an iterable of one candidate's results, and no ids, clusters or pick"
        )
    # Stopping early saves nothing on results that are already there, and would drop the rest.
    is_at_hand = isinstance(results, Sequence) or hasattr(results, "shape")
    gave_up = False
    if is_stream and gate is not None and (stop_at is not None or not is_at_hand):
        # Everything is refused before the first result is paid for.
        values = declared(values, None)
        units = checked_units(values, scale and checked_scale(scale))
        check_direction([str(getattr(results, "name", ""))], values)
        gate.check(units)
        share = core.share_of(delta, candidates_tried(tried, 1))
        results, gave_up = _until(results, units, share, gate, give_up and stop_at is None)
    table = check_table(results, values, ids, clusters, scale=scale)
    picked, tried = table.picked(pick, gate), table.tried(tried)
    share = core.share_of(delta, tried)

    if len(table.names) == 1:
        [losses] = table.losses_of(0)
        path = _path(losses, share)
        candidates = counted_candidates(table, losses.mean(keepdims=True), [float(path[-1])])
        best = candidates[0]
    else:
        means, log_wealth = table.log_wealth(SEQUENCE_BETS)
        uppers = core.Sequence(SEQUENCE_BETS, share).last_bounds(log_wealth, table.n)
        candidates = counted_candidates(table, means, uppers)
        best = reported(candidates, picked)
        path = _path(table.losses_of(table.names.index(best.name))[0], share)
        # The two ways to sum the losses round differently, and both are safe.
        path[-1] = best.upper
    selection = [fixed_in_advance(tried)] if tried > 1 else []
    fields = table.fields(*_ASSUMPTIONS, *selection, independent=False)
    if gave_up:
        fields["notes"] += (_GAVE_UP,)
    return Sequential(
        **headline(best, table.units),
        **fields,
        method="sequence",
        delta=delta,
        tried=tried,
        candidates=candidates,
        share=share,
        bets=SEQUENCE_BETS,
        path=path,
    ).held_to(gate)


def _checked_stop(stop_at: float, values: str | None) -> float:
    """Refuse a score given as a risk, which would stop at once and look like success."""
    risk = probability("stop_at", stop_at)
    if risk >= 0.5 and values in ("correct", "scores"):
        raise ValueError(
            f"stop_at is a risk, so {risk} would accept a mean of {1 - risk:.6g}: write "
            f"min_score={risk}, or max_risk={risk} if that is meant"
        )
    return risk


def _is_stream(results: TableLike) -> bool:
    """Say whether iterating gives one result at a time, and loses no names or repeated ids."""
    if hasattr(results, "columns") or isinstance(results, Mapping | Table) or is_path(results):
        return False
    if isinstance(results, list | tuple):
        return not (results and (is_path(results[0]) or hasattr(results[0], "__len__")))
    indexes = (
        [results.index] if hasattr(results, "iloc") else getattr(results, "indexes", {}).values()
    )
    return getattr(results, "ndim", 1) == 1 and all(index.is_unique for index in indexes)


def _path(losses: Floats, share: float) -> Floats:
    sequence, path = core.Sequence(SEQUENCE_BETS, share), np.empty(len(losses))
    for start in range(0, len(losses), _STEPS_AT_ONCE):
        piece = slice(start, start + _STEPS_AT_ONCE)
        path[piece] = sequence.path(losses[piece])
    return path


def _until(
    stream: Iterable[float], units: Units, share: float, gate: Gate, give_up: bool
) -> tuple[list[float], bool]:
    """Read until the gate is decided, or a result is invalid. Say too whether that gave up."""
    target, ends = gate.greatest_risk(units), units.ends
    if target <= 0:
        raise ValueError(
            f"{gate.option} is {gate.limit}, and no number of results shows a perfect score: "
            "leave some room in the target"
        )
    reaches = core.Sequence(SEQUENCE_BETS, share).reaches
    # The same test on the mirrored losses shows the risk to be above the target.
    is_hopeless = core.Sequence(SEQUENCE_BETS, share).reaches
    low, high = sorted(ends)
    any_fraction, result_cell, loss_cell = not units.is_rate, np.empty((1, 1)), np.empty((1, 1))
    seen: list[float] = []
    for result in islice(stream, MAX_STREAMED):
        try:
            cell = math.nan if result is None else float(result)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(
                f"each result must be a number in [{low:g}, {high:g}], not {result!r:.60}"
            ) from None
        seen.append(cell)
        if not (low <= cell <= high if any_fraction else cell in (0, 1)):
            break
        result_cell[0, 0] = cell
        core.scaled_losses(result_cell, *ends, True, loss_cell)
        loss = loss_cell.item()
        if reaches(loss, target):
            break
        if give_up and is_hopeless(1 - loss, 1 - target):
            return seen, True
    return seen, False
