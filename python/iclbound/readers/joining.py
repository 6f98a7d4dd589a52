"""Lining up candidates' results by example."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iclbound.readers.doubt import Doubt
from iclbound.readers.limits import check_cells
from iclbound.readers.texts import Positions, Texts, turns
from iclbound.readers.wording import counted, quoted
from iclbound.table import Table, numbered

_MOST_COPIES = 256


class _Run(NamedTuple):
    """Results of one or more candidates, and the position of each row's example."""

    label: str
    examples: Positions
    cells: NDArray[Any]


def side_by_side(tables: Sequence[Table], labels: Sequence[str], missing: str) -> Table:
    """Join tables by their ids. `labels` name the tables in messages.

    The result has only names, cells, ids, subtasks, and the counts of what is missing (as NaN).
    """
    ids, positions = numbered(list(chain.from_iterable(table.ids or () for table in tables)))
    parts = np.split(positions, np.cumsum([len(table.cells) for table in tables])[:-1])
    for label, table in zip(labels, tables, strict=True):
        if table.ids is None:
            raise ValueError(f"{label} has no id column to match the other files' ids with")
    for label, part in zip(labels, parts, strict=True):
        # The first table's examples have the first positions.
        if part.min() > parts[0].max():
            raise ValueError(
                f"{labels[0]} and {label} have no example in common; several files must be "
                "several candidates on the same examples, named alike (see --id). If they are "
                "parts of one run, join them into one file"
            )
    runs = list(map(_Run, labels, parts, (table.cells for table in tables)))
    names = tuple(chain.from_iterable(table.names for table in tables))
    joined = _joined(names, runs, ids, "joining the files", missing)
    lacking = {*joined.incomplete, *chain.from_iterable(table.incomplete for table in tables)}
    subtask_of: dict[str, str] = {}
    for table in tables:
        subtask_of.update(zip(table.ids or (), table.subtasks or (), strict=False))
    return replace(
        joined,
        failures_filled=joined.failures_filled + sum(table.failures_filled for table in tables),
        incomplete=tuple(name for name in names if name in lacking),
        subtasks=tuple(subtask_of[id] for id in joined.ids or ()) if subtask_of else None,
    )


def pivot(candidates: Texts, ids: Texts, results: NDArray[Any], source: str, missing: str) -> Table:
    """Turn a row for each result into a column for each candidate; an absent result is NaN."""
    names, owners = candidates.labels, candidates.groups.of_row
    examples, positions = ids.labels, ids.groups.of_row
    check_cells(len(examples), len(names), source, len(results))
    groups = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
    runs = [
        _Run(f"{source}: {quoted(name)}", positions[rows], results[rows, np.newaxis])
        for name, rows in zip(names, groups, strict=True)
    ]
    return _joined(tuple(names), runs, examples, source, missing)


def _joined(
    names: tuple[str, ...], runs: Sequence[_Run], ids: Sequence[str], source: str, missing: str
) -> Table:
    """Give each example the same rows in every run; no result is dropped."""
    check_cells(len(ids), len(names), source)
    counts = [np.bincount(run.examples, minlength=len(ids)) for run in runs]
    copies = _copies(counts)
    sizes = np.maximum.reduce([count * times for count, times in zip(counts, copies, strict=True)])
    given = sum(run.cells.size * times for run, times in zip(runs, copies, strict=True))
    check_cells(int(sizes.sum()), len(names), source, given)
    starts = np.cumsum(sizes) - sizes
    cells = np.full((int(sizes.sum()), len(names)), np.nan, order="F")
    column = absent = 0
    incomplete: list[str] = []
    for run, count, times in zip(runs, counts, copies, strict=True):
        lacking, own = sizes - count * times, slice(column, column + run.cells.shape[1])
        if lacking.any() and missing == "refuse":
            example = int(np.flatnonzero(lacking)[0])
            raise Doubt(
                f"{run.label} has {counted(int(count[example]), 'result')} for example "
                f"{quoted(ids[example])}, where another has {sizes[example]}; leaving examples out "
                "would void the bound, so supply the result or count it with --missing fail",
                [{"missing": "fail"}],
            )
        rows = starts[run.examples] + turns(run.examples) * times
        for copy in range(times):
            cells[rows + copy, own] = run.cells
        absent += int(lacking.sum()) * run.cells.shape[1]
        incomplete += names[own] if lacking.any() else ()
        column = own.stop
    row_ids = tuple(np.repeat(np.array(ids, object), sizes))
    return Table(names, cells, row_ids, failures_filled=absent, incomplete=tuple(incomplete))


def _copies(counts: Sequence[NDArray[np.intp]]) -> list[int]:
    """Say how often to copy each run's rows so that runs of 1 and 3 epochs line up.

    Copying keeps every example's mean. It is only for runs that repeat all examples alike.
    """
    if all(count.min() == count.max() for count in counts):
        common = math.lcm(*(int(count[0]) for count in counts))
        if common <= _MOST_COPIES:
            return [common // int(count[0]) for count in counts]
    return [1] * len(counts)
