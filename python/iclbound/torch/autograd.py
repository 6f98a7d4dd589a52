"""Joins the core's formulas to autograd, `torch.func` and the compiler.

`_Formula` serves every formula under every transform. It returns the result, and the same value in
a wide dtype, from which the derivatives come. Tracers record an operator in its place. `_Eager`
does the plain case, in a fraction of the time.
"""

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function, forward_ad
from torch.fx.experimental.proxy_tensor import get_proxy_mode

from iclbound import bounds, formulas
from iclbound._core import bounds as core
from iclbound._core import with_subnormals
from iclbound._support import derivatives
from iclbound._support.adapters import ARRAY_FORMULAS, SIGNS, SUMMED, or_nan
from iclbound._support.arrays import as_floats
from iclbound._support.subnormals import keeps_subnormals
from iclbound.torch.tensors import CPU, Value, from_core, result_kind, to_core, widest

_FORMULAS: dict[str, Any] = {name: getattr(core, name, None) for name in ARRAY_FORMULAS} | {
    SUMMED: bounds.gaussian_kl
}
_SIGNS = {name: SIGNS[formulas.get(name).side] for name in ARRAY_FORMULAS}
_NUMBERS = {float, int, torch.SymFloat, torch.SymInt}
_DTYPE = operator.attrgetter("dtype")
_UNTRACED = {Tensor, torch.nn.Parameter, float, int}


def _is_untraced(arguments: Sequence[Value]) -> bool:
    """`make_fx` traces with real tensors, and would keep the core's result as a constant."""
    return _UNTRACED.issuperset(map(type, arguments)) and get_proxy_mode() is None


def _result_kind(name: str, arguments: Sequence[Value]) -> tuple[torch.dtype, torch.device]:
    """Tensors for n or delta matter only beside a risk and a KL that are plain numbers."""
    leading = arguments[: derivatives.DIFFERENTIABLE[name]]
    return result_kind(*arguments if _NUMBERS.issuperset(map(type, leading)) else leading)


def _kinds(name: str, arguments: Sequence[Value]) -> tuple[torch.dtype, torch.dtype, torch.device]:
    """Return the dtypes of the result and of its derivatives, and their device."""
    dtype, device = _result_kind(name, arguments)
    # The slopes of the sum do not cancel, and there may be millions of them.
    wide = torch.promote_types(dtype, torch.float32) if name == SUMMED else widest(device)
    return dtype, wide, device


def _outputs(
    name: str, exact: Any, dtype: torch.dtype, wide_dtype: torch.dtype, device: torch.device
) -> tuple[Tensor, Tensor]:
    # The result has its own memory, so that callers may change it in place.
    result = from_core(np.array(exact), dtype, device, _SIGNS[name])
    return result, from_core(exact, wide_dtype, device, _SIGNS[name])


@keeps_subnormals
def _compute(name: str, arguments: Sequence[Value]) -> tuple[Tensor, Tensor]:
    return _outputs(name, _FORMULAS[name](*map(to_core, arguments)), *_kinds(name, arguments))


def _slopes(name: str, wide: Tensor, arguments: Sequence[Value]) -> Any:
    operations = _operations(wide.dtype)
    tensors = [_as_tensor(value).to(wide.device, wide.dtype) for value in arguments]
    return derivatives.slopes(
        name, operations, wide[..., None] if name == SUMMED else wide, *tensors
    )


@functools.cache
def _operations(dtype: torch.dtype) -> derivatives.Operations:
    inverse = functools.partial(evaluate, "kl_inv_upper")
    functions = torch.where, torch.maximum, torch.log, torch.log1p, torch.expm1
    return derivatives.Operations(*functions, inverse, torch.finfo(dtype).tiny)


def _as_tensor(value: Value) -> Tensor:
    return value if isinstance(value, Tensor) else torch.scalar_tensor(value, dtype=torch.float64)


def _for_each_term(values: Tensor, arguments: Sequence[Value]) -> Tensor:
    shaped = (value for value in arguments if isinstance(value, Tensor))
    return values.expand(
        torch.broadcast_tensors(values, *(x.to(values.device) for x in shaped))[0].shape
    )


def _remember(ctx: Any, name: str, arguments: Sequence[Value], *wide: Tensor) -> list[Tensor]:
    ctx.formula = name
    ctx.numbers = [None if isinstance(value, Tensor) else value for value in arguments]
    tensors = [value for value in arguments if isinstance(value, Tensor)] + list(wide)
    ctx.save_for_backward(*tensors)
    return tensors


