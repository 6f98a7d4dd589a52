"""The bounds as an autograd `Function` that `torch.func` can transform and a compiler can trace.

It returns the result, and the same value in a wide dtype, from which the derivatives come. Tracers
record an operator in its place.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function, forward_ad
from torch.fx.experimental.proxy_tensor import get_proxy_mode

from iclbound import bounds, formulas
from iclbound._core import bounds as core
from iclbound._support import derivatives
from iclbound._support.adapters import ARRAY_FORMULAS, SIGNS, SUMMED, or_nan
from iclbound._support.subnormals import keeps_subnormals
from iclbound.torch.exporting import guarded
from iclbound.torch.tensors import Value, common_kind, from_core, to_core, widest, without_tangent

FUNCTIONS: dict[str, Any] = {name: getattr(core, name, None) for name in ARRAY_FORMULAS} | {
    SUMMED: bounds.gaussian_kl
}
SAFE_SIGNS = {name: SIGNS[formulas.get(name).side] for name in ARRAY_FORMULAS}
NUMBER_TYPES = {float, int, torch.SymFloat, torch.SymInt}
PLAIN_TYPES = {Tensor, torch.nn.Parameter, float, int}


def is_untraced(arguments: Sequence[Value]) -> bool:
    """Return whether the core may be called directly, and not through the operator.

    `make_fx` traces with real tensors, and would keep the core's result as a constant.
    """
    return PLAIN_TYPES.issuperset(map(type, arguments)) and get_proxy_mode() is None


def result_kind(name: str, arguments: Sequence[Value]) -> tuple[torch.dtype, torch.device]:
    """Return the dtype and device of the risk and the KL or, if they are numbers, of the rest."""
    leading = arguments[: derivatives.DIFFERENTIABLE[name]]
    return common_kind(*arguments if NUMBER_TYPES.issuperset(map(type, leading)) else leading)


def output_kinds(
    name: str, arguments: Sequence[Value]
) -> tuple[torch.dtype, torch.dtype, torch.device]:
    """Return the dtypes of the result and of its derivatives, and their device."""
    dtype, device = result_kind(name, arguments)
    # The slopes of the sum do not cancel, and there may be millions of them.
    wide = torch.float32 if name == SUMMED and dtype is not torch.float64 else widest(device)
    return dtype, wide, device


def _outputs(
    name: str, exact: Any, dtype: torch.dtype, wide_dtype: torch.dtype, device: torch.device
) -> tuple[Tensor, Tensor]:
    # The result has its own memory, so that callers may change it in place.
    result = from_core(np.array(exact), dtype, device, SAFE_SIGNS[name])
    return result, from_core(exact, wide_dtype, device, SAFE_SIGNS[name])


@keeps_subnormals
def _compute(name: str, arguments: Sequence[Value]) -> tuple[Tensor, Tensor]:
    return _outputs(name, FUNCTIONS[name](*map(to_core, arguments)), *output_kinds(name, arguments))


def _slopes(name: str, wide: Tensor, arguments: Sequence[Value]) -> derivatives.Slopes:
    operations = _operations(wide.dtype)
    tensors = [_as_tensor(value).to(wide.device, wide.dtype) for value in arguments]
    return derivatives.slopes(
        name, operations, wide[..., None] if name == SUMMED else wide, *tensors
    )


@functools.cache
def _operations(dtype: torch.dtype) -> derivatives.Operations:
    def inverse(q: Tensor, c: Tensor) -> Any:
        return Transformable.apply("kl_inv_upper", q, c)[0]

    functions = torch.where, torch.maximum, torch.log, torch.log1p, torch.expm1
    return derivatives.Operations(*functions, inverse, torch.finfo(dtype).tiny)


def _as_tensor(value: Value) -> Tensor:
    return value if isinstance(value, Tensor) else torch.scalar_tensor(value, dtype=torch.float64)


def _for_each_term(values: Tensor, arguments: Sequence[Value]) -> Tensor:
    """Broadcast `values` against the arguments of the sum, since a slope may not involve all."""
    shaped = (value for value in arguments if isinstance(value, Tensor))
    return values.expand(
        torch.broadcast_tensors(values, *(x.to(values.device) for x in shaped))[0].shape
    )


def remember(ctx: Any, name: str, arguments: Sequence[Value], *wide: Tensor) -> list[Tensor]:
    """Keep a call for its backward pass, and return the tensors that were saved."""
    ctx.formula = name
    ctx.numbers = [None if isinstance(value, Tensor) else value for value in arguments]
    tensors = [value for value in arguments if isinstance(value, Tensor)] + list(wide)
    ctx.save_for_backward(*tensors)
    return tensors


def recall(ctx: Any, saved: Sequence[Tensor]) -> list[Any]:
    """Return the arguments that `remember` kept."""
    tensors = iter(saved)
    return [next(tensors) if value is None else value for value in ctx.numbers]


def chain_rule(
    name: str, arguments: Sequence[Any], needed: Sequence[bool], outer: Tensor, wide: Tensor
) -> list[Tensor | None]:
    """Return each argument's gradient, from that of the result, whose value is `wide`."""
    gradients: list[Tensor | None] = [None] * len(arguments)
    derivatives.check_wanted(name, needed, "detach it")
    slopes = _slopes(name, wide, arguments)
    for place in itertools.compress(range(len(slopes)), needed):
        if name == SUMMED:
            gradient = _for_each_term(outer[..., None] * slopes[place](), arguments)
        else:
            gradient = outer * slopes[place]()
        # Autograd itself sums a gradient to its argument's shape, and casts it.
        argument = arguments[place]
        if argument.dtype is torch.float16:
            gradient = _finite_in_half(gradient.sum_to_size(argument.shape), outer)
        gradients[place] = gradient if gradient.is_cpu else gradient.to(argument.device)
    return gradients


