"""Two candidates' results, given apart, as one table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from iclbound.certificates.inputs import Ids, TableLike, as_table, is_file_or_log
from iclbound.table import Table


def paired(a: TableLike, b: TableLike, ids: Ids, **options: Any) -> Table | list[TableLike]:
    """Return the table of two candidates, or the two files for the readers to join."""
    if is_file_or_log(a) and is_file_or_log(b):
        return [a, b]
    options |= {"id": ids} if isinstance(ids, str) else {}
    first, second = as_table(a, options), as_table(b, options)
    table = joined(a, b, first, second)
    if first.descriptions and second.descriptions:
        from iclbound.readers.combining import check_same_examples

        both = (
            replace(first, ids=_row_labels(a, first)),
            replace(second, ids=_row_labels(b, second)),
        )
        check_same_examples(both, ["a", "b"])
    return table


def joined(a: TableLike, b: TableLike, first: Table, second: Table) -> Table:
    """Return `first` and `second`, which were read from `a` and `b`, with their rows matched."""
    for argument, table in (("a", first), ("b", second)):
        if len(table.names) != 1:
            raise ValueError(f"{argument} must hold one candidate, not {len(table.names)}")
    if len(first.cells) != len(second.cells):
        raise ValueError(
            f"a has {len(first.cells)} results and b has {len(second.cells)}: both must be scored "
            "on the same examples"
        )
    if len({first.values, second.values} - {None}) > 1:
        raise ValueError(f"a holds {first.values} and b holds {second.values}")
    if len({first.scale, second.scale} - {None}) > 1:
        raise ValueError(f"a has the scale {first.scale} and b has {second.scale}")
    cells = np.stack([first.cells[:, 0], second.cells[:, 0]])
    labels, others = _row_labels(a, first), _row_labels(b, second)
    subtasks = second.subtasks
    if labels and others and labels != others:
        rows = _matching_rows(labels, others)
        cells[1], subtasks = cells[1, rows], subtasks and tuple(subtasks[row] for row in rows)
    if len({first.subtasks, subtasks} - {None}) > 1:
        raise ValueError("a and b put the same example in different subtasks")
    names = first.names + second.names
    names = ("a", "b") if names[0] == names[1] or "0" in names else names
    layouts = [table.reading.get("layout", [None])[0] for table in (first, second)]
    shared = {
        key: value for key, value in first.reading.items() if second.reading.get(key) == value
    }
    return Table(
        names,
        cells.T,
        ids=first.ids or (second.ids and (labels or second.ids)),
        values=first.values or second.values,
        failures_filled=first.failures_filled + second.failures_filled,
        notes=tuple(dict.fromkeys(first.notes + second.notes)),
        assumptions=tuple(dict.fromkeys(first.assumptions + second.assumptions)),
        measures=first.measures + second.measures,
        ignored=tuple(
            name
            for name in dict.fromkeys(first.ignored + second.ignored)
            if name not in first.names + second.names
        ),
        incomplete=tuple(
            n for n, t in zip(names, (first, second), strict=True) if t.failures_filled
        ),
        scale=first.scale or second.scale,
        clusters=first.clusters or second.clusters,
        subtasks=first.subtasks or subtasks,
        average=first.average or second.average,
        judged=first.judged or second.judged,
        reading=shared | ({"layout": layouts} if any(layouts) else {}),
    )


def _row_labels(source: TableLike, table: Table) -> tuple[str, ...] | None:
    """Return a table's ids, or else the index that pandas would align it by."""
    if isinstance(source, Mapping):
        source = next(iter(source.values()))
    if table.ids is None and hasattr(source, "iloc"):
        return tuple(map(str, source.index))
    return table.ids


def _matching_rows(labels: tuple[str, ...], others: tuple[str, ...]) -> list[int]:
    """Return the position in `others` of each label, using each position once."""
    waiting: dict[str, list[int]] = {}
    for row, label in enumerate(others):
        waiting.setdefault(label, []).append(row)
    rows = []
    for label in labels:
        if not waiting.get(label):
            raise ValueError(f"a and b cover different examples: b lacks a result for {label!r}")
        rows.append(waiting[label].pop())
    return rows