def _recall(ctx: Any, saved: Sequence[Tensor]) -> list[Any]:
    tensors = iter(saved)
    return [next(tensors) if value is None else value for value in ctx.numbers]


def _chain(
    name: str, arguments: Sequence[Any], needed: Sequence[bool], outer: Tensor, slopes: Any
) -> list[Tensor | None]:
    """Return each argument's gradient, from that of the result."""
    gradients: list[Tensor | None] = [None] * len(arguments)
    derivatives.check_wanted(name, needed, "detach it")
    for place in itertools.compress(range(len(slopes)), needed):
        if name == SUMMED:
            gradient = _for_each_term(outer[..., None] * slopes[place](), arguments)
        else:
            gradient = outer * slopes[place]()
        # Autograd itself sums a gradient to its argument's shape, and casts it.
        argument = arguments[place]
        if argument.dtype is torch.float16:
            largest = torch.finfo(torch.float16).max
            gradient = gradient.sum_to_size(argument.shape).clamp(-largest, largest)
        gradients[place] = gradient if gradient.is_cpu else gradient.to(argument.device)
    return gradients


def _gradients(ctx: Any, needed: Sequence[bool], *outers: Tensor | None) -> list[Tensor | None]:
    """Return each argument's gradient, from those of the result and of its wide form."""
    saved, given = ctx.saved_tensors, [outer for outer in outers if outer is not None]
    if not given:
        return [None] * len(needed)
    name, arguments, wide = ctx.formula, _recall(ctx, saved), saved[-1]
    outer = functools.reduce(torch.add, given).to(wide.dtype)
    return _chain(name, arguments, needed, outer, _slopes(name, wide, arguments))


@keeps_subnormals
def _compute_or_nan(name: str, arguments: list[Tensor], *kinds: Any) -> tuple[Tensor, Tensor]:
    return _outputs(name, or_nan(name, _FORMULAS[name], *map(to_core, arguments)), *kinds)


# `torch.library.custom_op` would do this too, but adds much to the time of each call.
_OPERATOR = "iclbound::formula"
torch.library.define(
    _OPERATOR,
    "(str name, Tensor[] arguments, ScalarType dtype, ScalarType wide, Device device)"
    " -> (Tensor, Tensor)",
)
torch.library.impl(_OPERATOR, "default", _compute_or_nan)


def _empty_outputs(
    name: str, arguments: list[Tensor], dtype: torch.dtype, wide: torch.dtype, device: torch.device
) -> tuple[Tensor, ...]:
    shape = torch.broadcast_shapes(*(argument.shape for argument in arguments))
    shape = shape[:-1] if name == SUMMED else shape
    return tuple(torch.empty(shape, dtype=each, device=device) for each in (dtype, wide))


def _remember_operator(ctx: Any, inputs: Any, output: tuple[Tensor, Tensor]) -> None:
    name, arguments, *_ = inputs
    ctx.needed = [argument.requires_grad for argument in arguments]
    _remember(ctx, name, arguments, output[1])


def _operator_gradients(ctx: Any, *outers: Tensor | None) -> Any:
    """An exported program calls the operator itself, and not the `Function`."""
    return None, _gradients(ctx, ctx.needed, *outers), None, None, None


torch.library.register_fake(_OPERATOR, _empty_outputs)
torch.library.register_autograd(_OPERATOR, _operator_gradients, setup_context=_remember_operator)


class _Formula(Function):
    """The operator's own autograd would give a forward derivative of zero, in silence."""

    @staticmethod
    def forward(name: str, *arguments: Any) -> Any:
        if _is_untraced(arguments):
            return _compute(name, arguments)
        tensors = list(map(_as_tensor, arguments))
        return torch.ops.iclbound.formula(name, tensors, *_kinds(name, arguments))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
        ctx.dtype = output[0].dtype
        ctx.set_materialize_grads(False)
        ctx.save_for_forward(*_remember(ctx, inputs[0], inputs[1:], output[1]))

    @staticmethod
    def backward(ctx: Any, *outers: Tensor | None) -> tuple[Tensor | None, ...]:
        return None, *_gradients(ctx, ctx.needs_input_grad[1:], *outers)

    @staticmethod
    def jvp(ctx: Any, _name: None, *tangents: Tensor | None) -> tuple[Tensor, Tensor]:
        name = ctx.formula
        moving = {place: tangent for place, tangent in enumerate(tangents) if tangent is not None}
        derivatives.check_wanted(name, [each is not None for each in tangents], "detach it")
        # Without this switch, which has no public form, jacfwd(jacfwd(f)) is silently zero.
        with forward_ad._set_fwd_grad_enabled(True):
            saved = [forward_ad.unpack_dual(tensor).primal for tensor in ctx.saved_tensors]
            wide, arguments = saved[-1], _recall(ctx, saved)
            slopes = _slopes(name, wide, arguments)
            terms = (slopes[place]() * tangent.to(wide) for place, tangent in moving.items())
            change = functools.reduce(torch.add, terms)
            if name == SUMMED:
                change = _for_each_term(change, arguments).sum(-1)
            return change.to(ctx.dtype, copy=True), change

    @staticmethod
    def vmap(_info: Any, axes: tuple[int | None, ...], name: str, *arguments: Any) -> Any:
        pairs = list(zip(arguments, axes[1:], strict=True))
        rank = max(x.ndim - (axis is not None) for x, axis in pairs if isinstance(x, Tensor))
        batched = (
            x if axis is None else x.movedim(axis, 0)[:, *[None] * (rank + 1 - x.ndim)]
            for x, axis in pairs
        )
        return _Formula.apply(name, *batched), (0, 0)


