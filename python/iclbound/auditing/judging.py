"""Give each claimed number its status."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from fractions import Fraction

import mpmath

from iclbound import claims
from iclbound._support.subnormals import keeps_subnormals
from iclbound.auditing.findings import Finding, Findings, Status
from iclbound.auditing.printed import Printed, values_of
from iclbound.auditing.rounding import explains
from iclbound.auditing.rows import Row, Source, read_rows
from iclbound.reference import precision
from iclbound.reference.arguments import unmet_assumption
from iclbound.reference.exact_value import ExactValue

_SPARE_DIGITS = 6
_SAFE_MISS = {"upper": -1, "lower": 1, None: 0}


@keeps_subnormals
def audit(
    path_or_rows: Source,
    *,
    digits: int = 50,
    sheet: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Findings:
    """Compare each claimed number with the exact value of its formula.

    Parameters
    ----------
    path_or_rows
        A table file, a data frame or dicts, with ``formula``, ``claimed``, an optional ``label``
        and the formula's arguments, in up to a million rows. ``formula`` is a name, what
        `iclbound.formula` returns, or its text with a ``side`` beside it. A decimal in text stands
        for every number that rounds to it. Counts, delta, fractions, expressions, a bare 0 or 1,
        and arguments that are not text are exact.
    digits
        How many digits of each exact value to get right, up to 10,000. No status depends on it.
    sheet
        The worksheet, in a workbook that has several.
    progress
        Called after each row with the number done and the total.

    Raises
    ------
    ValueError
        If a row has an unknown formula or argument, lacks one, or holds something that is not a
        number, or is past a limit. The message gives the row. A number outside its formula's range
        is an ``invalid`` finding.

    Examples
    --------
    >>> (finding,) = audit([{"formula": "binomial_upper", "errors": 0, "n": 25, "claimed": "0.10"}])
    >>> finding.status, round(finding.difference, 4)
    ('unsafe', -0.0129)
    """
    digits = precision.check_digits(digits)
    rows, findings = read_rows(path_or_rows, sheet), Findings()
    for row in rows:
        try:
            findings.append(_judge(row, digits))
        except ValueError as error:
            raise ValueError(f"{row.place}: {error}") from None
        if progress:
            progress(len(findings), len(rows))
    return findings


def _judge(row: Row, digits: int) -> Finding:
    formula = row.formula
    values = {name: values_of(printed) for name, printed in row.arguments.items()}
    needed = _significant_digits(row.claimed) + _SPARE_DIGITS
    exact = difference = None
    status: Status = "invalid"
    try:
        truth = ExactValue(formula, values, max(digits, needed))
    except precision.OutOfReachError:
        raise  # The row is not invalid, only too costly to judge.
    except ValueError as error:
        reason: str | None = str(error)
    else:
        reason = unmet_assumption(formula, values)
        if reason is None:
            status = _status(row, truth, needed)
        difference, exact = _difference(row.claimed, truth), truth.value
    claim = claims.for_function(formula.name)
    return Finding(
        row=row.number,
        label=row.label,
        formula=formula.short_name,
        arguments={name: cell for name, cell in row.cells.items() if name != "claimed"},
        claimed=str(row.cells["claimed"]),
        side=formula.side,
        status=status,
        exact=exact,
        difference=difference,
        verdict=claim.verdict if claim else None,
        claim=claim.id if claim else None,
        use=claim.use if claim else None,
        reason=reason,
    )


def _status(row: Row, truth: ExactValue, digits: int) -> Status:
    side = row.formula.side
    miss = functools.partial(_miss, row.claimed, side)
    direction = miss(truth)
    if direction == 0:
        _check_lost_zeros(row, truth)
        return "agrees"
    if not isinstance(row.claimed.value, float) and explains(row, truth, miss, digits):
        return "rounding"
    if side is None:
        return "differs"
    return "loose" if direction == _SAFE_MISS[side] else "unsafe"


def _check_lost_zeros(row: Row, truth: ExactValue) -> None:
    """Refuse a claim that agrees as 0.2, but would fail if it was printed as 0.200."""
    side = row.formula.side
    if row.padded and _miss(row.padded, side, truth) not in (0, _SAFE_MISS[side]):
        raise ValueError(
            f"claimed is {row.cells['claimed']}, which has fewer digits than other claims and is "
            "wrong if it has lost trailing zeros: give the claims as text, in Python or a CSV file"
        )


def _miss(claimed: Printed, side: str | None, truth: ExactValue) -> int:
    """Give 0 if the exact value rounds to the claim, 1 if it is too high and -1 if too low."""
    if not claimed.unit:
        return truth.compare(claimed.value)
    # Rounding to the safe side reaches a whole unit, but not the end of it.
    if side == "lower":
        above = truth.compare(claimed.value + claimed.unit) >= 0
    else:
        above = truth.compare(claimed.value + claimed.unit / 2) > 0
    if side == "upper":
        below = truth.compare(claimed.value - claimed.unit) <= 0
    else:
        below = truth.compare(claimed.value - claimed.unit / 2) < 0
    return above - below


def _significant_digits(claimed: Printed) -> int:
    if isinstance(claimed.value, float):
        return 0
    steps = claimed.value / claimed.unit if claimed.unit else claimed.value
    return math.ceil(steps.numerator.bit_length() * math.log10(2))


def _difference(claimed: Printed, truth: ExactValue) -> float:
    if truth.compare(claimed.value) == 0:
        return 0.0
    if not isinstance(claimed.value, Fraction):
        return claimed.value
    top, bottom = claimed.value.as_integer_ratio()
    gap = mpmath.fsub(top, mpmath.fmul(truth.value, bottom, exact=True), prec=64)
    return float(mpmath.fdiv(gap, bottom, prec=53))
