"""A judge's results on every row, beside gold labels on some."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from iclbound._support.arrays import Floats
from iclbound.certificates.checked import CheckedTable, Indexes, check_table, declared
from iclbound.certificates.columns import refuse_repeats
from iclbound.certificates.inputs import TableLike, as_table
from iclbound.table import FAILURE, Table, as_array

# The chance that labels which were drawn at random are refused as picked.
_FALSE_REFUSALS = 1e-6


def named_columns(judge: str, gold: str) -> dict[str, str]:
    """Return the readers' `columns` option."""
    if judge.strip() == gold.strip():
        raise ValueError(f"the judge and the gold labels are both {judge!r}: name two columns")
    return {judge: "results", gold: "results or blank"}


def table_of_pair(judge: TableLike, gold: TableLike, options: Mapping[str, Any]) -> Table:
    """Return two vectors as a table. Two pandas series are matched by their indexes."""
    series = [vector for vector in (judge, gold) if hasattr(vector, "iloc")]
    if not all(one.index.is_unique for one in series):
        raise ValueError(
            "the index repeats some rows' labels, and this bound needs one row for each example: "
            "keep one of each, whatever its result. If each row is its own example, as after "
            "pandas.concat, call reset_index(drop=True) first"
        )
    if len(series) == 2 and not judge.index.equals(gold.index):
        if not gold.index.isin(judge.index).all():
            raise ValueError("each row of gold must have the index of exactly one row of judge")
        gold = gold.reindex(judge.index)
    vectors = []
    for name, vector in (("judge", judge), ("gold", gold)):
        if isinstance(vector, str):
            raise TypeError(f"{name} is the name of a column: give its table too, as data")
        if hasattr(vector, "iloc"):
            vector = vector.to_numpy(dtype=object, na_value=np.nan)
        vectors.append(as_table(as_array(vector), {}).cells)
        if vectors[-1].shape[1] != 1:
            raise ValueError(f"{name} must be a vector, with a result for each row")
    if len(vectors[0]) != len(vectors[1]):
        raise ValueError(
            f"judge has {len(vectors[0]):,} results and gold has {len(vectors[1]):,}: give both "
            "for every row, with NaN in gold where nobody labelled the row"
        )
    return as_table(Table(("judge", "gold"), np.hstack(vectors, dtype=np.float64)), options)


@dataclass(frozen=True)
class JudgedRows:
    """A judge's result on every row, and the gold labels on the `labelled` ones."""

    both: CheckedTable
    labelled: Indexes
    others: Indexes

    @classmethod
    def of(cls, table: Table, values: str | None) -> JudgedRows:
        """Check a table whose columns are the judge and the gold labels."""
        values = declared(values, table.values)
        refuse_repeats(table)
        cells = table.cells.astype(np.float64)
        is_blank = np.isnan(cells[:, 1])
        labelled, others = np.flatnonzero(~is_blank), np.flatnonzero(is_blank)
        if len(others) == 0 and np.isnan(cells[:, 0]).mean() >= 0.5:
            raise ValueError(
                f"{table.names[0]!r} is mostly blank and {table.names[1]!r} is full: swap the "
                "judge and the gold labels"
            )
        if not table.failures_filled and (gaps := np.flatnonzero(np.isnan(cells[:, 0]))).size:
            raise ValueError(
                f"the judge has no result in row {gaps[0] + 1:,}: it needs one in every row, the "
                "labelled ones too. Where it gave none, fill in the worst result"
            )
        cells[others, 1] = (table.scale or (0.0, 1.0))[int(FAILURE[values])]
        both = check_table(replace(table, cells=cells, ids=None, judged=False), values)
        gold = table.names[1]
        if len(labelled) == 0:
            raise ValueError(f"{gold!r} has no gold labels: label a random part of the rows")
        if len(others) < len(labelled):
            raise ValueError(
                f"{gold!r} has labels on {len(labelled):,} of {len(cells):,} rows, and a judge "
                "helps only if at least half have none. If the others were never labelled, leave "
                "them blank (NaN); otherwise certify the labelled rows alone, without the judge"
            )
        rows = cls(both, labelled, others)
        rows._refuse_picked_labels()
        return rows

    def _refuse_picked_labels(self) -> None:
        """By Hoeffding's inequality, a random part of the rows is judged much like the rest."""
        judge, parts = self.judge(), (self.labelled, self.others)
        own, rest = (float(judge[part].mean()) for part in parts)
        squares = sum(1 / len(part) for part in parts)
        if 2 * math.exp(-2 * (own - rest) ** 2 / squares) < _FALSE_REFUSALS:
            own, rest = (float(self.both.units.mean(loss)) for loss in (own, rest))
            raise ValueError(
                f"the judge's mean is {own:.3g} on the labelled rows and {rest:.3g} on the others, "
                "so they are not a random part: shuffle the rows, and label the first ones"
            )

    @property
    def data_sha256(self) -> str:
        places = self.labelled.astype("<i8").tobytes()
        return hashlib.sha256(self.both.data_sha256.encode() + places).hexdigest()

    def judge(self, *, upward: bool = True) -> Floats:
        """Return the judge's loss on every row."""
        return self.both.losses_of(0, upward=upward).ravel()

    def gold(self) -> Floats:
        """Return the gold loss on each labelled row, rounded up."""
        return self.both.losses_of(1).take(self.labelled)
