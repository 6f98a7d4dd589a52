"""One result for each example from its repeated samples: pass@K, pass^K and Inspect's reducers."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from iclbound.readers.wording import counted, quoted
from iclbound.table import FAILURE, Table, Values, numbered

_MEANINGS = {
    "max": "the greatest of its {n} results",
    "min": "the least of its {n} results",
    "median": "the median of its {n} results",
    "mode": "the commonest of its {n} results",
    "majority": "the result that more than half of its {n} samples gave, or else a failure",
    "pass@": "the chance that one or more of {k} samples, drawn from its {n}, {hit}",
    "pass^": "the chance that every one of {k} samples, drawn from its {n}, {hit}",
    "at_least_": "whether at least {k} of its {n} samples {hit}",
}
# Inspect's reducers count the greatest result, even where that is the worst.
_INSPECT_NAMES = {"pass_at_": "pass@", "pass_k_": "pass^", "at_least_": "at_least_"}
_NAME = re.compile(
    r"(mean|max|min|median|mode|majority)|(pass[@^]|pass_at_|pass_k_|at_least_)([1-9]\d{0,8})"
)
# By whether lower is better, and whether every result is 0 or 1.
_KINDS: dict[tuple[bool, bool], Values] = {
    (True, True): "errors",
    (True, False): "losses",
    (False, True): "correct",
    (False, False): "scores",
}
# The exact binomial coefficients take seconds each when K is far larger.
_MOST_DRAWS = 10_000
REDUCERS = "mean, pass@K, pass^K, at_least_K, pass_at_K, pass_k_K, max, min, median, mode, majority"


def is_reducer(name: str) -> bool:
    """Say whether `reduced` knows this name."""
    return _NAME.fullmatch(name) is not None


def reduced(table: Table, how: str, values: str | None = None) -> Table:
    """Replace the rows of each id by one row.

    "pass@K" is the chance that one or more of K samples has the best possible result, and "pass^K"
    that all do. Both are the unbiased estimates from all of an example's samples, rounded once.
    "mean" keeps the rows, which a certificate averages exactly. `values` says which way is better,
    if the table does not.

    Raises
    ------
    ValueError
        If the table has no ids, or its examples have unequal numbers of rows or fewer than K, or
        more than 10,000 samples are to be drawn.

    Examples
    --------
    >>> table = Table(("model",), np.array([[1], [0], [0], [0], [0], [0]]), tuple("aaabbb"))
    >>> reduced(table, "pass@2", "correct").cells.tolist()
    [[0.6666666666666666], [0.0]]
    """
    name = _NAME.fullmatch(how) if isinstance(how, str) else None
    if name is None:
        raise ValueError(f"reduce (--reduce) must be one of {REDUCERS}; not {how!r:.60}")
    table = replace(table, reading={**table.reading, "reduce": how})
    if how == "mean":
        return table
    spelled, k = name[1] or name[2], int(name[3] or 1)
    kind = _INSPECT_NAMES.get(spelled, spelled)
    if k > _MOST_DRAWS and kind != "at_least_":
        raise ValueError(
            f"{how} draws more than {_MOST_DRAWS:,} samples, the limit: use a smaller K"
        )
    values = table.values or values
    needs_direction = table.failures_filled or spelled in ("pass@", "pass^", "majority")
    if values not in FAILURE and needs_direction:
        raise ValueError(f"{how} needs values (--values) to say whether higher is better")
    lower_is_better = values in ("errors", "losses")
    low, high = table.scale or (0.0, 1.0)
    ids, firsts, samples = _samples(table, table.filled(values or "scores"), how, k)
    if not (inside := (samples >= low) & (samples <= high)).all():
        example, *_ = place = tuple(np.argwhere(~inside)[0])
        raise ValueError(
            f"example {quoted(ids[example])} has the result {samples[place]}, but each must be a "
            f"number in [{low:g}, {high:g}]"
        )

    n, target = samples.shape[2], high
    if name[2]:
        counts_failures = lower_is_better and spelled not in _INSPECT_NAMES
        target = low if counts_failures else high
        cells = _by_count(kind, k, (samples == target).sum(axis=2), n, counts_failures)
        table = replace(table, scale=None)
    else:
        cells = _statistic(kind, samples, high if lower_is_better else low)
    meaning = _MEANINGS[kind].format(k=k, n=n, hit=f"scored {target:g}")
    if name[2] and target == low:
        meaning = f"one minus {meaning}"
    if values in FAILURE:
        # The kind may not be chosen from the results, so it goes by what the reducer can give.
        can_split = kind == "median" or (kind in ("pass@", "pass^") and k < n)
        is_whole = values in ("errors", "correct") and not can_split
        table = replace(table, values=_KINDS[lower_is_better, is_whole])
    return replace(
        table,
        cells=cells,
        ids=tuple(ids),
        subtasks=table.subtasks and tuple(table.subtasks[row] for row in firsts),
        notes=(*table.notes, f"An example's result is {how}: {meaning}."),
    )


def _samples(
    table: Table, cells: NDArray[np.generic], how: str, k: int
) -> tuple[list[str], list[int], NDArray[np.float64]]:
    """Return the ids, their first rows, and the results by example, candidate and sample."""
    if not table.ids:
        raise ValueError(f"{how} needs ids (--id) to say which rows are samples of one example")
    ids, of_row = numbered(table.ids)
    sizes = np.bincount(of_row)
    if sizes.min() < sizes.max():
        raise ValueError(
            f"{how} needs the same number of samples for each example, but "
            f"{quoted(ids[sizes.argmax()])} has {sizes.max()} and {quoted(ids[sizes.argmin()])} "
            f"has {sizes.min()}: sampling more where a model failed would void the bound"
        )
    if sizes[0] < k:
        raise ValueError(
            f"{how} needs {k} samples of each example, but each has {counted(sizes[0], 'row')}; "
            "use a smaller K, or an id (--id) that the samples of one example share"
        )
    rows = np.argsort(of_row, kind="stable").reshape(len(ids), -1)
    return ids, rows[:, 0].tolist(), cells[rows].astype(np.float64).transpose(0, 2, 1)


def _by_count(
    kind: str, k: int, hits: NDArray[np.intp], n: int, complement: bool
) -> NDArray[np.float64]:
    """Compute a chance for each distinct number of hits, as a quotient of whole numbers."""
    counts, positions = np.unique(hits, return_inverse=True)
    draws = 1 if kind == "at_least_" else math.comb(n, k)
    chances = []
    for count in counts.tolist():
        if kind == "pass@":
            good = draws - math.comb(n - count, k)
        elif kind == "pass^":
            good = math.comb(count, k)
        else:
            good = draws if count >= k else 0
        chances.append((draws - good if complement else good) / draws)
    return np.array(chances)[positions].reshape(hits.shape)


def _statistic(kind: str, samples: NDArray[np.float64], worst: float) -> NDArray[np.float64]:
    def vote(results: NDArray[np.float64]) -> float:
        # A tie goes to the earlier sample, as in Inspect.
        [(result, count)] = Counter(results.tolist()).most_common(1)
        return float(result) if kind == "mode" or 2 * count > len(results) else worst

    if kind in ("mode", "majority"):
        return np.apply_along_axis(vote, 2, samples)
    return np.asarray(getattr(np, kind)(samples, axis=2))
