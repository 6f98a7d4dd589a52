"""NumPy's `out` and `where`, for the core's formulas."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from iclbound._core import bounds as core
from iclbound._support.arrays import Floats, as_floats, convert_and_call

Out: TypeAlias = Floats | None


def call_into(formula: Callable[..., Any], arguments: Sequence[Any], out: Out, where: Any) -> Any:
    """Evaluate `formula` where asked. `out` is written last, so a refusal leaves it as it was."""
    if out is not None and not (isinstance(out, np.ndarray) and out.dtype == np.float64):
        raise TypeError("out must be a float64 array: another type would round to the unsafe side")
    if where is None:
        results = formula(*arguments)
    else:
        selected = partial(_at_selected, formula)
        selected.__name__ = formula.__name__  # type: ignore[attr-defined]
        names = [*core.arguments[formula.__name__], "where"]
        results = convert_and_call(selected, names, [*arguments, where])
    if out is None:
        return results
    results = as_floats("an argument beside out", results)
    try:
        results = np.broadcast_to(results, out.shape)
    except ValueError:
        raise ValueError(f"out has shape {out.shape}, but the results {results.shape}") from None
    np.copyto(out, results, where=where is None or ~np.isnan(results))
    return out


def _at_selected(formula: Callable[..., Any], *values: Any) -> Any:
    """Return the formula where the last of `values` is true, and NaN elsewhere."""
    names = [*core.arguments[formula.__name__], "where"]
    *arguments, where = arrays = list(map(as_floats, names, values))
    if not ((where == 0) | (where == 1)).all():
        raise ValueError("where must hold only true and false")
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
    except ValueError:
        named = zip(names, arrays, strict=True)
        shapes = ", ".join(f"{name} {list(array.shape)}" for name, array in named if array.ndim)
        raise ValueError(f"these shapes do not broadcast together: {shapes}") from None
    positions = np.flatnonzero(np.broadcast_to(where == 1, shape))
    columns = [np.broadcast_to(x, shape).ravel()[positions] if x.ndim else x for x in arguments]
    results = np.full(shape, np.nan)
    try:
        if positions.size:
            results.reshape(-1)[positions] = formula(*columns)
    except ValueError:
        row = _first_refused(formula, columns, positions.size)
        index = [int(i) for i in np.unravel_index(positions[row], shape)]
        try:
            formula(*(x[row] if x.ndim else x for x in columns))
        except ValueError as refusal:
            raise ValueError(f"at index {index}: {refusal}" if shape else str(refusal)) from None
        raise
    return results if shape else float(results)


def _first_refused(formula: Callable[..., Any], columns: Sequence[Floats], rows: int) -> int:
    """Return the first of the `rows` that `formula` refuses, by bisection."""
    low, high = 0, rows
    while high - low > 1:
        middle = (low + high) // 2
        try:
            formula(*(x[low:middle] if x.ndim else x for x in columns))
            low = middle
        except ValueError:
            high = middle
    return low
