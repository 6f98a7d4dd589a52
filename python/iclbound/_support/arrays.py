"""Turns what users pass into what the core reads: floats, and C-contiguous float64 arrays."""

from __future__ import annotations

import numbers
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from iclbound._support.subnormals import keeps_subnormals

Floats: TypeAlias = NDArray[np.float64]

_MOST_AXES = 32


@keeps_subnormals
def as_floats(name: str, value: object) -> Floats:
    """Return `value` as an aligned C-contiguous float64 array; a masked entry becomes NaN."""
    try:
        array = np.asanyarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array of numbers") from error
    if array.dtype.kind == "O":
        for item in array.flat:
            if not isinstance(item, numbers.Number | np.bool_) or isinstance(item, complex):
                raise TypeError(f"{name} must hold real numbers, not {type(item).__name__}")
    elif array.dtype.kind not in "biuf":
        kind = "text" if array.dtype.kind in "SUT" else array.dtype.name
        raise TypeError(f"{name} must hold real numbers, not {kind}")
    if array.ndim > _MOST_AXES:
        raise ValueError(f"{name} has {array.ndim} axes, but may have at most {_MOST_AXES}")
    try:
        floats = array.astype(np.float64, order="C", copy=False)
    except OverflowError as error:
        raise ValueError(f"{name} is too large for a float") from error
    if type(floats) is not np.ndarray:
        floats = np.asarray(np.ma.filled(floats, np.nan))
    return floats if floats.flags.aligned else floats.copy()


def refuse(name: str, values: Floats, bad: NDArray[np.bool_], accepted: str) -> None:
    """Raise for the first of `values` that is `bad`, if there is one."""
    if bad.any():
        index = np.unravel_index(bad.argmax(), bad.shape)
        place = [int(axis) for axis in index] or ""
        raise ValueError(f"{name}{place} is {values[index]}, but must be {accepted}")


def convert_and_call(
    function: Callable[..., Any], names: Sequence[str], arguments: Sequence[Any]
) -> Any:
    """Call a core formula on arguments that it cannot read as they are."""
    if any(map(_is_expression, arguments)):
        return _expression(function, arguments)
    containers = [value for value in arguments if _is_container(value)]
    for container in containers:
        elementwise = _Elementwise(function, len(arguments))
        result = container.__array_ufunc__(elementwise, "__call__", *arguments, dtype=np.float64)
        if result is not NotImplemented:
            return result
    if containers:
        kinds = " with ".join(sorted({type(container).__name__ for container in containers}))
        raise TypeError(f"cannot combine {kinds}; convert the arguments to one kind of array")
    return function(*map(as_floats, names, arguments))


def reduce_last_axis(
    reduce: Callable[[Floats | float], Any], values: Any, name: str = "values"
) -> Any:
    """Apply `reduce`, which removes the last axis of an array, and keep the array's kind."""
    if type(values) is float or (type(values) is np.ndarray and values.flags.c_contiguous):
        return reduce(values)

    def apply(block: Any) -> Floats:
        return np.asarray(reduce(as_floats(name, block)))

    library = _library(values)
    if library == "xarray" and values.ndim:
        last = values.dims[-1]
        return values.reduce(lambda data, axis: reduce_last_axis(reduce, data, name), last)
    if library == "dask" and getattr(values, "chunks", None):
        last = values.ndim - 1
        return values.rechunk({last: -1}).map_blocks(apply, drop_axis=last, dtype=np.float64)
    result = apply(values)
    if library == "pandas" and result.ndim:
        return sys.modules["pandas"].Series(result, index=values.index)
    return result if result.ndim else float(result)


def _is_expression(value: object) -> bool:
    return "polars" in sys.modules and isinstance(value, sys.modules["polars"].Expr)


def _expression(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Return a polars expression for `function`. It is null in a row that has a null."""
    polars = sys.modules["polars"]
    places = [place for place, value in enumerate(arguments) if _is_expression(value)]
    if any(np.ndim(value) for value in arguments if not _is_expression(value)):
        raise TypeError("beside a polars expression, give only other expressions or numbers")

    def apply(columns: Sequence[Any]) -> Any:
        named = (column.alias(str(i)) for i, column in enumerate(columns))
        # A summary of a column comes as one row, which has to be repeated.
        rows = polars.select(polars.lit(x).first() if len(x) == 1 else x for x in named)
        is_complete = rows.select(polars.all_horizontal(polars.all().is_not_null())).to_series()
        given = dict(zip(places, (column.to_numpy() for column in rows.drop_nulls()), strict=True))
        results = np.full(len(rows), np.nan)
        if is_complete.any():
            results[is_complete.to_numpy()] = function(
                *(dict(enumerate(arguments)) | given).values()
            )
        return polars.Series(results, nan_to_null=True)

    columns = [arguments[place] for place in places]
    return polars.map_batches(columns, apply, return_dtype=polars.Float64, is_elementwise=True)


def _library(value: object) -> str:
    """The container library that `value`'s class comes from, or an empty string."""
    for kind in type(value).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in {"dask", "pandas", "xarray"}:
            return package
    return ""


def _is_container(value: object) -> bool:
    # A pandas extension array would compute on whatever lies under its missing entries.
    return (
        not isinstance(value, np.ndarray)
        and hasattr(value, "__array_ufunc__")
        and bool(_library(value))
        and not hasattr(value, "_from_sequence")
    )


class _Elementwise:
    """A core formula in the guise of a ufunc, for containers to align, split and rewrap.

    A real ufunc would be fed in short pieces, too short for threads, and could not name the index
    of a bad element.
    """

    nout = 1
    signature = None

    def __init__(self, function: Callable[..., Any], nin: int) -> None:
        self.function = function
        self.nin = nin
        self.__name__ = function.__name__

    def __call__(self, *arguments: Any, dtype: object = None) -> Any:
        result = self.function(*arguments)
        return np.float64(result) if isinstance(result, float) else result
