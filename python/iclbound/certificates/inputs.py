"""From whatever the caller holds to a results table."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iclbound.certificates.arguments import check_size
from iclbound.table import Table, as_array, as_list

#: A vector, a matrix, anything that `table_from_frame` reads, a `Table`, a log, a path or paths.
TableLike = Any
#: An id for each row, or the name of the column that holds them.
Ids = Iterable[Hashable] | str | None

_FEW_CANDIDATES = 10


class RowLabels(NamedTuple):
    """The `ids` with which to read a certificate's data again, where `by` was given too."""

    ids: Any
    by: Any


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def is_file_or_log(source: object) -> bool:
    return is_path(source) or type(source).__name__ == "EvalLog"


def reader_sources(source: TableLike) -> Sequence[Any] | None:
    """Return what the readers should be given, or None for a `Table` or bare numbers."""
    if isinstance(source, np.ndarray | Table):
        return None
    if isinstance(source, list | tuple):
        if source and all(map(is_file_or_log, source)):
            if len(source) > 2 and all(map(is_path, source)) and len(set(source)) < len(source):
                raise ValueError(
                    "a list of text is read as paths, and this one repeats some: give results "
                    'such as "pass" and "fail" under a name, as in {"new": results}'
                )
            return source
        return [source] if source and isinstance(source[0], Mapping) else None
    if hasattr(source, "coords"):  # An xarray's coordinates name its examples and candidates.
        return [source.to_pandas()] if source.ndim in (1, 2) and source.indexes else None
    marks = ("collect_schema", "columns", "to_frame", "with_format")
    is_table = isinstance(source, Mapping) or any(hasattr(source, mark) for mark in marks)
    return [source] if is_table or is_file_or_log(source) else None


def as_table(source: TableLike, options: Mapping[str, Any]) -> Table:
    """Return `source` as a table, without copying an array.

    `options` are `read_table`'s, except that `by` may also give a label for each row.
    """
    source = as_list(source) if isinstance(source, Iterator) else source
    options = {name: value for name, value in options.items() if value is not None}
    subtasks = None if isinstance(options.get("by", ""), str) else options.pop("by")
    if (sources := reader_sources(source)) is not None:
        table = _read(sources, options)
    else:
        table = source if isinstance(source, Table) else _from_array(source)
        table = _amended(table, options) if options.keys() - {"values"} else table
    return table if subtasks is None else _with_subtasks(table, subtasks)


def _read(sources: Sequence[Any], options: Mapping[str, Any]) -> Table:
    from iclbound.readers.options import Options
    from iclbound.readers.reading import read

    try:
        return read(sources, Options.of(options))
    except ValueError as error:
        if " --" in str(error) or hasattr(error, "suggestions"):
            function = "read_table" if is_file_or_log(sources[0]) else "table_from_frame"
            error.add_note(
                f"In Python these options are keywords of iclbound.readers.{function}, whose "
                "result can be certified."
            )
        raise


def _amended(table: Table, keywords: Mapping[str, Any]) -> Table:
    """Apply the options that need no columns to a table that is already made."""
    from iclbound.readers.options import Options
    from iclbound.readers.reducing import reduced

    options = Options.of(keywords)
    new = {
        name: value for name, value in options.given().items() if table.reading.get(name) != value
    }
    for name in new:
        if name not in ("scale", "reduce"):
            word = "ids" if name == "id" else name
            raise ValueError(
                f"{word} can name a column only in a file or a data frame: give one for each row"
            )
        if name in table.reading or (name == "scale" and table.scale not in (None, options.scale)):
            raise ValueError(f"{name} is {new[name]}, but the table was read with another")
    if "scale" in new:
        table = replace(
            table, scale=options.scale, reading={**table.reading, "scale": new["scale"]}
        )
    return reduced(table, new["reduce"], options.values) if "reduce" in new else table


def _with_subtasks(table: Table, labels: Iterable[Hashable]) -> Table:
    from iclbound.readers.spelling import cell_text

    subtasks = tuple(
        map(cell_text, labels.tolist() if hasattr(labels, "tolist") else as_list(labels))
    )
    if len(subtasks) != len(table.cells) or not all(subtasks):
        raise ValueError(f"by must give a label for each of the {len(table.cells)} rows")
    ids = table.ids and tuple(map("/".join, zip(subtasks, table.ids, strict=True)))
    return replace(table, ids=ids, subtasks=subtasks)


def aligned_ids(source: TableLike, ids: Ids) -> Ids:
    """Return a frame's own column by its name, and another series in the order of the rows."""
    series: Any = ids
    if not (hasattr(series, "iloc") and series.ndim == 1 and hasattr(source, "iloc")):
        return ids
    name = series.name
    if isinstance(name, str) and source.ndim == 2 and series.equals(source.get(name)):
        return name
    rows = source.index
    if series.index.is_unique and len(series) == len(rows) and rows.isin(series.index).all():
        return list(series.reindex(rows))
    return ids


def _from_array(source: Any) -> Table:
    cells = _numbers(source)
    if cells.ndim == 0:
        raise ValueError(
            "give each example's result, not one number: 85 right of 100 is [1] * 85 + [0] * 15"
        )
    if cells.ndim > 2:
        raise ValueError(
            "the table must be a vector, or a matrix with a row for each example and a column "
            f"for each candidate, but its shape is {cells.shape}"
        )
    cells = cells[:, None] if cells.ndim == 1 else cells
    rows, columns = cells.shape
    if isinstance(source, list | tuple) and columns > max(rows, _FEW_CANDIDATES):
        raise ValueError(
            f"a list is read as rows, which makes {rows:,} examples of {columns:,} candidates. If "
            "each item is one candidate's results, give a mapping from names to those items. If "
            "the rows are examples, give numpy.array(rows)"
        )
    check_size(rows, columns)
    return Table(tuple(map(str, range(cells.shape[1]))), cells)


def _numbers(source: Any) -> NDArray[Any]:
    """Return an array of booleans, integers or floats. A missing result becomes NaN."""
    if isinstance(source, list | tuple) and source and hasattr(source[0], "to_frame"):
        raise ValueError("a list is read as rows: give series as a mapping from names to series")
    cells = as_array(source)
    if cells.dtype.kind in "biuf":
        return cells
    if cells.dtype.kind == "O" and cells.ndim > 0:
        try:
            return cells.astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"the table must hold numbers in [0, 1]: {error}") from None
    raise TypeError(f"the table must hold numbers, not {type(source).__name__} of {cells.dtype}")