def _finite_in_half(gradient: Tensor, outer: Tensor) -> Tensor:
    """Clip to float16's range, unless the loss was scaled up: `GradScaler` must see an overflow."""
    largest = torch.finfo(torch.float16).max
    return gradient.where((outer.abs() > 1).any(), gradient.clamp(-largest, largest))


def _gradients(ctx: Any, needed: Sequence[bool], *outers: Tensor | None) -> list[Tensor | None]:
    """Return each argument's gradient, from those of the result and of its wide form."""
    saved, given = ctx.saved_tensors, [outer for outer in outers if outer is not None]
    if not given:
        return [None] * len(needed)
    name, arguments, wide = ctx.formula, recall(ctx, saved), saved[-1]
    outer = functools.reduce(torch.add, given).to(wide.dtype)
    return chain_rule(name, arguments, needed, outer, wide)


@keeps_subnormals
def _compute_or_nan(name: str, arguments: list[Tensor], *kinds: Any) -> tuple[Tensor, Tensor]:
    return _outputs(name, or_nan(name, FUNCTIONS[name], *map(to_core, arguments)), *kinds)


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
    remember(ctx, name, arguments, output[1])


def _operator_gradients(ctx: Any, *outers: Tensor | None) -> Any:
    """An exported program calls the operator itself, and not the `Function`."""
    return None, _gradients(ctx, ctx.needed, *outers), None, None, None


torch.library.register_fake(_OPERATOR, _empty_outputs)
torch.library.register_autograd(_OPERATOR, _operator_gradients, setup_context=_remember_operator)


class Transformable(Function):
    """Wraps the operator, whose own autograd would silently give a forward derivative of zero."""

    @staticmethod
    def forward(name: str, *arguments: Any) -> Any:
        if is_untraced(arguments):
            return _compute(name, arguments)
        tensors = [guarded(x) if isinstance(x, Tensor) else _as_tensor(x) for x in arguments]
        return torch.ops.iclbound.formula(name, tensors, *output_kinds(name, arguments))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
        ctx.dtype = output[0].dtype
        ctx.set_materialize_grads(False)
        ctx.save_for_forward(*remember(ctx, inputs[0], inputs[1:], output[1]))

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
            saved = [without_tangent(tensor) for tensor in ctx.saved_tensors]
            wide, arguments = saved[-1], recall(ctx, saved)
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
        return Transformable.apply(name, *batched), (0, 0)
