"""What every method checks: a table's size, the number of candidates to allow for, and a seed."""

from __future__ import annotations

import numpy as np

from iclbound._support.checks import whole_number

MAX_CANDIDATES = 10**6
MAX_CELLS = 10**11


def candidates_tried(tried: object, in_table: int, ignored: int = 0) -> int:
    """Return the number of candidates that a bound must allow for."""
    if tried is None:
        return in_table + ignored
    result = whole_number("tried", tried)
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


def checked_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**32 - 1)


def shuffler(seed: int) -> np.random.RandomState:
    """Return a generator whose stream, unlike a `Generator`'s, no version of NumPy changes."""
    return np.random.RandomState(checked_seed(seed))
