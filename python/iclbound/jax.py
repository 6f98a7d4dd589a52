"""The bounds for JAX, under `jit`, `grad`, `vmap` and `scan`.

Each function is that of `iclbound.bounds`, on arrays or numbers, and returns their common floating
dtype. One narrower than float64 is rounded to the safe side. NumPy arrays and Python numbers keep
their full precision. A Python number is compiled into the call, so pass one that keeps changing as
an array. Bad input gives NaN. Derivatives of any order flow to the risk and the KL.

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
_INTEGERS = "int64", "int32", "uint64", "uint32"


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
        """Call the core's handler. rust/bindings/src/compiled/xla.rs describes `constants`."""
        target = f"iclbound_{self.name}"
        handler = jax.ffi.ffi_call(target, self.result(arrays), vmap_method="broadcast_all")
        return handler(*arrays, constants=np.array([self.sign, *self.constants], np.float64))

    def on_accelerator(self, *arrays: jax.Array) -> Any:
        """The arrays travel as bytes, since without x64 a callback narrows what has 64 bits."""
        compute = partial(self._in_numpy, [array.dtype for array in arrays])
        encoded = (jax.lax.bitcast_convert_type(array, jnp.uint8) for array in arrays)
        result = self.result(arrays)
        return jax.pure_callback(compute, result, *encoded, vmap_method="broadcast_all")

    @keeps_subnormals
    def _in_numpy(self, dtypes: list[Any], *encoded: Any) -> Any:
        function = bounds.gaussian_kl if self.name == SUMMED else getattr(core, self.name)
        arguments = self.arguments(
            np.ascontiguousarray(array).view(dtype)[..., 0].astype(np.float64)
            for array, dtype in zip(encoded, dtypes, strict=True)
        )
        return _rounded(np.asarray(or_nan(self.name, function, *arguments)), self.dtype, self.sign)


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
    # The handler takes NaN to mean an array, so send -inf, which every formula refuses too.
    return -math.inf if math.isnan(value) else float(value)


def _array(value: Any) -> jax.Array:
    """Return `value` in a dtype that the handler reads."""
    if any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(value)):
        array = jnp.asarray(value)
    else:
        # Otherwise JAX would silently round or wrap what comes from outside it.
        with jax.enable_x64():
            array = jnp.asarray(value)
    if jnp.issubdtype(array.dtype, jnp.complexfloating):
        raise TypeError(f"the bounds take real numbers, not {array.dtype.name}")
    if array.dtype.name in _FLOATS:
        return array
    if jnp.issubdtype(array.dtype, jnp.floating):
        return array.astype(jnp.float32)
    return array if array.dtype.name in _INTEGERS else array.astype(jnp.int32)


def _result_dtype(arrays: list[jax.Array]) -> Any:
    """Without x64 this is at most float32, whatever came from NumPy."""
    floats = (array for array in arrays if array.dtype.name in _FLOATS)
    kinds = (x if x.weak_type else jax.dtypes.canonicalize_dtype(x.dtype) for x in floats)
    return jnp.result_type(float, *kinds)


def _evaluate(name: str, *arguments: Any) -> Any:
    constants = tuple(map(_constant, arguments))
    arrays = [_array(x) for x, fixed in zip(arguments, constants, strict=True) if fixed is None]
    if name == SUMMED:
        arrays = [jnp.atleast_1d(array) for array in arrays]
    return _compiled(_Call(name, constants, _result_dtype(arrays)), *arrays)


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
