"""From whatever the caller holds to a results table."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iclbound._measures import is_measure
from iclbound.certificates.arguments import MAX_STREAMED, check_size
from iclbound.table import Table

#: A vector, a matrix, a mapping from names to vectors, a data frame, a `Table`, a path or paths.
TableLike = Any
#: An id for each row, or the name of the column that holds them.
Ids = Iterable[Hashable] | str | None


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def are_paths(source: object) -> bool:
    return isinstance(source, list | tuple) and len(source) > 0 and all(map(is_path, source))


def as_table(source: TableLike, options: Mapping[str, Any]) -> Table:
    """Return `source` as a table, without copying an array. `options` are `read_table`'s."""
    if isinstance(source, np.ndarray) and not options:
        return _from_array(source)
    several = are_paths(source)
    if hasattr(source, "coords") and getattr(source, "ndim", 0) in (1, 2) and source.indexes:
        source = source.to_pandas()  # An xarray's coordinates name its examples and candidates.
    if not isinstance(source, Table) and hasattr(source, "to_frame"):
        source = source.to_frame()
    if several or is_path(source) or hasattr(source, "columns"):
        return _read(source if several else [source], options)
    if options:
        raise ValueError("ids can name a column only in a file or a data frame: give the ids")
    if isinstance(source, Table):
        return source
    return _from_mapping(source) if isinstance(source, Mapping) else _from_array(source)


def _read(sources: Sequence[Any], options: Mapping[str, Any]) -> Table:
    from iclbound import readers

    read: Callable[..., Table] = (
        readers.read_table if is_path(sources[0]) else readers.table_from_frame
    )
    try:
        return read(*sources, **options)
    except ValueError as error:
        if " --" in str(error):
            error.add_note(
                f"In Python these options are keywords of iclbound.readers.{read.__name__}, whose "
                "result can be certified."
            )
        raise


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


def _from_mapping(columns: Mapping[Any, Any]) -> Table:
    from iclbound.readers import is_not_a_candidate

    vectors = {str(name): _numbers(column) for name, column in columns.items()}
    if not vectors or len(vectors) < len(columns):
        raise ValueError("the table needs at least one candidate, and a different name for each")
    first = next(iter(vectors))
    for name, vector in vectors.items():
        if is_not_a_candidate(name):
            raise ValueError(
                f"{name!r} looks like labels, predictions or ids, and not like a candidate's "
                "results: leave it out, pass it as ids, or rename it"
            )
        if vector.ndim != 1:
            raise ValueError(f"the results of {name!r} must be a vector, not shape {vector.shape}")
        if len(vector) != len(vectors[first]):
            raise ValueError(
                f"{name!r} has {len(vector)} results and {first!r} has {len(vectors[first])}: "
                "every candidate must be scored on the same examples"
            )
    check_size(len(vectors[first]), len(vectors))
    indexes = [column.index for column in columns.values() if hasattr(column, "iloc")]
    if len(indexes) > 1 and not all(indexes[0].equals(index) for index in indexes):
        raise ValueError("the series have different indexes: join them in a data frame first")
    ids = tuple(map(str, indexes[0])) if indexes and not indexes[0].is_unique else None
    measures = tuple(filter(is_measure, vectors))
    return Table(tuple(vectors), np.stack(list(vectors.values())).T, ids, measures=measures)


def _from_array(source: Any) -> Table:
    cells = _numbers(source)
    if cells.ndim not in (1, 2):
        raise ValueError(
            "the table must be a vector, or a matrix with a row for each example and a column "
            f"for each candidate, but its shape is {cells.shape}"
        )
    cells = cells[:, None] if cells.ndim == 1 else cells
    check_size(*cells.shape)
    return Table(tuple(map(str, range(cells.shape[1]))), cells)


def listed(items: Iterable[Any]) -> list[Any]:
    """Return `items` as a list, refusing an endless iterator before it fills the memory."""
    found = list(islice(items, MAX_STREAMED + 1))
    if len(found) > MAX_STREAMED:
        raise ValueError(
            f"an iterator may give up to {MAX_STREAMED:,} items: only certify_sequence, with "
            "stop_at, reads an endless one"
        )
    return found


def _numbers(source: Any) -> NDArray[Any]:
    """Return an array of booleans, integers or floats. A missing result becomes NaN."""
    if isinstance(source, Iterator):
        source = listed(source)
    if isinstance(source, list | tuple) and source:
        if hasattr(source[0], "iloc"):
            raise ValueError(
                "a list is read as rows: give series as a mapping from names to series"
            )
        if isinstance(source[0], Mapping):
            raise ValueError("a list of dicts is not read: make a data frame of it first")
        if type(source[0]) is np.ma.MaskedArray:
            source = np.ma.stack(source)
    if type(source) is not np.ndarray and np.ma.is_masked(source):
        source = source.astype(np.float64).filled(np.nan)
    try:
        cells = np.asarray(source)
    except ValueError:
        raise ValueError(
            "the table's rows differ in length: every candidate must be scored on every example"
        ) from None
    if cells.dtype.kind in "biuf":
        return cells
    if cells.dtype.kind == "O" and cells.ndim > 0:
        try:
            return cells.astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"the table must hold numbers in [0, 1]: {error}") from None
    raise TypeError(f"the table must hold numbers, not {type(source).__name__} of {cells.dtype}")
