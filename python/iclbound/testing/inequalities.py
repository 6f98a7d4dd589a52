"""A user's inequality as a function: exact at one point, and quick on arrays for a search."""

from __future__ import annotations

import contextlib
import inspect
import math
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from iclbound import bounds
from iclbound.formulas import Formula, Side
from iclbound.reference import arguments
from iclbound.reference.exact_value import ExactValue
from iclbound.reference.expressions.syntax import BOUNDS, Node
from iclbound.reference.functions import Reference
from iclbound.reference.user_formulas import check_side, number, resolve

Bound: TypeAlias = str | Formula | Callable[..., Any]
Floats: TypeAlias = NDArray[np.float64]

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
    "ln": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "pi": lambda: math.pi,
    "inf": lambda: math.inf,
    "-inf": lambda: -math.inf,
}


class Inequality:
    """A formula or a function, with `fixed` values for the arguments that a test does not vary.

    A function may take any of `varied` by name. One with other names gets `order` by position.
    """

    def __init__(
        self,
        given: Bound,
        varied: tuple[str, ...],
        order: tuple[str, ...],
        fixed: Mapping[str, Any] | None,
        side: Side = None,
    ) -> None:
        self._order, self._fixed = order, dict(fixed or {})
        if clash := self._fixed.keys() & set(varied):
            raise ValueError(f"{min(clash)} varies in this test, so it cannot be fixed")
        given = given.formula if isinstance(given, Reference) else given
        given = next((name for name in BOUNDS if getattr(bounds, name) is given), given)
        self._given = resolve(given, side) if isinstance(given, str | Formula) else given
        self.side = check_side(side) or getattr(self._given, "side", None) or "upper"
        self.by_name = isinstance(self._given, Formula)
        if isinstance(self._given, Formula):
            self._sources = _sources(self._given, varied, self._fixed)
            named = arguments.with_defaults(self._given, self._sources | self._fixed)
            self._fixed = {n: number(x, n) for n, x in named.items() if n not in self._sources}
        elif callable(self._given):
            names, self.by_name = _parameters(self._given, varied, order, self._fixed)
            self._sources = {name: name for name in names}
        else:
            raise TypeError(f"a bound must be a function or a formula, not {type(given).__name__}")

    def at(self, **values: Fraction | float) -> float:
        """Give the bound at one point. A formula's exact value is rounded to its safe side."""
        given, own = self._given, {name: values[x] for name, x in self._sources.items()}
        try:
            if isinstance(given, Formula):
                exact = {name: arguments.exact(x) for name, x in own.items()}
                return ExactValue(given, exact | self._fixed, 17).to_float(self.side)
            own = {name: float(x) if isinstance(x, Fraction) else x for name, x in own.items()}
            by_position, by_name = ((), own) if self.by_name else (own.values(), {})
            result = float(given(*by_position, **by_name, **self._fixed))
            if math.isnan(result):
                raise ValueError("it is NaN")
        except (ValueError, ArithmeticError) as error:
            place = ", ".join(f"{name}={float(values[name]):.6g}" for name in self._order)
            raise ValueError(f"the bound has no value at {place}: {error}") from error
        return result

    @property
    def taken(self) -> Collection[str]:
        """The varied values that it depends on."""
        return self._sources.values()

    @property
    def is_ours(self) -> bool:
        """Whether it is a function of `bounds`, whose floats are on the safe side."""
        return isinstance(self._given, Formula) and self._given in BOUNDS.values()

    def on(self, **values: Any) -> Floats:
        """Give the bound on arrays that broadcast, in floating point."""
        columns = np.broadcast_arrays(*values.values())
        result = np.full(columns[0].shape, np.nan)
        formula: Any = self._given
        # Where floats fail, the exact value stands in, or says what is wrong.
        with np.errstate(all="ignore"), contextlib.suppress(ValueError, OverflowError):
            if self.is_ours:
                result[...] = getattr(bounds, formula.short_name)(**self._floats(values))
            elif isinstance(formula, Formula) and formula.tree:
                result[...] = _evaluate(formula.tree, self._floats(values))
        for index in zip(*np.nonzero(~np.isfinite(result)), strict=True):
            point = {name: x[index].item() for name, x in zip(values, columns, strict=True)}
            result[index] = self.at(**point)
        return result

    def _floats(self, values: Mapping[str, Any]) -> dict[str, Floats]:
        own = {name: values[source] for name, source in self._sources.items()} | self._fixed
        return {name: np.asarray(x, float) for name, x in own.items()}


