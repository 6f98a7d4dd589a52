"""Rows of means or totals, which must not pass as examples."""

import math
from collections.abc import Sequence

import numpy as np

from iclbound.readers.names import SUMMARY, called, mentions
from iclbound.readers.sheet import Column, Numbers, Sheet
from iclbound.readers.spelling import cell_value
from iclbound.readers.texts import Texts
from iclbound.readers.wording import quoted

_CLOSING_ROWS = 8
_TELLING_DIGITS = 6
_LABELS = SUMMARY | {"all", "accuracy", "acc", "rate", "summary"}
_QUALIFIERS = {"grand", "row", "pass", "of", "correct", "error", "loss", "score", "match", "wrong"}
_MEANS = {
    spell(label)
    for label in ("mean", "average", "avg", "overall", "total", "subtotal", "accuracy")
    for spell in (str.lower, str.title, str.upper)
}

Scale = tuple[float, float]


def closing_rows(sheet: Sheet, scale: Scale) -> int:
    """Count the last rows that are labelled as summaries and whose numbers bear that out."""
    length = end = len(sheet.lines)
    while end > max(1, length - _CLOSING_ROWS) and _label(sheet, end - 1):
        end -= 1
    if end == length or _label(sheet, end - 1):
        return 0
    # A label that the rows above share, such as a metric's name, marks no summary.
    label = _label(sheet, length - 1)
    if any(label in c.first(end).texts for c in sheet.columns if c.text(length - 1) == label):
        return 0
    numeric = [c for c in sheet.columns if c.named and cell_value(c.text(0)) is not None]
    for row in range(end, length):
        if not all(_summarises(column, row, end, scale) for column in numeric):
            raise _doubt(sheet, row, _label(sheet, row))
    return length - end


def refuse_other_summaries(sheet: Sheet, ids: Texts, results: Sequence[Column]) -> None:
    """Refuse fractions labelled "mean" wherever they stand, and an unlabelled last row of means."""
    for row, label in () if _MEANS.isdisjoint(ids.labels) else enumerate(ids):
        if label in _MEANS and any(column.numbers[row] % 1 > 0 for column in results):
            raise _doubt(sheet, row, label)
    last, digits = len(sheet.lines) - 1, 0
    if last < 2 or not any(column.numbers[last] % 1 > 0 for column in results):
        return
    for column in results:
        value, above = float(column.numbers[last]), _above(column, last)
        if not len(above) or not math.isfinite(value) or not _rounds_to(above.mean(), value):
            return
        if value not in above:
            is_only_fraction = len(above) > 2 and not (above % 1).any()
            digits += _TELLING_DIGITS if is_only_fraction else _decimals(value)
    # With fewer digits, an example could match the means by chance, unless its id stands out.
    is_numbered = [any(map(str.isdigit, id)) for id in ids]
    if digits >= _TELLING_DIGITS or is_numbered == [True] * last + [False]:
        raise ValueError(
            f"{sheet.place(last)} holds the mean of the rows above, so it is not an example; "
            "delete it, or move it up if it is one"
        )


def _label(sheet: Sheet, row: int) -> str:
    texts = (column.text(row) for column in sheet.columns if isinstance(column.cells, Texts))
    first = next((text for text in texts if cell_value(text) is None), "")
    is_plain = not any(map(str.isdigit, first))
    is_summary = is_plain and mentions(first, _LABELS) and called(first, _LABELS | _QUALIFIERS)
    return first if is_summary else ""


def _summarises(column: Column, row: int, end: int, scale: Scale) -> bool:
    """Say whether a cell could not be an example's, given the examples above row `end`."""
    value, above = float(column.numbers[row]), _above(column, end)
    if not len(above) or not scale[0] <= value <= scale[1]:
        return True
    statistics = (above.mean(), above.sum(), above.std(), above.std(ddof=len(above) > 1))
    return any(_rounds_to(statistic, value) for statistic in statistics)


def _above(column: Column, row: int) -> Numbers:
    numbers = column.numbers[:row]
    return numbers[np.isfinite(numbers)]


def _decimals(value: float) -> int:
    return len(np.format_float_positional(value).partition(".")[2])


def _rounds_to(exact: float, shown: float) -> bool:
    # A summary that shows as 0 or 1 could as well be an example, unless it is exact.
    slack = 0.5 * 10.0 ** -max(_decimals(shown), 2) if shown % 1 else 0.0
    return bool(abs(exact - shown) <= slack + 1e-6 * abs(exact))


def _doubt(sheet: Sheet, row: int, label: str) -> ValueError:
    return ValueError(
        f"{sheet.place(row)} is labelled {quoted(label)}, like a summary; delete it "
        "if it is one, or give it another id if it is an example"
    )
