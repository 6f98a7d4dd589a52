"""Sources whose cells are already typed: JSON, Parquet, data frames, mappings and records."""

import io
import json
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from iclbound._support.extras import require
from iclbound.readers.doubt import Doubt
from iclbound.readers.limits import check_bytes, check_cells
from iclbound.readers.names import SELECTION, counts_examples, mentions
from iclbound.readers.sheet import Cells, Column, Sheet, named_columns
from iclbound.readers.source import Source, opened_as
from iclbound.readers.spelling import cell_text
from iclbound.readers.texts import Texts
from iclbound.readers.wording import quoted
from iclbound.table import as_array, as_list

_NUMBERS = {int, float, bool, type(None)}
_LAST_EXACT_INTEGER = 2**53
_DEEPEST_QUERY = 3
_ARROW_TEXT = re.compile(r"(large_)?string|dictionary<values=(large_)?string,.*")
_BATCH_ROWS = 1 << 14


def _plain(value: Any) -> Any:
    """Return a scalar of NumPy or torch, or a fraction, as one of Python's own."""
    if getattr(value, "ndim", None) == 0:
        return as_array(value).item()
    return (
        float(value) if isinstance(value, numbers.Real) and type(value) not in _NUMBERS else value
    )


def _listed_cells(values: list[Any], as_text: bool) -> Cells:
    kinds = set(map(type, values))
    if kinds <= {str}:
        return Texts.of(list(map(str.strip, values)))
    if not kinds <= {*_NUMBERS, str, list, dict}:
        values = list(map(_plain, values))
        kinds = set(map(type, values))
    if kinds <= _NUMBERS and not as_text:
        with suppress(OverflowError):
            array = np.array(values, bool if kinds == {bool} else float)
            if not (np.abs(array) >= _LAST_EXACT_INTEGER).any():
                return array
    return Texts.of(list(map(cell_text, values)))


def _vector(name: str, column: Any, as_text: bool) -> Cells | list[Any]:
    """Return an array of numbers, Arrow's strings, or else the values as a list."""
    if isinstance(column, list | tuple | Iterator):
        return as_list(column)
    is_backed = getattr(getattr(column, "dtype", None), "storage", None) == "pyarrow"
    arrow = column.array.__arrow_array__() if is_backed else column
    if _ARROW_TEXT.fullmatch(str(getattr(arrow, "type", ""))):
        return Texts.of_arrow(arrow)
    for method in ("to_pylist", "to_list"):
        kind = str(getattr(column, "type", getattr(column, "dtype", ""))).lower()
        is_number = kind.startswith(("bool", "int", "uint", "float", "double"))
        if hasattr(column, method) and (as_text or not is_number):
            values: list[Any] = getattr(column, method)()
            break
    else:
        array = as_array(column)
        if array.ndim != 1:
            raise ValueError(
                f"the results of {name!r} must be a vector, with one for each example, "
                f"not shape {array.shape}; for results by id, give pandas.Series(results)"
            )
        if array.dtype.kind in "biuf":
            return array
        values = array.tolist()
    # pandas has markers of its own for an empty cell.
    for row in np.flatnonzero(column.isna()) if hasattr(column, "isna") else ():
        values[row] = None
    return values


def _sheet(
    source: str, pairs: Iterable[tuple[Any, Any]], first: int, unit: str, as_text: bool
) -> Sheet:
    """Make a sheet of names and vectors. A column of objects is split into "outer.inner"."""
    waiting = [(str(name), _vector(str(name), column, as_text)) for name, column in pairs][::-1]
    done: list[tuple[str, Cells]] = []
    rows = len(waiting[-1][1]) if waiting else 0
    while waiting:
        name, values = waiting.pop()
        if len(values) != rows:
            raise ValueError(
                f"in {source}, {name!r} has {len(values)} results and {done[0][0]!r} has {rows}: "
                "every candidate must be scored on the same examples"
            )
        if not isinstance(values, list):
            done.append((name, values))
        elif set(map(type, values)) - {type(None)} == {dict}:
            records: list[Any] = [value or {} for value in values]
            inner = _fields(records, source)
            waiting += [(f"{name}.{key}", cells) for key, cells in reversed(inner)]
        else:
            done.append((name, _listed_cells(values, as_text)))
    return Sheet(source, named_columns(done, source), range(first, first + rows), unit)


