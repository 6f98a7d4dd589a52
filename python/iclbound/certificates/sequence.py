"""Certify results as they arrive, with a bound that holds at every step at once."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np

from iclbound._core import certificates as core
from iclbound.certificate import Certificate
from iclbound.certificates import arguments
from iclbound.certificates.inputs import Ids, TableLike, is_path
from iclbound.certificates.results import Floats, declared, load
from iclbound.certificates.selection import fixed_in_advance, headline, reported
from iclbound.table import FAILURE, Table

#: The bets of every sequence. They cannot depend on its length, which the results may decide.
SEQUENCE_BETS = tuple(-math.expm1(-(2.0 ** (2 - k))) for k in range(12))

# Ctrl-C is noticed between calls of the core.
_STEPS_AT_ONCE = 1 << 19

_ASSUMPTIONS = (
    "The results are in the order in which they arrived, and none was left out. You may stop at "
    "any step.",
    "The bound is on the mean, over the steps so far, of the risk at each step given the earlier "
    "ones. If the examples are independent, drawn the same way and the candidate does not change, "
    "that is its risk. If it learns or the examples drift, it is not the risk of the last step.",
)


def certify_sequence(
    results: TableLike,
    *,
    values: str | None = None,
    delta: float = 0.05,
    ids: Ids = None,
    clusters: bool = False,
    tried: int | None = None,
    pick: str | int | None = None,
    stop_at: float | None = None,
) -> Certificate:
    """Bound the mean risk so far after every result. With probability 1 - delta all bounds hold.

    So an evaluation may stop as soon as the bound is good enough, and the results need not be
    independent: example i may be predicted from the first i - 1. `path` holds the bound after each
    step, and `upper` is the last.

    With `stop_at`, `results` is an iterable of one candidate's results. It is read, one result at a
    time, only until the bound on the risk is at most `stop_at`, or for 1e8 results. The other
    arguments are those of `certify`.

    Raises
    ------
    ValueError
        Where `certify` does, or if `stop_at` is given with a table, ids, `clusters` or `pick`.

    Examples
    --------
    >>> from itertools import cycle
    >>> evaluation = cycle([1, 1, 1, 1, 1, 1, 1, 1, 1, 0])
    >>> certificate = certify_sequence(evaluation, values="correct", stop_at=0.2)
    >>> bool(certificate.path[-2] > 0.2 >= certificate.upper), certificate.n < 200
    (True, True)
    """
    delta = arguments.probability("delta", delta)
    if stop_at is not None:
        # Everything is refused before the first result is paid for.
        if ids is not None or clusters or pick not in (None, 0, "0") or _has_labels(results):
            raise ValueError(
                "stop_at needs an iterable of one candidate's results, and no ids, clusters or pick"
            )
        values = declared(values, None)
        share = arguments.share_of(delta, arguments.candidates_tried(tried, 1))
        results = _until(results, values, share, arguments.probability("stop_at", stop_at))
    loaded = load(results, values, ids, clusters)
    tried = loaded.tried(tried)
    picked = None if pick is None else loaded.column("pick", pick)
    share = arguments.share_of(delta, tried)

    if len(loaded.names) == 1:
        [losses] = loaded.losses_of(0)
        path = _path(losses, share)
        candidates = loaded.candidates(losses.mean(keepdims=True), [float(path[-1])])
        [best] = candidates
    else:
        means, log_wealth = loaded.log_wealth(SEQUENCE_BETS)
        uppers = core.Sequence(SEQUENCE_BETS, share).last_bounds(log_wealth, loaded.n)
        candidates = loaded.candidates(means, uppers)
        best = reported(candidates, picked)
        path = _path(loaded.losses_of(loaded.names.index(best.name))[0], share)
        # The two ways to sum the losses round differently, and both are safe.
        path[-1] = best.upper
    selection = [fixed_in_advance(tried)] if tried > 1 else []
    return Certificate(
        **headline(best),
        **loaded.fields(*_ASSUMPTIONS, *selection, independent=False),
        delta=delta,
        tried=tried,
        method="sequence",
        theorem="betting_sequence_valid",
        candidates=tuple(candidates),
        share=share,
        bets=SEQUENCE_BETS,
        path=path,
    )


def _has_labels(results: TableLike) -> bool:
    """Say whether iterating would lose the names of candidates, or ids that repeat."""
    indexes = (
        [results.index] if hasattr(results, "iloc") else getattr(results, "indexes", {}).values()
    )
    is_table = hasattr(results, "columns") or isinstance(results, Mapping | Table)
    return is_table or is_path(results) or not all(index.is_unique for index in indexes)


def _path(losses: Floats, share: float) -> Floats:
    sequence, path = core.Sequence(SEQUENCE_BETS, share), np.empty(len(losses))
    for start in range(0, len(losses), _STEPS_AT_ONCE):
        piece = slice(start, start + _STEPS_AT_ONCE)
        path[piece] = sequence.path(losses[piece])
    return path


def _until(stream: Iterable[float], values: str, share: float, target: float) -> list[float]:
    """Read results until the bound reaches the target, or one is invalid and will be refused."""
    reaches = core.Sequence(SEQUENCE_BETS, share).reaches
    any_fraction, higher_is_better = values in ("losses", "scores"), FAILURE[values] == 0
    seen: list[float] = []
    for result in islice(stream, arguments.MAX_STREAMED):
        try:
            cell = math.nan if result is None else float(result)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(
                f"with stop_at each result must be a number in [0, 1], not {result!r:.60}"
            ) from None
        seen.append(cell)
        if not (0 <= cell <= 1 if any_fraction else cell in (0, 1)):
            break
        if reaches(core.complement(cell, True) if higher_is_better else cell, target):
            break
    return seen
