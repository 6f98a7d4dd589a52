"""Turn a file or dicts into rows to judge, refusing any that cannot be understood."""

from __future__ import annotations

import contextlib
import difflib
import itertools
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from iclbound import formulas
from iclbound.auditing.printed import Printed, decimal_mark, read_argument, read_claim
from iclbound.readers import read_records
from iclbound.reference.arguments import check_names, exact
from iclbound.reference.user_formulas import UserFormula, formula, resolve

Source: TypeAlias = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

MAX_ROWS = 1_000_000

_FAMILIAR_COLUMNS = {name for listed in formulas.FORMULAS for name in listed.names}
# Also the spellings of a power of ten, which cannot be read but must not be passed over.
_NUMERIC = re.compile(
    r"(?=.*\d)[\d\s.,/%eEx^*{}$+\-\u2212\u00d7\u00b7\u00b2\u00b3\u00b9\u2070-\u207b]+"
)
_GREEK = str.maketrans({"\u03b4": "delta", "\u03b5": "epsilon"})
_BLANKS = frozenset(["", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "null"])


@dataclass(frozen=True, slots=True)
class Row:
    """One claimed number, read but not yet judged."""

    number: int
    place: str
    label: str
    formula: formulas.Formula
    claimed: Printed
    arguments: dict[str, Any]
    cells: dict[str, Any]
    """The claim and the arguments, as they were given."""
    padded: Printed | None = None
    """The claim with the trailing zeros that it may have lost by being stored as a number."""


def read_rows(source: Source, sheet: str | None = None) -> list[Row]:
    """Read every row, so that a mistake in the last one is reported before any work is done."""
    numbered: Iterable[tuple[int, Any]]
    is_workbook = False
    if isinstance(source, str | os.PathLike):
        records = read_records(source, sheet=sheet)
        name, is_workbook = f"{os.fspath(source)}, ", records.is_workbook
        dicts = (dict(zip(records.header, row, strict=True)) for row in records.rows)
        numbered = zip(records.lines, dicts, strict=True)
    else:
        listed = _dicts(source)
        name, numbered = "", enumerate([listed] if isinstance(listed, Mapping) else listed, start=1)
    numbered = list(itertools.islice(numbered, MAX_ROWS + 1))
    if len(numbered) > MAX_ROWS:
        raise ValueError(f"{name}there are more than {MAX_ROWS:,} rows, the limit for one audit")
    if not numbered:
        raise ValueError(f"{name}there are no rows to audit")
    unread = []
    for number, row in numbered:
        with _blaming(f"{name}row {number}"):
            unread.append((number, *_sorted_out(_filled(row))))
    # A comma in a vector may separate its entries, so it says nothing about the decimal mark.
    mark = decimal_mark(
        cell
        for _, _, found, cells in unread
        for column, cell in cells.items()
        if column == "claimed" or not found.names[column].axes
    )
    rows = []
    for number, label, found, cells in unread:
        place = f"{name}row {number}"
        with _blaming(place):
            claimed, arguments = read_claim(cells["claimed"], mark), _arguments(found, cells, mark)
        rows.append(Row(number, place, label, found, claimed, arguments, cells))
    return _with_lost_zeros(rows, is_workbook)


def _with_lost_zeros(rows: list[Row], is_workbook: bool) -> list[Row]:
    """Pad each claim that was stored as a number to the places of its formula's longest claim."""
    finest: dict[str, Fraction] = {}
    for row in rows:
        if unit := row.claimed.unit:
            finest[row.formula.name] = min(unit, finest.get(row.formula.name, unit))
    for index, row in enumerate(rows):
        value, unit = row.claimed
        is_number = is_workbook or not isinstance(row.cells["claimed"], str | Decimal)
        # A float of many digits was computed and not typed, and its last ones are noise.
        is_short = -(10**8) * unit < value < 10**8 * unit
        if is_number and is_short and unit > finest[row.formula.name]:
            padded = Printed(value, max(finest[row.formula.name], unit / 1000))
            rows[index] = replace(row, padded=padded)
    return rows


@contextlib.contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{place}: {error}") from None


def _dicts(rows: Any) -> Any:
    """Return the rows of a Polars frame, an Arrow table or a pandas frame; others as they are."""
    for method in ("to_dicts", "to_pylist"):
        if hasattr(rows, method):
            return getattr(rows, method)()
    return rows.to_dict("records") if hasattr(rows, "to_dict") else rows


def _filled(row: Any) -> dict[str, Any]:
    """Keep the cells that hold something, under their columns' plain names."""
    if not isinstance(row, Mapping):
        raise TypeError(f"a row must be a dict, not {type(row).__name__}")
    cells = {}
    for position, (column, cell) in enumerate(row.items()):
        name = _plain_name(str(column))
        is_index = position == 0 and not name  # as pandas and R write
        if is_index or _is_blank(cell):
            continue
        if name in cells:
            raise ValueError(f"{name[:80]!r} is given twice")
        cells[name] = cell.strip() if isinstance(cell, str) else cell
    return cells


def _plain_name(column: str) -> str:
    return re.sub(r"[\s-]+", "_", column.strip().translate(_GREEK).lower())


def _is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip().lower() in _BLANKS
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _sorted_out(cells: dict[str, Any]) -> tuple[str, formulas.Formula, dict[str, Any]]:
    """Give a row's label, its formula, and its claim and arguments without the remarks."""
    for column in ("formula", "claimed"):
        if column not in cells:
            near = difflib.get_close_matches(column, [name[:80] for name in cells], n=1)
            hint = f"; should the column {near[0]!r} be called that?" if near else ""
            raise ValueError(f"there is nothing under {column!r}{hint}")
    given = cells.pop("formula")
    found = resolve(given)
    if isinstance(given, str) and isinstance(found, UserFormula) and "side" in cells:
        side: Any = str(cells.pop("side")).lower()
        found = formula(given, side=side)
    if found.result == "array":
        example = found.fields[-1][0] if found.fields else "0"
        raise ValueError(
            f"{found.short_name} gives several numbers, and a row claims one: "
            f"pick it as in {found.short_name}.{example}"
        )
    label, claimed = str(cells.pop("label", "")), cells.pop("claimed")
    own = {_plain_name(name): name for name in found.names}
    cells = {own.get(column, column): cell for column, cell in cells.items()}
    cells = {name: cell for name, cell in cells.items() if not _is_remark(found, cells, name)}
    check_names(found, cells)
    return label, found, {"claimed": claimed, **cells}


def _is_remark(found: formulas.Formula, cells: dict[str, Any], name: str) -> bool:
    """Tell whether a cell can be left out: a number cannot, where it may be a misnamed argument."""
    if name in found.names or (name in _FAMILIAR_COLUMNS and not isinstance(found, UserFormula)):
        return False
    missing = [other for other in found.names if other not in cells]
    is_text = isinstance(cells[name], str) and not _NUMERIC.fullmatch(cells[name])
    return not missing or (is_text and not _is_misspelt(name, missing))


def _is_misspelt(name: str, arguments: list[str]) -> bool:
    return bool(difflib.get_close_matches(name[:80], arguments, cutoff=0.8))


def _arguments(found: formulas.Formula, cells: dict[str, Any], mark: str | None) -> dict[str, Any]:
    return {
        argument.name: read_argument(argument, cells[argument.name], mark)
        if argument.name in cells
        else Printed(exact(str(argument.default)))
        for argument in found.arguments
        if argument.name in cells or not argument.optional
    }
