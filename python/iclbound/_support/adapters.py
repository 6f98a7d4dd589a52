"""What the adapters for numba, JAX and torch share.

Each makes its functions from the core's list of formulas and their signatures in `bounds`, so a
new formula needs no line in any of them.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from iclbound._core import bounds as core

SUMMED = "gaussian_kl"
"""The one formula that is a sum over the last axis."""

ARRAY_FORMULAS = sorted(core.xla_handlers)
"""What `iclbound.jax` and `iclbound.torch` offer."""

SIGNS = {"upper": 1, "lower": -1, None: 0}
"""The direction in which each side is rounded."""


def bare_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature of `function`, without annotations."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def framework_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return the parameters that JAX and torch offer of a bound: all but NumPy's own."""
    given = bare_signature(function).parameters.values()
    return inspect.Signature([each for each in given if each.name not in ("out", "where")])


def define(name: str, signature: inspect.Signature, body: str, **scope: object) -> Any:
    """Make a function from the text of its `body`, as `dataclasses` does.

    Compilers need its real parameters, and cannot see through ``*arguments, **options``.
    """
    exec(f"def {name}{signature}:\n" + "".join(f"    {x}\n" for x in body.splitlines()), scope)
    return scope[name]


def adapted(function: Callable[..., Any], evaluate: Callable[..., Any], module: str) -> Any:
    """Return a function of `module` like `function`, that calls ``evaluate(name, *arguments)``."""
    name, signature = function.__name__, framework_signature(function)
    body = f"return evaluate({name!r}, {', '.join(signature.parameters)})"
    made = define(name, signature, body, evaluate=evaluate)
    made.__module__, made.__doc__ = module, f"Return `iclbound.bounds.{name}`, as `{module}` says."
    return made


def or_nan(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Return ``function(*arguments)``, with NaN for each result that it refuses."""

    def attempt(*point: Any) -> Any:
        try:
            return function(*point)
        except ValueError:
            return np.nan

    results = attempt(*arguments)
    if results is not np.nan:
        return results
    axes = "(n),(n),(n),(n)->()" if name == SUMMED else None
    with np.errstate(all="ignore"):
        return np.vectorize(attempt, [float], signature=axes)(*np.broadcast_arrays(*arguments))
