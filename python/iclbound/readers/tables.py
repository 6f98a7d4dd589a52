"""The entry points that give a results table."""

import os
from collections.abc import Iterable
from typing import Any

from iclbound.readers.options import Options
from iclbound.readers.reading import read
from iclbound.readers.source import FilePath
from iclbound.table import Table


def read_table(
    *paths: FilePath,
    id: str | None = None,
    rows: str | None = None,
    candidate_column: str | None = None,
    rerun_column: str | None = None,
    value_column: str | None = None,
    by: str | None = None,
    scale: tuple[float, float] | None = None,
    keep: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    missing: str = "refuse",
    skip_blank_rows: bool = False,
    header: bool | None = None,
    sheet: str | None = None,
    query: str | None = None,
    metric: str | None = None,
    reduce: str | None = None,
    ignore_declarations: bool = False,
    values: str | None = None,
) -> Table:
    """Read candidates' results from tables, evaluation logs or a folder of logs.

    Tables may be CSV, JSON, JSON Lines, Parquet or xlsx; logs may come from lm-evaluation-harness,
    Inspect or promptfoo. Several tables are several candidates, joined by example. No example is
    ever dropped, and the table's `notes` say what was read.

    Parameters
    ----------
    id
        The column that names the example. By default, one called "id" or the like, or a first
        column that never repeats. Several are written as "subject,id". A part of a column is
        "id after first /" (or "before", or "last"); "id in any spelling" ignores case and ".0".
    rows
        "examples" or "candidates": what the rows are, where that is in doubt.
    candidate_column, rerun_column
        In a long table, the columns that name the candidate (several as "model,prompt") and that
        count the reruns. With no id, rows are matched by their order.
    value_column
        The only column of results. "pred equals gold" grades one column by another, as in `keep`.
    by
        The column that names each row's subtask. Ids may then repeat across subtasks.
    scale
        The least and the greatest possible result, if not 0 and 1.
    keep, ignore
        Columns that are candidates whatever their names suggest, and columns to leave out. Any
        that is left out and looks like a candidate's results still counts as tried.
    missing
        "refuse" an empty cell, or count it as a failure with "fail". A log's errored and unscored
        samples always count as failures.
    skip_blank_rows
        Declare that blank rows, in a table without ids, are only spacing.
    header, sheet
        Whether the first row names the columns, and the worksheet, where these cannot be told.
    query
        A JMESPath expression that selects the records of any JSON.
    metric
        Which of a log's metrics, filters or scorers to read, as in "exact_match,flexible-extract".
    reduce
        What to make of an example's several results, such as "pass@5"; by default, their mean.
    ignore_declarations
        Read logs as plain rows, without the clusters, reducers and subtasks that they declare.
    values
        What a result means, as for `certify`. Only `reduce` and some logs need it here.

    Raises
    ------
    ValueError
        If a file cannot be read, an option cannot apply, or a limit is passed, such as 4 GiB, 500
        million cells or a million columns. If the file could be misread, the error is a
        `Question`, whose message ends in calls that settle it.

    Examples
    --------
    >>> table = read_table("examples/gpt2_sst2_errors.csv")
    >>> table.notes
    ('Read 200 examples (one for each row) and 20 candidates.',)
    >>> table.names[0], int(table.cells[:, 0].sum())
    ('prompt_00', 57)
    """
    options = Options.of({name: value for name, value in locals().items() if name != "paths"})
    if not paths:
        raise ValueError("give at least one file to read")
    for path in paths:
        if not isinstance(path, str | os.PathLike) and type(path).__name__ != "EvalLog":
            raise TypeError(
                f"read_table takes paths, each as its own argument, not {type(path).__name__}; "
                "for a data frame use iclbound.readers.table_from_frame"
            )
    return read(paths, options)


def table_from_frame(frame: Any, **options: Any) -> Table:
    """Read a table that is held in memory, with the options and the checks of `read_table`.

    It may be a frame or a series of pandas or Polars, an Arrow table, a Hugging Face dataset, a
    mapping from names to vectors, or a list of dicts. A pandas index other than the default counts
    as leading columns, and so can give the ids.

    Examples
    --------
    >>> table_from_frame({"label": [1, 0, 1], "terse": [0, 0, 1]}, ignore="label").names
    ('terse',)
    """
    if isinstance(frame, str | os.PathLike):
        raise TypeError("expected a data frame, not a path: for a file use iclbound.read_table")
    return read([frame], Options.of(options))
