"""Checks on the scalar arguments of certificates, and the division of delta."""

from __future__ import annotations

import math
import numbers

MAX_COUNT = 10**15
MAX_CANDIDATES = 10**6
MAX_CELLS = 10**11
MAX_STREAMED = 10**8


def number(name: str, value: object) -> float:
    """Return `value` as a float, or raise TypeError."""
    if isinstance(value, bool) or not isinstance(value, (float, int, numbers.Real)):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None


def probability(name: str, value: object) -> float:
    """Return `value`, which must lie strictly between 0 and 1."""
    result = number(name, value)
    if not 0 < result < 1:
        raise ValueError(f"{name} must be above 0 and below 1, not {value}")
    return result


def count(name: str, value: object, least: int = 1, most: int = MAX_COUNT) -> int:
    """Return `value`, which must be a whole number in the given range."""
    result = number(name, value)
    if not (least <= result <= most and result.is_integer()):
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {value}")
    return int(result)


def candidates_tried(tried: object, in_table: int, ignored: int = 0) -> int:
    """Return the number of candidates that a bound must allow for."""
    if tried is None:
        return in_table + ignored
    result = count("tried", tried)
    if result < in_table:
        raise ValueError(
            f"tried is {result}, but there are results for {in_table} candidates and every one "
            "counts: tried can only raise the number"
        )
    return result


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits."""
    if columns > MAX_CANDIDATES or rows * columns > MAX_CELLS:
        raise ValueError(
            f"the table has {rows:,} rows (examples) and {columns:,} columns (candidates); the "
            f"limits are {MAX_CANDIDATES:,} candidates and {MAX_CELLS:,} cells"
        )


def share_of(delta: float, parts: int) -> float:
    """Return the largest float that is at most delta / parts."""
    top, bottom = delta.as_integer_ratio()
    share = top / (bottom * parts)
    rounded_top, rounded_bottom = share.as_integer_ratio()
    if rounded_top * bottom * parts > top * rounded_bottom:
        share = math.nextafter(share, 0)
    if share == 0:
        raise ValueError(f"delta is {delta}, too small to divide into {parts} parts")
    return share