class _Eager(Function):
    """torch calls a `Function` of this older form much more quickly, but cannot transform it."""

    @staticmethod
    def forward(ctx: Any, name: str, *arguments: Any) -> Tensor:
        values = list(map(to_core, arguments))
        exact = _FORMULAS[name](*values)
        dtype, device = _result_kind(name, arguments)
        needed = ctx.needs_input_grad[1:]
        if True in needed:
            derivatives.check_wanted(name, needed, "detach it")
            tensors = _remember(ctx, name, arguments)
            # `_chain` keeps a half-precision gradient finite.
            if name == SUMMED or device is not CPU or torch.float16 in map(_DTYPE, tensors):
                ctx.slopes, ctx.exact = None, np.array(exact)
            else:
                ctx.slopes = _slopes_in_numpy(name, exact, values, needed)
        return from_core(exact, dtype, device, _SIGNS[name])

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        if ctx.slopes and not torch.is_grad_enabled():
            return None, *[None if slope is None else outer * slope for slope in ctx.slopes]
        name, arguments = ctx.formula, _recall(ctx, ctx.saved_tensors)
        if torch.is_grad_enabled():
            wide = _Formula.apply(name, *arguments)[1]
        else:
            wide = from_core(ctx.exact, *_kinds(name, arguments)[1:], _SIGNS[name])
        slopes = _slopes(name, wide, arguments)
        return None, *_chain(name, arguments, ctx.needs_input_grad[1:], outer, slopes)


def _slopes_in_numpy(
    name: str, exact: Any, values: list[Any], needed: Sequence[bool]
) -> list[Value | None]:
    """Return the slope in each argument that needs one, in a fraction of torch's time."""
    if type(exact) is not float and exact.size == 1:
        exact, *values = [x.item() if type(x) is np.ndarray else x for x in (exact, *values)]
    if type(exact) is float:
        slopes = derivatives.slopes(name, derivatives.ON_FLOATS, exact, *values)
        return [slopes[place]() if each else None for place, each in enumerate(needed)]
    with np.errstate(all="ignore"):
        slopes = derivatives.slopes(name, derivatives.ON_ARRAYS, exact, *values)
        return [
            torch.from_numpy(slopes[place]()) if each else None for place, each in enumerate(needed)
        ]


def _tensor_or_number(argument: formulas.Argument, value: Any) -> Any:
    if isinstance(value, Tensor) or type(value) in _NUMBERS:
        return value
    floats = as_floats(argument.name, value)
    return torch.tensor(floats) if floats.ndim else float(floats)


# The compiler refuses to look inside a Function that has a `jvp`, but can trace through one.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def evaluate(name: str, *arguments: Any) -> Any:
    """Return the formula of this name at tensors or numbers."""
    if not _UNTRACED.issuperset(map(type, arguments)):
        arguments = tuple(map(_tensor_or_number, formulas.get(name).arguments, arguments))
    # There is no public way to ask whether `torch.func` is at work.
    if _is_untraced(arguments) and not torch._C._are_functorch_transforms_active():
        try:
            return with_subnormals(functools.partial(_Eager.apply, name, *arguments))
        except NotImplementedError:
            pass  # An argument carries a forward derivative, and `_Eager` has no `jvp`.
    needed = [isinstance(value, Tensor) and value.requires_grad for value in arguments]
    derivatives.check_wanted(name, needed, "detach it")
    if name == SUMMED:
        arguments = tuple(x[None] if isinstance(x, Tensor) and not x.ndim else x for x in arguments)
    return _Formula.apply(name, *arguments)[0]
