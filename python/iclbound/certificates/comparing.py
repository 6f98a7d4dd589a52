"""`compare`, `compare_to_baseline` and `rank`: choose the method that fits a table."""

from __future__ import annotations

from typing import Any

from iclbound._support.checks import probability
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.checked import CheckedTable, check_table
from iclbound.certificates.gate import requested_gate
from iclbound.certificates.inputs import Ids, TableLike, aligned_ids
from iclbound.certificates.methods.benchmark_comparison import BenchmarkComparison
from iclbound.certificates.methods.benchmark_ranking import BenchmarkRanking
from iclbound.certificates.methods.comparison import Comparison
from iclbound.certificates.methods.ranking import Ranking
from iclbound.certificates.pairing import paired
from iclbound.table import Table


@keeps_subnormals
def compare(
    a: TableLike,
    b: TableLike,
    *,
    values: str | None = None,
    delta: float = 0.05,
    scale: tuple[float, float] | None = None,
    reduce: str | None = None,
    tried: int | None = None,
    ids: Ids = None,
    clusters: bool = False,
    by: Ids = None,
    average: str | None = None,
    max_regression: float | None = None,
) -> Comparison:
    """Bound risk(a) - risk(b) from both sides: `a` is better if `upper` is below 0.

    `a` and `b` each hold one candidate's results on the same examples, in the same order unless
    both carry ids. `tried` is the number of candidates from which the pair was picked: by default
    2, and any that `read_table` was told to ignore. The other arguments are those of `certify`.

    `max_regression` makes the certificate a gate, which is true if `a` is shown to be at most this
    much worse than `b`, in the units of the `scale`. All of delta then goes to that one side.

    Raises
    ------
    ValueError
        Where `certify` does; if `a` and `b` cover different examples; or if missing results were
        counted as failures, other than those of `a` in a gate.

    Examples
    --------
    >>> new, old = [0, 0, 0, 1] * 50, [0, 1, 0, 1] * 50
    >>> result = compare(new, old, values="errors")
    >>> result.gained, result.lost, result.lower < -0.25 < result.upper < 0
    (50, 0, True)
    >>> assert compare(new, old, values="errors", max_regression=0.01)
    """
    delta = probability("delta", delta)
    gate = requested_gate(delta, None, max_regression=max_regression)
    ids, by = aligned_ids(a, ids), aligned_ids(a, by)
    table = paired(a, b, ids, scale=scale, by=by if isinstance(by, str) else None)
    if isinstance(table, Table):  # The columns that these name have now been read.
        ids, by = (None if isinstance(labels, str) else labels for labels in (ids, by))
    options: dict[str, Any] = {"scale": scale, "reduce": reduce, "by": by, "average": average}
    checked = check_table(table, values, ids, clusters, subtasks=True, **options)
    if len(checked.names) != 2:
        raise ValueError(f"a and b must hold one candidate each, not {len(checked.names)} in all")
    tried = checked.tried(tried)
    # A gate on the only two candidates tests one order of them, which the arguments fix.
    return _comparison(checked).of(checked, 1, delta, tried, None, gate is None or tried > 2, gate)


@keeps_subnormals
def compare_to_baseline(
    table: TableLike,
    baseline: str | int,
    *,
    values: str | None = None,
    delta: float = 0.05,
    scale: tuple[float, float] | None = None,
    reduce: str | None = None,
    tried: int | None = None,
    pick: str | int | None = None,
    ids: Ids = None,
    clusters: bool = False,
    by: Ids = None,
    average: str | None = None,
    baseline_picked: bool = False,
    max_regression: float | None = None,
    require: str | None = None,
) -> Comparison:
    """Bound every other candidate's risk minus the baseline's, all at once, and report the best.

    `baseline` is a candidate's name or position. It must have been fixed before seeing the results,
    unless `baseline_picked` is set, which allows for every pair. `tried` counts the baseline. The
    other arguments are those of `certify` and `compare`.

    Raises
    ------
    ValueError
        Where `compare` does, or if the table holds only the baseline.

    Examples
    --------
    >>> table = {"old": [0, 1, 0, 1] * 50, "same": [1, 0, 0, 1] * 50, "new": [0, 0, 0, 1] * 50}
    >>> result = compare_to_baseline(table, "old", values="errors")
    >>> result.best, result.upper < 0 < result.candidate("same").upper
    ('new', True)
    """
    delta = probability("delta", delta)
    gate = requested_gate(delta, require, max_regression=max_regression)
    options: dict[str, Any] = {"scale": scale, "reduce": reduce, "by": by, "average": average}
    checked = check_table(table, values, ids, clusters, subtasks=True, **options)
    column = checked.column("baseline", baseline)
    if len(checked.names) < 2:
        raise ValueError("a comparison needs a candidate besides the baseline")
    return _comparison(checked).of(
        checked, column, delta, checked.tried(tried), pick, bool(baseline_picked), gate
    )


@keeps_subnormals
def rank(
    table: TableLike,
    *,
    values: str | None = None,
    delta: float = 0.05,
    scale: tuple[float, float] | None = None,
    reduce: str | None = None,
    ids: Ids = None,
    clusters: bool = False,
    by: Ids = None,
    average: str | None = None,
    tried: int | None = None,
) -> Ranking:
    """Bound every candidate's true rank among the table's candidates, all at once.

    The arguments are those of `certify`.

    Raises
    ------
    ValueError
        Where `certify` does; if there are fewer than 2 candidates or more than 500; if their pairs
        times the examples exceed 2e9; or if missing results were counted as failures.

    Examples
    --------
    >>> table = {"a": [0, 0, 0, 1] * 50, "b": [1, 0, 0, 0] * 50, "c": [1, 1, 0, 1] * 50}
    >>> rank(table, values="errors").ranks
    {'a': (1, 2), 'b': (1, 2), 'c': (3, 3)}
    """
    delta = probability("delta", delta)
    options: dict[str, Any] = {"scale": scale, "reduce": reduce, "by": by, "average": average}
    checked = check_table(table, values, ids, clusters, subtasks=True, **options)
    method = Ranking if checked.strata is None else BenchmarkRanking
    return method.of(checked, delta, checked.tried(tried))


def _comparison(table: CheckedTable) -> type[Comparison]:
    return Comparison if table.strata is None else BenchmarkComparison