def _fields(records: Sequence[Mapping[Any, Any]], source: str) -> list[tuple[Any, list[Any]]]:
    """Turn records into columns; a key that a record lacks is an empty cell."""
    keys = dict.fromkeys(chain.from_iterable(records))
    check_cells(len(records), len(keys), source, sum(map(len, records)))
    return [(key, [record.get(key) for record in records]) for key in keys]


def json_sheet(source: str, content: Any, lines: list[int] | None, *, as_text: bool) -> Sheet:
    """Read records, an object that holds one list of them, an object of columns, or one column."""
    if isinstance(content, dict):
        parts = content.values()
        lists = [part for part in parts if isinstance(part, list)]
        if len(lists) == 1 and lists[0] and isinstance(lists[0][0], dict):
            sheet = json_sheet(source, lists[0], None, as_text=as_text)
            return sheet if as_text else _records_beside(content, sheet)
        if lists == [[]] and not any(_queries(content)):
            raise ValueError(f"{source} has no examples: its only list is empty")
        if len(lists) == len(parts) and len(set(map(len, lists))) == 1:
            return _sheet(source, content.items(), 1, "record", as_text)
        if all(isinstance(part, dict) and all(map(str.isdigit, part)) for part in parts):
            # pandas writes {column: {row number: cell}}.
            rows = [cells for _, cells in _fields(list(parts), source)]
            pairs = zip(content, zip(*rows, strict=True), strict=False)
            return _sheet(source, pairs, 1, "record", as_text)
        queries = sorted(_queries(content), key=lambda pair: -pair[0])
        doubt = Doubt(
            f"{source} is one object, whose keys could name examples or columns; select its "
            "records with --query, or save a list with an object for each example, as pandas "
            'does with .reset_index().to_json(path, orient="records")',
            [{"query": query} for size, query in queries if 2 * size > queries[0][0]],
        )
        sheet = _sheet(source, _fields([content], source), 1, "record", as_text)
        return replace(sheet, fault=doubt) if queries or lists or "0" in content else sheet
    unit = "record" if lines is None else "line"
    if isinstance(content, list) and not any(isinstance(each, dict | list) for each in content):
        content = [{"value": each} for each in content]
    for at, record in enumerate(content if isinstance(content, list) else [content]):
        if not isinstance(record, dict):
            raise ValueError(
                f"{source}, {unit} {lines[at] if lines else at + 1} is not a JSON object; a table "
                "has an object for each row"
            )
    sheet = _sheet(source, _fields(content, source), 1, unit, as_text)
    return replace(sheet, lines=lines) if lines and sheet.columns else sheet


def _records_beside(content: dict[str, Any], sheet: Sheet) -> Sheet:
    """Doubt an object's only list if it may be a selection, such as the failures alone."""
    [key] = (key for key, part in content.items() if isinstance(part, list))
    counts = [part for name, part in content.items() if counts_examples(name) and type(part) is int]
    if max(counts, default=0) > len(sheet.lines):
        sign = f"counts {max(counts):,} examples, but lists {len(sheet.lines):,}"
    elif mentions(key, SELECTION):
        sign = f"lists only {quoted(key)}"
    else:
        return sheet
    message = (
        f"{sheet.source} {sign}, and a bound needs every example that was run; if these are all "
        "of them, select them with --query"
    )
    return replace(sheet, fault=Doubt(message, [{"query": _step(key)}]))