def _sources(formula: Formula, varied: tuple[str, ...], fixed: Collection[str]) -> dict[str, str]:
    """Give, for each argument that the test varies, the name that the test knows it by."""
    if formula.result != "real" or any(a.axes for a in formula.arguments):
        raise ValueError(f"{formula.short_name} is not a bound on numbers alone")
    known = {name: name for name in varied}
    if formula.name.startswith("papers.icl.") and "k" not in fixed:
        known["k"] = "n"  # That paper's name for the number of examples.
    sources = {name: known[name] for name in formula.names if name in known}
    arguments.check_names(formula, [*formula.names, *fixed])
    for name, argument in formula.names.items():
        if argument.required and name not in sources and name not in fixed:
            raise ValueError(
                f"{formula.short_name} needs {name!r}: give it a value, or write it in terms of "
                f"{', '.join(varied)}, which this test varies"
            )
    return sources


def _parameters(
    function: Callable[..., Any],
    varied: tuple[str, ...],
    order: tuple[str, ...],
    fixed: Collection[str],
) -> tuple[tuple[str, ...], bool]:
    """Give the values to pass to a function, and whether they go by name."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return order, False
    free = [p for p in listed if p.name not in fixed]
    names = tuple(p.name for p in free if p.name in varied)
    unknown = [p for p in free[: len(order)] if p.name not in varied]
    if not unknown and all(p.kind != p.POSITIONAL_ONLY for p in free):
        return names, True
    if any(p.name in varied and p.name != due for p, due in zip(free, order, strict=False)):
        raise ValueError(
            f"the function takes ({', '.join(p.name for p in free)}), but would be passed "
            f"({', '.join(order)}): name each parameter as one of {', '.join(varied)}"
        )
    return order, False


def _evaluate(node: Node, values: Mapping[str, Floats]) -> Any:
    if node.operation == "number":
        return np.float64(node.number)
    if node.operation == "name":
        return values[node.name]
    if node.operation == "least":
        return _least(node, values)
    operands = [_evaluate(operand, values) for operand in node.operands]
    if node.operation not in BOUNDS:
        return _OPERATIONS[node.operation](*operands)
    named = dict(zip(BOUNDS[node.operation].names, operands, strict=True))
    return getattr(bounds, node.operation)(**named)


def _least(node: Node, values: Mapping[str, Floats]) -> Any:
    """Search a grid that is densest near the ends of the range, and then finer ones."""
    body, *ends = node.operands
    low, high = (_evaluate(end, values) for end in ends)
    shape = np.broadcast_shapes(*(values[name].shape for name in node.names))
    centre, least = np.zeros(shape), np.full(shape, np.inf)
    for reach, count in ((30, 61), (1, 9), (1 / 4, 9), (1 / 16, 9), (1 / 64, 9), (1 / 256, 9)):
        s = centre + np.linspace(-reach, reach, count).reshape(-1, *[1] * len(shape))
        one_sided = np.where(np.isinf(low), high - np.exp(s), low + np.exp(s))
        place = np.where(np.isinf(high - low), one_sided, low + (high - low) / (1 + np.exp(-s)))
        place = np.where(np.isinf(low) & np.isinf(high), np.sinh(s), place)
        found = np.nan_to_num(_evaluate(body, {**values, node.name: place}), nan=np.inf)
        centre = np.take_along_axis(s, found.argmin(axis=0)[None], axis=0)[0]
        least = np.minimum(least, found.min(axis=0))
    return np.where(least < 1e300, least, np.nan)
