"""The derivatives of the bounds, for JAX and torch alike.

Most come from the equation that the bound p solves, and are written in terms of p. Since p is
itself differentiable, so are they, to any order. They serve optimisers: they are not rounded to a
side, are finite, and are zero where a bound is cut off at 0 or 1. They are NaN where p is.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from iclbound._core import bounds as core
from iclbound._core import kernels

_INSIDE = 1e-12
"""A slope that is infinite, at a risk of 0 or 1 or at c = 0, is taken this share inside."""

_STEEPEST = 1e20
"""Leaves room in single precision for the sums and products of a backward pass."""


@dataclass(frozen=True)
class Operations:
    """What the rules need from an array library, beside arithmetic."""

    where: Callable[..., Any]
    maximum: Callable[..., Any]
    log: Callable[..., Any]
    log1p: Callable[..., Any]
    expm1: Callable[..., Any]
    kl_inv_upper: Callable[..., Any]
    tiny: float


ON_FLOATS = Operations(
    lambda test, yes, no: yes if test else no,
    max,
    math.log,
    math.log1p,
    math.expm1,
    core.kl_inv_upper,
    2.0**-1022,
)

# NumPy's own log1p would take longer than all the rest of a rule.
ON_ARRAYS = Operations(
    np.where, np.maximum, np.log, kernels.ln_1p, np.expm1, core.kl_inv_upper, 2.0**-1022
)

Slopes: TypeAlias = tuple[Callable[[], Any], ...]
"""The derivatives in the leading arguments. Each is computed only if it is called."""


def _inverse(do: Operations, p: Any, q: Any, n: Any, *, is_upper: bool = True) -> Slopes:
    """From kl(q, p) = c: dp/dc = p (1 - p) / (p - q); dp/dq is that times a log odds ratio."""
    rest = 1 - p
    spread = p * rest
    # Where p is cut off, a floor of 1 makes the slopes zero without a division by zero.
    floor = do.where(spread == 0, 1.0, _INSIDE * spread + do.tiny)
    gap = do.maximum(p - q if is_upper else q - p, floor)
    steepness = spread / gap

    def by_q() -> Any:
        return steepness * do.log1p(gap / do.maximum(q * rest if is_upper else p * (1 - q), floor))

    return by_q, lambda: steepness / n


def _maurer(do: Operations, p: Any, risk: Any, _kl: Any, n: Any, _delta: Any) -> Slopes:
    return _inverse(do, p, risk, n)


def _sampled_maurer(do: Operations, p: Any, *arguments: Any) -> Slopes:
    risk, _kl, n, _delta, draws, mc_delta = arguments
    inner = do.kl_inv_upper(risk, -do.log(mc_delta) / draws)
    by_inner, by_kl = _inverse(do, p, inner, n)
    return lambda: by_inner() * _inverse(do, inner, risk, 1)[0](), by_kl


def _unless_cut_off(do: Operations, p: Any, slope: Any) -> Any:
    return do.where(p == 1, 0.0, slope)


def _margin(do: Operations, p: Any, risk: Any) -> Any:
    return do.maximum(p - risk, _INSIDE * p)


def _risk_plus_margin(do: Operations, p: Any, *_: Any) -> Slopes:
    """A budget and a variance are fixed before the data, so nothing may be trained on them."""
    return (lambda: _unless_cut_off(do, p, 1 + 0 * p),)


def _mcallester(do: Operations, p: Any, risk: Any, _kl: Any, n: Any, _delta: Any) -> Slopes:
    """From (p - risk)^2 = (kl + a constant) / 2n."""
    [by_risk] = _risk_plus_margin(do, p)
    return by_risk, lambda: _unless_cut_off(do, p, 0.25 / n / _margin(do, p, risk))


def _lambda(do: Operations, p: Any, risk: Any, _kl: Any, n: Any, _delta: Any) -> Slopes:
    """From (p - risk)^2 = 2 p (kl + a constant) / n."""
    by_risk = _unless_cut_off(do, p, 2 * p / (p + risk))
    return lambda: by_risk, lambda: by_risk * p / _margin(do, p, risk) / n


def _catoni(do: Operations, p: Any, _risk: Any, _kl: Any, n: Any, _delta: Any, t: Any) -> Slopes:
    """From 1 - p (1 - exp(-t)) = exp(-t risk - (kl + a constant) / n)."""
    by_c = _unless_cut_off(do, p, -1 / do.expm1(-t) - p)
    return lambda: by_c * do.where(t < _STEEPEST, t, _STEEPEST), lambda: by_c / n


def _gaussian_kl(do: Operations, total: Any, *arguments: Any) -> Slopes:
    """These are the slopes of each coordinate's term. `total` has a last axis of length 1."""
    mean, var, prior_mean, prior_var = arguments
    precision = do.where(total >= 0, 1 / prior_var, math.nan)
    pull = (mean - prior_mean) * precision
    return (
        lambda: pull,
        lambda: 0.5 * precision - 0.5 / var,
        lambda: -pull,
        lambda: 0.5 * ((1 - var * precision) * precision - pull * pull),
    )


_RULES: dict[str, tuple[int, Callable[..., Slopes]]] = {
    "kl_inv_upper": (2, lambda do, p, q, _c: _inverse(do, p, q, 1)),
    "kl_inv_lower": (2, lambda do, p, q, _c: _inverse(do, p, q, -1, is_upper=False)),
    "hoeffding": (1, _risk_plus_margin),
    "kl_budget": (1, _risk_plus_margin),
    "bernstein": (1, _risk_plus_margin),
    "mcallester": (2, _mcallester),
    "maurer": (2, _maurer),
    "maurer_sharp": (2, _maurer),
    "pac_bayes_lambda": (2, _lambda),
    "catoni": (2, _catoni),
    "sampled_maurer": (2, _sampled_maurer),
    "gaussian_kl": (4, _gaussian_kl),
}


DIFFERENTIABLE = dict.fromkeys(core.arguments, 0) | {name: rule[0] for name, rule in _RULES.items()}
"""How many of each formula's leading arguments it has a derivative in."""


def check_wanted(name: str, wanted: Sequence[bool], remedy: str) -> None:
    """Raise `ValueError` if a derivative is `wanted` in an argument that has none."""
    count = DIFFERENTIABLE[name]
    if True in wanted[count:]:
        argument = core.arguments[name][wanted.index(True, count)]
        raise ValueError(f"{name} has no derivative in {argument}: {remedy}")


def slopes(name: str, operations: Operations, value: Any, *arguments: Any) -> Slopes:
    """Return the derivatives of the formula, which has this `value` at these `arguments`."""
    return _RULES[name][1](operations, value, *arguments)