def _step(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else json.dumps(key)


def _queries(content: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[int, str]]:
    """Yield each query that selects objects which may be examples, with how many it selects."""
    if content and all(isinstance(part, dict) for part in content.values()):
        yield len(content), f'unnest({".".join(path) or "@"}, `"id"`)'
    for key, part in content.items():
        inner = (*path, _step(key))
        if isinstance(part, list) and part and isinstance(part[0], dict):
            yield len(part), ".".join(inner)
        elif isinstance(part, dict) and len(inner) < _DEEPEST_QUERY:
            yield from _queries(part, inner)


def parquet_sheet(source: Source, *, as_text: bool) -> Sheet:
    """Read a Parquet file."""
    parquet = require("pyarrow.parquet", "tables")
    with opened_as("Parquet", source):
        file = parquet.ParquetFile(io.BytesIO(source.data))
    check_cells(file.metadata.num_rows, file.metadata.num_columns, source.name)
    # Only reading shows what a file unpacks to, since it stores a repeated text once.
    stream, batches, size = file.iter_batches(_BATCH_ROWS, use_threads=False), [], 0
    while True:
        with opened_as("Parquet", source):
            if (batch := next(stream, None)) is None:
                break
        batches.append(batch)
        check_bytes(size := size + batch.nbytes, source.name)
    with opened_as("Parquet", source):
        table = (
            require("pyarrow", "tables").Table.from_batches(batches, file.schema_arrow).flatten()
        )
        table.validate(full=True)
        pairs = zip(table.column_names, table.columns, strict=True)
        return _sheet(source.name, pairs, 1, "row", as_text)


def object_sheet(data: Any) -> Sheet:
    """Read a table that is held in memory. Its rows are counted from 0."""
    source, index = "the table", getattr(data, "index", None)
    if hasattr(data, "collect_schema") and not hasattr(data, "height"):
        data = data.collect()  # A lazy frame of Polars.
    elif hasattr(data, "with_format") and not isinstance(data, Mapping):  # Hugging Face's.
        data = data.with_format("arrow")[:] if hasattr(data, "num_rows") else as_list(data)
    elif hasattr(data, "to_frame"):
        data = data.to_frame(*([] if data.name not in (None, "") else ["0"]))

    pairs: Iterable[tuple[Any, Any]]
    if isinstance(data, Mapping):
        pairs, index = data.items(), _shared_index(data)
    elif hasattr(data, "iloc"):
        pairs = data.items()
    elif hasattr(data, "column_names"):
        pairs = zip(data.column_names, data.columns, strict=True)
    elif hasattr(data, "columns"):
        pairs = ((name, data[name]) for name in data.columns)
    elif isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        pairs = _fields(data, source)
    else:
        raise TypeError(
            f"expected a data frame, a mapping or a list of dicts, not {type(data).__name__}"
        )
    sheet = _sheet(source, pairs, 0, "row", as_text=False)
    return replace(sheet, columns=_index_columns(index, sheet) + sheet.columns)


def _shared_index(columns: Mapping[Any, Any]) -> Any:
    if any(hasattr(column, "with_format") for column in columns.values()):
        raise ValueError(f"this holds the splits {list(columns)}: give one of them")
    indexes = [column.index for column in columns.values() if hasattr(column, "iloc")]
    if not all(indexes[0].equals(index) for index in indexes[1:]):
        raise ValueError("the series have different indexes: join them in a data frame first")
    return indexes[0] if indexes else None


def _index_columns(index: Any, sheet: Sheet) -> list[Column]:
    """Return a pandas index as columns, unless it only counts the rows."""
    if not hasattr(index, "nlevels") or (type(index).__name__ == "RangeIndex" and not index.name):
        return []
    columns = []
    for level, given in enumerate(index.names):
        heading = "" if given is None else str(given)
        is_free = index.nlevels == 1 and "index" not in sheet.by_name
        name = heading or ("index" if is_free else f"index_{level}")
        if name not in sheet.by_name:
            cells = _vector(name, index.get_level_values(level), as_text=False)
            cells = _listed_cells(cells, as_text=False) if isinstance(cells, list) else cells
            columns.append(Column(name, cells, heading, in_index=True))
    return columns
