"""Read a certificate's data again, as they were read when it was made."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from iclbound.certificates.inputs import (
    Ids,
    TableLike,
    aligned_ids,
    as_table,
    is_file_or_log,
    reader_sources,
)
from iclbound.certificates.pairing import joined
from iclbound.table import Table, as_list


class Record(NamedTuple):
    """What a certificate says of its data."""

    reading: Mapping[str, Any]
    """Its reader options and layout, with its `values`."""
    names: Sequence[str]
    n: int
    fits: Callable[[Table, Ids], bool]
    """Whether a table, with these ids for its rows, has the certificate's hash and size."""


def recorded_table(record: Record, data: Sequence[TableLike], ids: Ids) -> tuple[Table, Ids]:
    """Read `data` as they were read for a certificate, and return them with the rows' ids.

    If no reading fits the certificate, the likeliest is returned, for the caller to refuse.
    """
    ids = aligned_ids(data[0], ids) if data else ids
    # The name of a column of ids is among the recorded options.
    ids = None if isinstance(ids, str) else ids
    reading = record.reading
    if len(data) == 1 or (data and all(map(is_file_or_log, data))):
        tables = _readings(data[0] if len(data) == 1 else data, reading, record)
    elif len(data) == 2:
        tables = _paired_readings(data[0], data[1], reading, record)
    else:
        raise ValueError("give one table, two candidates' results, or paths")
    likeliest = None
    for table in tables:
        # The direction was checked, or not, when the certificate was made.
        table = replace(table, measures=())
        likeliest = likeliest or table
        with suppress(ValueError):
            if record.fits(table, ids):
                return table, ids
    if likeliest is None:
        raise ValueError("these are not the data that were certified: their columns differ")
    return likeliest, ids


def _readings(source: TableLike, reading: Mapping[str, Any], record: Record) -> Iterator[Table]:
    source = as_list(source) if isinstance(source, Iterator) else source
    if (sources := reader_sources(source)) is None:
        yield (
            source
            if isinstance(source, Table)
            else as_table(source, {"scale": reading.get("scale")})
        )
    else:
        from iclbound.readers.recorded import readings

        if reading.get("reduce"):
            # The rows may have been reduced only after they were given their ids.
            with suppress(ValueError):
                yield from readings(sources, reading, record.names, record.n)
            reading = {**reading, "reduce": None}
        yield from readings(sources, reading, record.names, record.n)


def _paired_readings(
    a: TableLike, b: TableLike, reading: Mapping[str, Any], record: Record
) -> Iterator[Table]:
    layouts = reading.get("layout")
    own = [{"layout": [each]} for each in layouts] if isinstance(layouts, list) else []
    ways = [
        [table for table in _readings(source, {**reading, **layout}, record) if not table.names[1:]]
        for source, layout in zip((a, b), own if len(own) == 2 else [{}, {}], strict=True)
    ]
    refusals = []
    for first, second in product(*ways):
        try:
            yield joined(a, b, first, second)
        except ValueError as error:
            refusals.append(error)
    if refusals and len(refusals) == len(ways[0]) * len(ways[1]):
        raise refusals[0]
