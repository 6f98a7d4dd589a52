"""The bounds for JAX, under `jit`, `grad`, `vmap` and `scan`.

Each function is that of `iclbound.bounds`, on arrays or numbers, and returns their common floating
dtype. One narrower than float64 is rounded to the safe side. So is a NumPy argument that JAX
would narrow, and Python numbers keep their full precision. Bad input gives NaN. Derivatives of any
order flow to the risk and the KL.

>>> import jax
>>> from iclbound.jax import maurer
>>> bound, slope = jax.value_and_grad(maurer)(0.1, kl=5.0, n=1000)
>>> round(float(bound), 4), round(float(slope), 4)
(0.1531, 1.1885)
"""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from iclbound import bounds, formulas
from iclbound._core import bounds as core
from iclbound._support import derivatives
from iclbound._support.adapters import ARRAY_FORMULAS, SIGNS, SUMMED, adapted, or_nan
from iclbound._support.extras import require
from iclbound._support.subnormals import keeps_subnormals

require("jax", "jax")

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
from jax.custom_derivatives import SymbolicZero  # noqa: E402

__all__ = list(ARRAY_FORMULAS)

_FLOATS = "float64", "float32", "float16", "bfloat16"
_COUNTS = "int64", "int32", "uint64", "uint32"


@dataclass(frozen=True)
class _Call:
    """What is known of a call when it is traced."""

    name: str
    constants: tuple[float | None, ...]
    """Each argument that is a Python number, and None for each array."""
    dtype: Any

    @property
    def sign(self) -> int:
        return SIGNS[formulas.get(self.name).side]

    def arguments(self, arrays: Iterable[Any]) -> list[Any]:
        remaining = iter(arrays)
        return [next(remaining) if value is None else value for value in self.constants]

    def result(self, arrays: tuple[jax.Array, ...]) -> jax.ShapeDtypeStruct:
        shape = arrays[0].shape if arrays else ()
        return jax.ShapeDtypeStruct(shape[:-1] if self.name == SUMMED else shape, self.dtype)

    def on_cpu(self, *arrays: jax.Array) -> Any:
        """Call the core's handler, whose attribute rust/bindings/src/compiled/xla.rs describes."""
        target = f"iclbound_{self.name}"
        handler = jax.ffi.ffi_call(target, self.result(arrays), vmap_method="broadcast_all")
        return handler(*arrays, constants=np.array([self.sign, *self.constants], np.float64))

    def on_accelerator(self, *arrays: jax.Array) -> Any:
        result = self.result(arrays)
        return jax.pure_callback(self._in_numpy, result, *arrays, vmap_method="broadcast_all")

    @keeps_subnormals
    def _in_numpy(self, *arrays: Any) -> Any:
        function = bounds.gaussian_kl if self.name == SUMMED else getattr(core, self.name)
        arguments = self.arguments(np.asarray(array).astype(np.float64) for array in arrays)
        return _rounded(np.asarray(or_nan(self.name, function, *arguments)), self.dtype, self.sign)


@keeps_subnormals
def _rounded(exact: Any, dtype: Any, sign: int) -> Any:
    """Return an array in `dtype`, rounded towards `sign`, or to nearest for 0."""
    with np.errstate(all="ignore"):
        nearest = exact.astype(dtype)
        beyond = np.nextafter(nearest, np.asarray(sign * math.inf, dtype))
        return np.where((exact - nearest.astype(np.float64)) * sign > 0, beyond, nearest)


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _value(call: _Call, *arrays: jax.Array) -> Any:
    """The arrays have one shape."""
    return jax.lax.platform_dependent(*arrays, cpu=call.on_cpu, default=call.on_accelerator)


