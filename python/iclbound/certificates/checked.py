"""A table whose cells have been checked, and the losses that they give."""

from __future__ import annotations

import hashlib
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iclbound._core import certificates as core
from iclbound._support.arrays import Floats
from iclbound._support.measures import check_direction
from iclbound.certificates.arguments import candidates_tried, check_size
from iclbound.certificates.gate import Gate
from iclbound.certificates.grouping import Groups, checked_ids, groups_of
from iclbound.certificates.inputs import Ids, TableLike, aligned_ids, as_table
from iclbound.certificates.subtasks import Strata, has_subtasks, needs_subtasks, strata_of
from iclbound.certificates.units import Units
from iclbound.table import FAILURE, Table

Indexes = NDArray[np.int64]

# The table is scanned in pieces that stay in the cache, and is never copied whole.
_PIECE_CELLS = 1 << 16
# Eight columns fill a cache line of a row-major table.
_BLOCK_COLUMNS = 8
_BLOCK_CELLS = 1 << 18
_BYTE_MAX = 255


@dataclass(frozen=True)
class CheckedTable:
    """A table whose every cell has been checked against its declared `values`."""

    table: Table
    cells: NDArray[Any]
    units: Units
    groups: Groups | None
    clusters: bool
    n: int
    ones: Indexes | None
    data_sha256: str
    reading: Mapping[str, Any]
    #: With subtasks, the losses come in their `order`.
    strata: Strata | None = None

    @property
    def values(self) -> str:
        return self.units.values

    @property
    def names(self) -> tuple[str, ...]:
        return self.table.names

    @property
    def errors(self) -> Indexes | None:
        """Each candidate's number of errors, if an example is declared to be one 0 or 1."""
        if self.ones is None or self.groups is not None:
            return None
        return self.ones if self.values == "errors" else self.n - self.ones

    def losses(self, *, upward: bool = True) -> Iterator[Floats]:
        """Yield the losses of a few candidates at a time, a row for each, rounded one way."""
        rows, columns = self.cells.shape
        # A block and its rounded copy stay well below the size of the table.
        width = max(
            min(_BLOCK_COLUMNS, columns * self.cells.itemsize // 64), _BLOCK_CELLS // rows, 1
        )
        for start in range(0, columns, width):
            yield self._losses(self.cells[:, start : start + width], upward)

    def losses_of(self, column: int, *, upward: bool = True) -> Floats:
        """Return one candidate's losses, as a block of one row."""
        return self._losses(self.cells[:, column : column + 1], upward)

    def _losses(self, cells: NDArray[Any], upward: bool) -> Floats:
        if cells.flags.f_contiguous:
            block = np.require(cells.T, np.float64, ["C", "A"])
        else:
            block = np.empty(cells.shape[::-1])
            for piece in _pieces(cells):
                block[:, piece] = cells[piece].T
        if self.units.ends != (0, 1):
            results, block = block, np.empty(block.shape)
            core.scaled_losses(results, *self.units.ends, upward, block)
        if self.groups is not None:
            rows, block = block, np.empty((len(block), self.n))
            core.group_means(rows, *self.groups, upward, block)
        return block if self.strata is None else block.take(self.strata.order, axis=1)

    def log_wealth(self, bets: Sequence[float]) -> tuple[Floats, Floats]:
        """Return the mean losses, and lower bounds on the log-wealths with a row for each bet."""
        if (errors := self.errors) is not None:
            return errors / self.n, core.counted_log_wealth(errors, bets)
        means, logs = [], []
        for block in self.losses():
            means.append(block.mean(axis=1))
            logs.append(core.log_wealth(block, bets))
        return np.concatenate(means), np.concatenate(logs).reshape(-1, len(bets)).T.copy()

    def picked(self, pick: object, gate: Gate | None, candidates: int | None = None) -> int | None:
        """Return the column of the picked candidate, if any, and check that a gate can apply."""
        if gate is not None:
            gate.check(self.units, candidates or len(self.names), pick is not None)
        return None if pick is None else self.column("pick", pick)

    def tried(self, given: int | None) -> int:
        """Return the number of candidates to allow for; by default, the ignored ones too."""
        return candidates_tried(given, len(self.names), len(self.table.ignored))

    def refuse_survivors(self, method: str, tried: int) -> None:
        """Refuse a method that needs the results of every candidate that was tried."""
        listed = len(self.names)
        if tried > listed:
            way_out = f". If the ignored ones never could have won, pass tried={listed} (--tried)"
            raise ValueError(
                f"{method} needs the results of all {tried} candidates tried, but the table has "
                f"{listed}: those were already chosen using every example"
                + (way_out if tried == self.tried(None) else "")
            )

    def column(self, argument: str, name: object) -> int:
        """Return the column of the candidate with this name or, failing that, this position."""
        if str(name) in self.names:
            return self.names.index(str(name))
        if isinstance(name, numbers.Integral) and 0 <= int(name) < len(self.names):
            return int(name)
        listed = ", ".join(map(repr, self.names[:30])) + (", ..." if len(self.names) > 30 else "")
        raise ValueError(f"{argument} is {name!r}, but the candidates are {listed}")

    def for_each_candidate(self, argument: str, given: Any) -> Floats:
        """Return a number for each candidate, from a sequence or from a mapping by name."""
        if hasattr(given, "items"):
            by_name = {str(name): value for name, value in given.items()}
            if odd := set(by_name) ^ {*self.names, *set(by_name).intersection(self.table.ignored)}:
                raise ValueError(
                    f"{argument} must name exactly the candidates, but see {min(odd)!r}"
                )
            given = [by_name[name] for name in self.names]
        try:
            found = np.array(given, dtype=np.float64, ndmin=1)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{argument} must hold numbers: {error}") from None
        if found.shape != (len(self.names),):
            raise ValueError(
                f"{argument} needs a weight for each of the {len(self.names)} candidates, "
                f"but its shape is {found.shape}"
            )
        return found

    def refuse_filled_failures(self, purpose: str, kind: type[ValueError] = ValueError) -> None:
        if self.table.failures_filled:
            raise kind(
                f"{self.table.failures_filled} missing or errored results count as failures, which "
                f"is safe for an upper bound but not for {purpose}: rerun those examples"
            )

    def fields(self, *assumptions: str, independent: bool = True) -> dict[str, Any]:
        """Return the fields of a certificate that describe the data, given its own assumptions."""
        strata = self.strata
        stated = [INDEPENDENT if strata is None else _STRATIFIED] if independent else []
        first, *others = self.table.notes or [""]
        notes = (f"{first} {self.units.meaning()}".lstrip(), *others)
        if self.table.judged:
            stated.append(_JUDGED)
        if self.groups is not None:
            stated.append(_CLUSTERS if self.clusters else _REPEATS)
            notes += (f"Averaged {len(self.cells):,} rows by id into {self.n:,} examples.",)
        if strata is not None:
            notes += (strata.note,)
        return {
            **({} if strata is None else strata.fields()),
            "n": self.n,
            "values": self.values,
            "scale": self.units.scale,
            "assumptions": (*stated, *assumptions, *self.table.assumptions),
            "notes": notes,
            "rows": len(self.cells),
            "clusters": self.clusters,
            "data_sha256": self.data_sha256,
            "reading": self.reading,
        }


INDEPENDENT = (
    "The examples were drawn independently from one source, and their number was fixed in "
    "advance. The bound covers examples drawn the same way."
)
_STRATIFIED = (
    "Each subtask's examples were drawn independently from a source of its own, and their number "
    "was fixed in advance. No example's subtask depends on its results, and no question is in two, "
    "even translated. The bound covers examples drawn the same way from these subtasks alone."
)
_JUDGED = (
    "A model graded these results, so the bound covers its opinion, which may be wrong. To bound "
    "the truth, label a random part of the rows and use certify_judged (--judge, --gold)."
)
_REPEATS = "Rows with the same id are one example, whose result is their mean."
_CLUSTERS = (
    "Rows with the same id are one cluster, whose size does not depend on the results. The bound "
    "is on the mean over clusters, not over rows."
)


def check_table(
    source: TableLike,
    values: str | None,
    ids: Ids = None,
    clusters: bool = False,
    *,
    subtasks: bool = False,
    average: str | None = None,
    seed: int = 0,
    **options: Any,
) -> CheckedTable:
    """Read a table with these options of `read_table`, check its cells and group its rows.

    `subtasks` says that the method allows for them; `average` and `seed` are then as in `certify`.
    """
    options["values"] = values if values in tuple(FAILURE) else None
    options["by"] = aligned_ids(source, options.get("by"))
    table, ids = _with_ids(source, aligned_ids(source, ids), options)
    is_benchmark = has_subtasks(table)
    if is_benchmark and not subtasks:
        raise ValueError(
            "these results come from several subtasks, which this method does not allow for: "
            "give one subtask at a time"
        )
    if average is not None and not is_benchmark:
        raise ValueError(needs_subtasks("average (--average)"))
    clusters = bool(clusters or table.clusters)
    values = declared(values, table.values)
    if "reduce" in table.reading and table.values is not None:
        values = table.values  # Reducing 0/1 results may leave fractions.
    units = checked_units(values, table.scale)
    check_direction(table.measures, values)
    check_size(*table.cells.shape)
    cells = table.filled(values)
    if cells.size == 0:
        raise ValueError(
            f"the table is empty: it has {len(cells)} rows of {len(table.names)} cells"
        )
    if not isinstance(source, np.ndarray) and len(set(table.names)) < len(table.names):
        raise ValueError("two candidates have the same name")
    groups = groups_of(table, ids, clusters)

    digest = hashlib.sha256(b"%d x %d\n" % cells.shape)
    ones = None
    if units.is_rate:
        ones = _count_ones(table, cells, values, digest.update)
    else:
        low, high = sorted(units.ends)
        for piece in _pieces(cells):
            part = np.ascontiguousarray(cells[piece], "<f8")
            if not (part.min() >= low and part.max() <= high):
                raise _bad_cell(table, values, piece, ~((part >= low) & (part <= high)))
            digest.update(part.data)
    if groups is not None:
        digest.update(groups.of_row.astype("<i8").data)
    n = len(cells) if groups is None else len(groups.sizes)
    strata = strata_of(table, groups, average, seed) if is_benchmark else None
    if strata is not None:
        digest.update(strata.to_bytes())
    return CheckedTable(
        table, cells, units, groups, clusters, n, ones, digest.hexdigest(), table.reading, strata
    )


def _with_ids(source: TableLike, ids: Ids, options: Mapping[str, Any]) -> tuple[Table, Ids]:
    """Read a table, and return it with any ids that it does not hold itself."""
    column, given = (ids, None) if isinstance(ids, str) else (None, ids)
    if given is None and isinstance(options["by"], str | None):
        return as_table(source, {**options, "id": column}), None
    # Rows can be reduced only once they have their ids and subtasks.
    reduce = options.get("reduce")
    table = as_table(source, {**options, "id": column, "reduce": None})
    is_unreduced = reduce not in (None, table.reading.get("reduce"))
    if given is not None and (is_unreduced or table.subtasks):
        labels = map(str, checked_ids(given, table))
        if table.subtasks:
            labels = map("{}/{}".format, table.subtasks, labels)
        table, given = replace(table, ids=tuple(labels)), None
    if is_unreduced:
        table = as_table(table, {"reduce": reduce, "values": options["values"]})
    return table, given


def checked_units(values: str, scale: tuple[float, float] | None) -> Units:
    """Return what a cell means, refusing a scale for results that are 0 or 1."""
    units = Units(values, scale)
    if scale is not None and units.is_rate:
        wider = "scores" if units.higher_is_better else "losses"
        raise ValueError(f"with values {values!r} a cell is 0 or 1: on a scale, use {wider!r}")
    return units


def _count_ones(
    table: Table, cells: NDArray[Any], values: str, record: Callable[[memoryview], None]
) -> Indexes:
    """Count each column's ones, refusing any cell but 0 and 1, and record the cells as bits."""
    # In a column-major table, longer runs of each column let the processor fetch ahead.
    pieces = list(_pieces(cells, _PIECE_CELLS * (1 if cells.flags.c_contiguous else 8)))
    # NumPy would compare booleans as 64-bit integers.
    numbers = cells.view(np.uint8) if cells.dtype == bool else cells
    ones = np.zeros(cells.shape[1], np.int64)
    # Adding whole pieces in bytes is several times faster than summing each one's columns.
    for start in range(0, len(pieces), _BYTE_MAX):
        tally = np.zeros(cells[pieces[0]].shape, np.uint8)
        for piece in pieces[start : start + _BYTE_MAX]:
            part = numbers[piece]
            is_one = part != 0
            if numbers is cells and np.count_nonzero(part == 1) < np.count_nonzero(is_one):
                raise _bad_cell(table, values, piece, is_one & (part != 1))
            is_one = np.ascontiguousarray(is_one)
            tally[: len(part)] += is_one.view(np.uint8)
            record(np.packbits(is_one).data)
        ones += tally.sum(axis=0, dtype=np.int64)
    return ones


def _pieces(cells: NDArray[Any], size: int = _PIECE_CELLS) -> Iterator[slice]:
    # A multiple of eight rows, so that packed bits do not depend on the size of a piece.
    rows = max(8, size // cells.shape[1] // 8 * 8)
    return (slice(start, start + rows) for start in range(0, len(cells), rows))


def declared(values: str | None, stated: str | None) -> str:
    """Return what a cell means, from what the caller says and what the source states."""
    values = stated if values is None else values
    if not isinstance(values, str) or values not in FAILURE:
        raise ValueError(
            "values (--values) must say what a cell means: correct (1 is right, 0 is wrong), "
            "errors (the reverse), scores (higher is better) or losses (lower is)"
            + (f"; not {values!r}" if values else "")
        )
    if stated is not None and FAILURE[stated] != FAILURE[values]:
        better = "higher" if FAILURE[stated] == 0 else "lower"
        raise ValueError(f"values is {values!r}, but the source holds {stated}: {better} is better")
    return values


def _bad_cell(table: Table, values: str, piece: slice, bad: NDArray[np.bool_]) -> ValueError:
    row, column = map(int, np.argwhere(bad)[0])
    row += piece.start
    value = table.cells[row, column]
    where = f"cell [{row}, {column}] (result {row + 1} of candidate {table.names[column]!r})"
    if np.isnan(value):
        return ValueError(f"{where} is NaN: every candidate needs a result on every example")
    low, high = table.scale or (0, 1)
    if low <= value <= high:
        wider = "losses" if values == "errors" else "scores"
        return ValueError(
            f"{where} is {value}, but with values {values!r} a cell is 0 or 1: "
            f"use {wider!r} for anything in [0, 1]"
        )
    return ValueError(
        f"{where} is {value}, outside [{low:g}, {high:g}]: give the least and the greatest "
        "possible result as scale (--scale LOW HIGH)"
    )
