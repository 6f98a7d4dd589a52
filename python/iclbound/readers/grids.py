"""CSV files and worksheets: rows of text, with titles and perhaps a header above the results."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from warnings import catch_warnings

import numpy as np

from iclbound._core.grid import Grid
from iclbound.readers.doubt import Doubt
from iclbound.readers.headers import HEAD_ROWS, Row, first_row, is_header
from iclbound.readers.limits import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_WORKBOOK_BYTES,
    check_cells,
    too_large,
)
from iclbound.readers.sheet import Sheet, named_columns
from iclbound.readers.source import Source, opened_as
from iclbound.readers.spelling import VERDICTS, cell_text, cell_value, is_result
from iclbound.readers.texts import Positions, Texts
from iclbound.readers.wording import counted, listed, quoted

_SAMPLE_LINES = 20
_QUOTED_CELL = re.compile(r'(?<![^,;|\s])"[^"]*+(?:""[^"]*+)*+(?:"|\Z)')
_RANGE = re.compile(rb"""(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_MOST_EMPTY_CELLS = 1_000_000
_CELL_BYTES = 5
_WORKBOOK = "an Excel workbook"


def _sheet(source: str, grid: Grid, header: bool | None, unit: str) -> Sheet:
    """Find the header, and gather the rows below it into columns."""
    lines = grid.lines()[:-1]
    head = [(line, grid.row(at)) for at, line in enumerate(lines[:HEAD_ROWS].tolist())]
    start = first_row(head, source)
    if header is None:
        header = is_header(head[start], head[start + 1 :], f"{source}, {unit}")
    titles = sum(any(cells) for _, cells in head[:start])
    notes = [f"Skipped {counted(titles, 'title line')} in {source}."] if titles else []
    names, skip = head[start][1], start + 1
    if not header:
        notes.append(f"{source} has no header, so its columns are named by position.")
        # Blank rows that follow no title may be examples.
        names, skip = _names_by_position(head[start:]), start if titles else 0
    width = len(names)
    required = max((at for at, name in enumerate(names, start=1) if name), default=0)
    widths, used = grid.widths()
    below = np.arange(skip, len(grid))
    rows, blank = below[used[below] > 0], below[used[below] == 0]
    check_cells(max(len(rows), 1), width, source, int(widths.sum()))
    for row in rows[(widths[rows] < required) | (used[rows] > width)]:
        raise ValueError(
            f"{source}, {unit} {lines[row]} has {counted(widths[row], 'cell')}, where the "
            f"table has {width}; check its separators and its quotation marks"
        )
    # An empty line is an empty row only where a row has one cell.
    blank_lines = lines[blank[(widths[blank] > 1) | (width == 1)]].tolist()
    numbers = grid.numbers(width, rows, cell_value)
    texts = [_texts(grid, at, rows) for at in range(width)]
    cells = (text if found is None else found for text, found in zip(texts, numbers, strict=True))
    columns = named_columns(zip(names, cells, strict=True), source, texts)
    return Sheet(source, columns, lines[rows].tolist(), unit, tuple(notes), blank_lines, header)


def _texts(grid: Grid, column: int, rows: Positions) -> Texts:
    return Texts(
        len(rows), lambda some: grid.texts(column, rows[some]), partial(grid.groups, column, rows)
    )


def _names_by_position(rows: Sequence[Row]) -> list[str]:
    """Name the columns, but not the empty ones that separators at the ends of lines make."""
    width = len(rows[0][1])
    used = next(at for at in range(width, 0, -1) if any(any(row[at - 1 : at]) for _, row in rows))
    return [f"column_{at}" for at in range(1, used + 1)] + [""] * (width - used)


class Csv:
    """Delimited text."""

    def __init__(self, source: Source, *, keeps_text: bool) -> None:
        self.source, self.separator = source, _separator(source.opening)
        try:
            self._grid = Grid(source.utf8, ord(self.separator), MAX_COLUMNS, MAX_CELLS)
        except OverflowError:
            raise too_large(source.name) from None
        # Text after a closing quotation mark loses the marks, which matters only to kept text.
        if keeps_text and (line := self._grid.stray_quote):
            raise ValueError(
                f"{source.name}, line {line} is not valid CSV: a cell that opens with a quotation "
                "mark must end with one; save the file with its text quoted"
            )

    def rows(self, count: int | None = None) -> list[list[str]]:
        """Return the first rows, or all of them."""
        return list(map(self._grid.row, range(len(self._grid))[:count]))

    def sheet(self, header: bool | None) -> Sheet:
        """Read the table."""
        sheet = _sheet(self.source.name, self._grid, header, "line")
        guessed = header is None and not sheet.header and self.separator == ","
        if guessed and len(sheet.columns) == 2 and not sheet.columns[1].numbers.any():
            raise Doubt(
                f"{sheet.source} could be two columns, or one with decimal commas; "
                "add a header, or pass --no-header if it is two",
                [{"header": False}],
            )
        return replace(sheet, notes=sheet.notes + self.source.notes, fault=self._swallowed())

    def _swallowed(self) -> ValueError | None:
        """Say where a cell of several lines holds what were meant as rows."""
        for row in self._grid.rows_of_whole_lines:
            if self._holds_rows(self._grid.row(row)):
                lines = self._grid.lines()
                return ValueError(
                    f"{self.source.name}, line {lines[row]}: a quotation mark opens a cell that "
                    f"swallows the rows down to line {lines[row + 1] - 1}; remove the mark, or "
                    "save the file with its text quoted"
                )
        return None

    def _holds_rows(self, cells: list[str]) -> bool:
        """Say whether a row's lines each look like a row, with numbers in the same places."""
        places = [at for at, cell in enumerate(cells) if _is_value(cell)]
        lines = self.separator.join(cells).splitlines()
        rows = [line.split(self.separator) for line in lines if line]
        alike = [
            len(row) == len(cells) and all(_is_value(row[at]) for at in places) for row in rows
        ]
        return bool(places) and sum(alike) > max(1, len(rows) / 2)


def _is_value(cell: str) -> bool:
    return bool(cell) and (cell_value(cell) is not None or cell.strip().lower() in VERDICTS)


def _separator(sample: str) -> str:
    first, *rest = sample.strip().splitlines()[:HEAD_ROWS] or [""]
    decimals = {line.partition(",")[2].strip() for line in rest}
    are_values = all(not line or _is_value(line) for line in rest)
    could_be_two = bool(decimals - {""}) and decimals <= {"", "0", "1"}
    if rest and are_values and not could_be_two and not {*first} & {*",\t|"}:
        return ";"  # So that "is correct" stays one name, and "0,25" one number.
    # Quoted text says nothing of the separator, and the detector is slow on it.
    sample = "\n".join(_QUOTED_CELL.sub('"x"', sample).strip().splitlines()[:_SAMPLE_LINES])
    marks = [mark for mark in ",;\t|" if mark in sample]
    if not marks:
        return " " if rest and _is_value(rest[-1].strip().rpartition(" ")[2]) else ","
    if len(marks) == 1:
        return marks[0]
    from clevercsv import Detector

    lines = (sample.rpartition("\n")[0] or sample).replace("\0", "")
    dialect = Detector().detect(lines, delimiters=marks)
    return str(dialect.delimiter) if dialect and dialect.delimiter else marks[0]


def _check_area(cells: int, size: int, source: str) -> None:
    if cells > _MOST_EMPTY_CELLS + size // _CELL_BYTES:
        raise ValueError(
            f"{source} makes too large a table: a stray cell or a merged or linked range spans "
            f"over {_MOST_EMPTY_CELLS:,} empty cells; delete it, or save the results as CSV"
        )


def _unpacked_size(source: Source) -> int:
    """Refuse an archive that is no workbook, or too large a one."""
    from openpyxl.worksheet.cell_range import CellRange

    with opened_as(_WORKBOOK, source):
        archive = zipfile.ZipFile(io.BytesIO(source.data))
    size, members = sum(each.file_size for each in archive.infolist()), archive.namelist()
    if "content.xml" in members and "mimetype" in members:
        raise ValueError(f"{source.name} is an OpenDocument file: save it as .xlsx or CSV")
    if source.path.suffix.lower() == ".zip" and "[Content_Types].xml" not in members:
        raise ValueError(f"{source.name} is a zip archive: unpack it first")
    if size > MAX_WORKBOOK_BYTES:
        raise ValueError(
            f"{source.name} unpacks to more than {MAX_WORKBOOK_BYTES >> 20} MiB, the limit for a "
            "workbook: save the results as CSV"
        )
    # openpyxl makes an object of each cell in a merged or linked range, however large.
    with opened_as(_WORKBOOK, source):
        ranges = [
            CellRange(ref.decode())
            for name in members
            for ref in _RANGE.findall(archive.read(name))
        ]
    area = sum(each.size["rows"] * each.size["columns"] for each in ranges)
    _check_area(area, size, source.name)
    return size


def worksheet(source: Source, title: str | None, header: bool | None, *, any_text: bool) -> Sheet:
    """Read the named worksheet, or the only one with results (or with `any_text`).

    Hidden rows are read, and a formula gives the value saved with it.
    """
    import openpyxl

    size = _unpacked_size(source)
    # Its warnings are about styles and other parts that are not read.
    with opened_as(_WORKBOOK, source), catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(source.data), data_only=True, keep_links=False)
    pages = {page.title: page for page in book.worksheets}
    if title is not None and title not in pages:
        raise ValueError(f"{source.name} has no sheet {quoted(title)}; it has {listed(pages)}")
    grids = {name: _cells(pages[name], source.name, size) for name in ([title] if title else pages)}
    titles = [] if any_text else _holding(grids, lambda c: is_result(c) or c.lower() in VERDICTS)
    titles = titles or _holding(grids, bool)
    if not titles:
        raise ValueError(f"{source.name} is empty")
    if len(titles) > 1:
        raise Doubt(
            f"{source.name} has the sheets {listed(titles)}: choose one with --sheet",
            [{"sheet": name} for name in titles],
        )
    [title] = titles
    sheet = _sheet(source.name, Grid.of(grids[title]), header, "row")
    note = f"Read the sheet {quoted(title)} of {source.name}."
    return replace(sheet, notes=(*sheet.notes, note), title=title)


def _cells(page: Any, source: str, size: int) -> list[list[str]]:
    _check_area(page.max_row * page.max_column, size, source)
    rows = [list(map(cell_text, row)) for row in page.iter_rows(values_only=True)]
    # A label that is merged down stands for each of its rows. A result is never copied.
    spans = [(*span.bounds, rows[span.min_row - 1][span.min_col - 1]) for span in page.merged_cells]
    labelled = {
        left for left, top, _, bottom, text in spans if top < bottom and not is_result(text)
    }
    for left, top, right, bottom, text in spans:
        if left == right and left in labelled:
            for row in rows[top:bottom]:
                row[left - 1] = text
    return rows


def _holding(grids: dict[str, list[list[str]]], wanted: Callable[[str], bool]) -> list[str]:
    return [
        title
        for title, rows in grids.items()
        if any(wanted(cell) for row in rows[:HEAD_ROWS] for cell in row)
    ]