def _value_and_tangent(call: _Call, arrays: tuple[jax.Array, ...], tangents: Any) -> Any:
    moving = {
        place: tangent
        for place, tangent in enumerate(call.arguments(tangents))
        if not isinstance(tangent, float | SymbolicZero)
    }
    wanted = [place in moving for place in range(len(call.constants))]
    derivatives.check_wanted(call.name, wanted, "use jax.lax.stop_gradient on it")
    # Slopes come from the bound before it is rounded to a narrow type.
    widest = jnp.result_type(float)
    wide = _value(replace(call, dtype=widest), *arrays)
    value = wide if call.dtype == widest else _value(call, *arrays)
    operations = derivatives.Operations(
        jnp.where,
        jnp.maximum,
        jnp.log,
        jnp.log1p,
        jnp.expm1,
        partial(_evaluate, "kl_inv_upper"),
        float(np.finfo(widest).tiny),
    )
    arguments = [jnp.asarray(argument, widest) for argument in call.arguments(arrays)]
    is_sum = call.name == SUMMED
    slopes = derivatives.slopes(
        call.name, operations, wide[..., None] if is_sum else wide, *arguments
    )
    change = sum(slopes[place]() * tangent.astype(widest) for place, tangent in moving.items())
    return value, jnp.sum(change, axis=-1 if is_sum else ()).astype(call.dtype)


_value.defjvp(_value_and_tangent, symbolic_zeros=True)


def _constant(value: Any) -> float | None:
    if not isinstance(value, numbers.Real):
        return None
    # To the handler NaN stands for an array. Every formula refuses this in its place.
    return -math.inf if math.isnan(value) else float(value)


def _widening(formula: formulas.Formula, argument: formulas.Argument) -> int:
    """Return the direction in which `argument` makes the bound safer, or 0 if there is none."""
    if argument.trend == "monotone":
        # What people choose is a failure probability. The other is a lower inverse's c.
        return -1 if argument.chosen else 1
    return SIGNS[formula.side] if argument.trend == "rises" else 0


def _array(formula: formulas.Formula, argument: formulas.Argument, value: Any) -> jax.Array:
    """Return `value` in a dtype that the handler reads."""
    array = jnp.asarray(value)
    if jnp.issubdtype(array.dtype, jnp.complexfloating):
        raise TypeError(f"the bounds take real numbers, not {array.dtype.name}")
    # Without x64, JAX silently wraps or rounds what comes from outside it.
    if not any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(value)):
        given = np.asarray(value)
        if not argument.domain.whole and array.dtype == np.float32:
            return jnp.asarray(_rounded(given, np.float32, _widening(formula, argument)))
        if not np.array_equal(given.astype(array.dtype), given, equal_nan=True):
            raise ValueError(f"{argument.name} does not fit {array.dtype.name}: set jax_enable_x64")
    if array.dtype.name in _FLOATS:
        return array
    if jnp.issubdtype(array.dtype, jnp.floating):
        return array.astype(jnp.float32)
    return array if array.dtype.name in _COUNTS else array.astype(jnp.int32)


def _evaluate(name: str, *arguments: Any) -> Any:
    formula, constants = formulas.get(name), tuple(map(_constant, arguments))
    described = zip(formula.arguments, arguments, constants, strict=True)
    arrays = [_array(formula, each, x) for each, x, constant in described if constant is None]
    floats = [array for array in arrays if array.dtype.name in _FLOATS]
    if name == SUMMED:
        arrays = [jnp.atleast_1d(array) for array in arrays]
    return _compiled(_Call(name, constants, jnp.result_type(float, *floats)), *arrays)


@partial(jax.jit, static_argnums=0, inline=True)
def _compiled(call: _Call, *arrays: jax.Array) -> Any:
    """Outside `jit`, this keeps a call from being compiled afresh each time."""
    shape = jnp.broadcast_shapes(*(array.shape for array in arrays))
    return _value(call, *(jnp.broadcast_to(array, shape) for array in arrays))


for _name, _handler in core.xla_handlers.items():
    jax.ffi.register_ffi_target(f"iclbound_{_name}", _handler, platform="cpu")
    globals()[_name] = adapted(getattr(bounds, _name), _evaluate, __name__)

if TYPE_CHECKING:
    from iclbound._support.jax_signatures import *  # noqa: F403
