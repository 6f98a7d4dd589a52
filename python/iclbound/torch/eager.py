"""The way into the bounds from torch, and a short cut for a call that nothing traces or transforms.

The short cut takes its slopes in NumPy during the forward pass. Every other call, and every second
derivative, goes to `iclbound.torch.autograd`.
"""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from iclbound import formulas
from iclbound._core import with_subnormals
from iclbound._support import derivatives
from iclbound._support.adapters import SUMMED
from iclbound._support.arrays import as_floats
from iclbound.torch.autograd import (
    FUNCTIONS,
    NUMBER_TYPES,
    PLAIN_TYPES,
    SAFE_SIGNS,
    Transformable,
    chain_rule,
    is_untraced,
    output_kinds,
    recall,
    remember,
    result_kind,
)
from iclbound.torch.tensors import CPU, Value, from_core, to_core

_DTYPE = operator.attrgetter("dtype")


class _Eager(Function):
    """torch calls a `Function` whose `forward` takes `ctx` quickly, but cannot transform it."""

    @staticmethod
    def forward(ctx: Any, name: str, is_recorded: bool, *arguments: Any) -> Tensor:
        values = list(map(to_core, arguments))
        exact = FUNCTIONS[name](*values)
        dtype, device = result_kind(name, arguments)
        # This is filled in even under `no_grad`.
        needed = ctx.needs_input_grad[2:]
        if is_recorded and True in needed:
            derivatives.check_wanted(name, needed, "detach it")
            tensors = remember(ctx, name, arguments)
            # The sum's slopes are as large as its input, and float16's need clipping.
            if name == SUMMED or device is not CPU or torch.float16 in map(_DTYPE, tensors):
                ctx.slopes, ctx.exact = None, np.array(exact)
            else:
                ctx.slopes = _slopes_in_numpy(name, exact, values, needed)
        return from_core(exact, dtype, device, SAFE_SIGNS[name])

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        if ctx.slopes and not torch.is_grad_enabled():
            return None, None, *[None if each is None else outer * each for each in ctx.slopes]
        name, arguments = ctx.formula, recall(ctx, ctx.saved_tensors)
        if torch.is_grad_enabled():
            wide = Transformable.apply(name, *arguments)[1]
        else:
            wide = from_core(ctx.exact, *output_kinds(name, arguments)[1:], SAFE_SIGNS[name])
        return None, None, *chain_rule(name, arguments, ctx.needs_input_grad[2:], outer, wide)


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
    if isinstance(value, Tensor) or type(value) in NUMBER_TYPES:
        return value
    floats = as_floats(argument.name, value)
    return torch.tensor(floats) if floats.ndim else float(floats)


# The compiler refuses to look inside a Function that has a `jvp`, but can trace through one.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def evaluate(name: str, *arguments: Any) -> Any:
    """Return the formula of this name at tensors or numbers."""
    if not PLAIN_TYPES.issuperset(map(type, arguments)):
        arguments = tuple(map(_tensor_or_number, formulas.get(name).arguments, arguments))
    is_recorded = torch.is_grad_enabled()
    # There is no public way to ask whether `torch.func` is at work.
    if is_untraced(arguments) and not torch._C._are_functorch_transforms_active():
        try:
            return with_subnormals(functools.partial(_Eager.apply, name, is_recorded, *arguments))
        except NotImplementedError:
            pass  # An argument carries a forward derivative, and `_Eager` has no `jvp`.
    needed = [is_recorded and isinstance(x, Tensor) and x.requires_grad for x in arguments]
    derivatives.check_wanted(name, needed, "detach it")
    if name == SUMMED:
        arguments = tuple(x[None] if isinstance(x, Tensor) and not x.ndim else x for x in arguments)
    return Transformable.apply(name, *arguments)[0]
