"""Bounds on the mean of losses in [0, 1], for the methods that need one for each candidate.

Each is at or above Gaffke's bound, which is the one that delta is spent on. The betting bound is
never below that, so it may stand in for any candidates, chosen by their results. It does where
Gaffke's walk is not worth its time, and a bound then records its bet.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from iclbound._core import certificates as core
from iclbound._core import gaffke
from iclbound._support.arrays import Floats
from iclbound.certificates.candidates import Candidate
from iclbound.certificates.checked import Indexes
from iclbound.certificates.script import Script, record

# A walk's work grows as n**1.5. This much takes a third of a second.
_WORK_ON_WALKS = 3e8
_MOST_WALKS = 1000
MOST_VERIFIED_WORK = 2_000_000_000


class _Bound(NamedTuple):
    mean: float
    limit: float
    bet: float | None


def bound_means(
    names: Sequence[str],
    n: int,
    losses: Callable[..., Iterable[Floats]],
    share: float,
    lower_share: float | None = None,
    picked: int | None = None,
) -> list[Candidate]:
    """Bound each candidate's mean loss from above and, given a `lower_share`, from below.

    ``losses(upward=...)`` yields blocks with a row of `n` losses for each candidate. The walks go
    to the `picked` candidate, and then to those with the least upper bounds.
    """
    above = _by_betting(losses(upward=True), share, True)
    leaders = worth_a_walk([one.limit for one in above], n, picked)
    _sharpen(above, leaders, losses(upward=True), share, True)
    if lower_share is None:
        pairs = zip(names, above, strict=True)
        return [Candidate(name, up.mean, None, up.limit, None, up.bet) for name, up in pairs]

    below = _by_betting(losses(upward=False), lower_share, False)
    _sharpen(below, leaders, losses(upward=False), lower_share, False)
    return [
        Candidate(name, up.mean, None, up.limit, down.limit, up.bet, down.bet)
        for name, up, down in zip(names, above, below, strict=True)
    ]


def bound_mean(losses: Floats, share: float, name: str = "") -> Candidate:
    """Bound the mean of one candidate's losses from above."""
    block = np.ascontiguousarray(losses).reshape(1, -1)
    return bound_means([name], losses.size, lambda upward: [block], share)[0]


def worth_a_walk(uppers: Sequence[float], n: int, picked: int | None) -> Indexes:
    """Return the columns that get Gaffke's bound, in order, given their betting bounds."""
    order = np.lexsort([uppers, np.arange(len(uppers)) != picked])
    return np.sort(order[: int(np.clip(_WORK_ON_WALKS / n**1.5, 1, _MOST_WALKS))])


def _by_betting(blocks: Iterable[Floats], share: float, upward: bool) -> list[_Bound]:
    return [_Bound(*found) for block in blocks for found in core.betting(block, share, upward)]


def _sharpen(
    bounds: list[_Bound], leaders: Indexes, blocks: Iterable[Floats], share: float, upward: bool
) -> None:
    """Put Gaffke's bound in place of the betting bound at these positions, which rise."""
    start = 0
    for block in blocks:
        if start > leaders[-1] or block.shape[1] > gaffke.MOST_LOSSES or share < gaffke.LEAST_DELTA:
            return
        here = leaders[(start <= leaders) & (leaders < start + len(block))]
        rows = block if len(here) == len(block) else block[here - start]
        limits = gaffke.bounds(rows, np.array(share), upward)
        for index, limit in zip(here.tolist(), limits.tolist(), strict=True):
            # On constant losses the two bounds are equal, and the walk stops just beyond its own.
            if limit < bounds[index].limit if upward else limit > bounds[index].limit:
                bounds[index] = _Bound(bounds[index].mean, limit, None)
        start += len(block)


def walk_workload(candidates: Sequence[Candidate], n: int) -> tuple[int, int, str]:
    """Return `workload_of_walks` for these candidates' bounds."""
    walks = sum(one.bet is None for one in candidates)
    walks += sum(one.lower is not None and one.lower_bet is None for one in candidates)
    return workload_of_walks(walks, n)


def workload_of_walks(walks: int, n: int) -> tuple[int, int, str]:
    """Return the work that Coq's walks take, the most that `verify` does, and what it counts."""
    return round(walks * n**1.5), MOST_VERIFIED_WORK, "units of walking (n**1.5 for each bound)"


def seen_of_mean(script: Script, losses: Floats, bet: float | None) -> str:
    """Return what Coq records of the losses behind one bound."""
    return record(runs=script.sample(losses), bet=bet or 0.0)


def grid_faults(bets: Sequence[float], grid: Sequence[float]) -> Iterator[str]:
    """Check that a certificate's bets are a grid that was fixed before the data."""
    # Another system's exp and log may differ in the last bits.
    if len(bets) != len(grid) or not np.allclose(bets, grid, rtol=1e-15, atol=0):
        yield "its bets are not the grid that is fixed before the data"
