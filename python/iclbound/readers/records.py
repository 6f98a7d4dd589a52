"""Any table as plain text, for files that hold something other than results."""

from dataclasses import dataclass
from itertools import compress

from iclbound.readers.files import File
from iclbound.readers.source import FilePath, Source


@dataclass(frozen=True)
class Records:
    """A header, the rows below it as stripped text, and the line on which each row starts."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    lines: tuple[int, ...]
    is_workbook: bool = False


def read_records(path: FilePath, *, sheet: str | None = None) -> Records:
    """Read a table that has a header, keeping its cells as text.

    The formats are those of `read_table`. Titles and blank rows are skipped.

    Raises
    ------
    ValueError
        If the file cannot be read, a name is used twice or a row does not fit the header.

    Examples
    --------
    >>> records = read_records("examples/gpt2_sst2_errors.csv")
    >>> records.header[:2], records.rows[0][:3], records.lines[0]
    (('prompt_00', 'prompt_01'), ('0', '0', '1'), 2)
    """
    file = File(Source.at(path), as_text=True)
    if sheet is not None and not file.is_workbook:
        raise ValueError(f"--sheet does not apply: {path} is not a workbook")
    table = file.sheet(True, sheet)
    if table.fault:
        raise table.fault
    columns = [column for column in table.columns if column.heading or any(column.texts)]
    rows = list(zip(*(column.texts for column in columns), strict=True))
    filled = list(map(any, rows))
    return Records(
        tuple(column.heading for column in columns),
        tuple(compress(rows, filled)),
        tuple(compress(table.lines, filled)),
        file.is_workbook,
    )
