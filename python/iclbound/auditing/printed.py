"""Numbers as they are printed: a value, and the size of its last digit."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from iclbound.formulas import Argument
from iclbound.readers import plain_number
from iclbound.reference.arguments import Exact, as_list, exact
from iclbound.reference.user_formulas import is_expression, number

_GROUPED = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*", re.ASCII)
# Thousands that cannot be decimals: the separator is a space, or a decimal mark follows.
_PLAINLY_GROUPED = re.compile(
    r"[-+\u2212]?[1-9]\d{0,2}([.,' \xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?"
)
_BETWEEN_ENTRIES = re.compile(r"\s*;\s*|,?\s+")


class Printed(NamedTuple):
    """A number, which stands for all that round to it at `unit`; 0 means that it is exact."""

    value: Exact
    unit: Fraction = Fraction(0)


def decimal_mark(cells: Iterable[object]) -> str | None:
    """Return the one decimal mark that the cells show beyond doubt, if there is one."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    marks = [
        mark
        for mark in ".,"
        if any(
            mark in text and not _GROUPED.fullmatch(text) and plain_number(text) for text in texts
        )
    ]
    return marks[0] if len(marks) == 1 else None


def read_number(given: Any, name: str, mark: str | None = None, *, whole: bool = False) -> Printed:
    """Read one number. Fractions, a bare 0 or 1, and numbers that are not text are exact."""
    if not isinstance(given, str | Decimal):
        return Printed(exact(given, name))
    parts = [_respelled(part.strip(), name, mark, whole) for part in str(given).split("/", 1)]
    value = exact("/".join(parts), name)
    if len(parts) > 1 or isinstance(value, float) or parts[0] in ("0", "1"):
        return Printed(value)
    return Printed(value, Fraction(10) ** int(Decimal(parts[0]).as_tuple().exponent))


def _respelled(text: str, name: str, mark: str | None, whole: bool) -> str:
    """Write a number without thousands separators, and with a decimal point."""
    if grouped := _GROUPED.fullmatch(text):
        digits = text.replace(grouped[1], "")
        if text.count(grouped[1]) > 1 or mark not in (None, grouped[1]):
            return digits.replace("\u2212", "-")
        if mark is None and (whole or grouped[1] == ","):
            decimal = "" if whole else f" or {text.replace(',', '.')}0"
            raise ValueError(
                f"{name} is {text}, where {grouped[1]!r} may mark decimals or thousands; "
                f"write {digits}{decimal}"
            )
    elif grouped := _PLAINLY_GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    return plain_number(text) or text.replace("\u221e", "inf")


def read_claim(given: Any, mark: str | None) -> Printed:
    """Read a claimed value. A float's last digit is the one that it prints with."""
    claim = read_number(given, "claimed", mark)
    if isinstance(claim.value, float):
        if math.isnan(claim.value):
            raise ValueError("claimed is NaN")
        return claim
    if not isinstance(given, float | np.floating) or given in (0, 1):
        return claim
    digit = read_number(str(given), "claimed", ".").unit
    return Printed(claim.value, max(digit, Fraction(math.ulp(given))))


def read_argument(argument: Argument, given: Any, mark: str | None = None) -> Any:
    """Read an argument as a `Printed`, or a vector as a list of them.

    In text, spaces or semicolons separate a vector's entries, and ``|`` a matrix's rows. A single
    number may be an expression, which is exact.
    """
    if not argument.axes and is_expression(given) and not plain_number(given):
        if mark == "," and re.search(r"\.[0-9]{3}(?![0-9])", given):
            raise ValueError(
                f"{argument.name} is {given[:40]}, where '.' may mark decimals or thousands; "
                "leave it out of thousands, or add a 0 to the decimals"
            )
        return Printed(number(given, argument.name))
    if argument.axes and isinstance(given, str) and mark != ",":
        for row in given.split("|"):
            if "," in row and isinstance(_entries(row, argument.name), str):
                raise ValueError(
                    f"{argument.name} is {row.strip()[:40]}, where ',' may mark decimals or "
                    "separate entries; put spaces between entries, or write a decimal point"
                )
    return _read_nested(argument, given, mark)


def _read_nested(argument: Argument, given: Any, mark: str | None) -> Any:
    if argument.axes and isinstance(given := _entries(given, argument.name), list):
        return [_read_nested(argument, part, mark) for part in given]
    read = read_number(given, argument.name, mark, whole=argument.domain.whole)
    return Printed(read.value) if argument.chosen or argument.domain.whole else read


def _entries(given: Any, name: str) -> Any:
    if not isinstance(given, str):
        return as_list(given, name)
    parts = given.split("|") if "|" in given else _BETWEEN_ENTRIES.split(given.strip("[] \t"))
    return as_list(parts, name) if len(parts) > 1 else parts[0]


def values_of(printed: Any) -> Any:
    """Strip the units from a `Printed`, or from nested lists of them."""
    return [values_of(part) for part in printed] if isinstance(printed, list) else printed.value
