"""The KL between two softmaxes, as a training loss.

On the processor, the core computes the value and the gradient. Torch's own operations serve on an
accelerator, since copying a vocabulary's logits would cost far more than the sum, and wherever the
gradient is itself to be differentiated.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function, forward_ad

from iclbound._core import policy as core
from iclbound.policy.arguments import check_mask_shape, rows
from iclbound.torch.exporting import guarded
from iclbound.torch.tensors import without_tangent

_SAVED = 5
"""For each position the core keeps the KL, and two numbers that normalise each softmax."""

_BFLOAT16_BITS = np.uint16


def _core_forward(p_logits: Tensor, q_logits: Tensor, mask: Tensor | None) -> Tensor:
    (p, q), layout = rows(p_logits=p_logits, q_logits=q_logits, mask=mask)
    return torch.from_numpy(core.kl_forward(p, q, layout))


def _core_backward(
    p_logits: Tensor, q_logits: Tensor, saved: Tensor, outer: Tensor, in_p: bool
) -> Tensor:
    (p, q), layout = rows(p_logits=p_logits, q_logits=q_logits)
    dtype = (p_logits if in_p else q_logits).dtype
    if torch.float64 in (p_logits.dtype, q_logits.dtype):
        out = np.empty(p.shape, np.float64)
    else:
        out = np.empty(p.shape, _BFLOAT16_BITS if dtype is torch.bfloat16 else np.float32)
    forward, factors = (values.numpy(force=True).ravel() for values in (saved, outer.double()))
    core.kl_backward(p, q, layout, forward, factors, in_p, out.reshape(-1))
    gradient = torch.from_numpy(out)
    return gradient.view(dtype) if out.dtype == _BFLOAT16_BITS else gradient.to(dtype)


def _log_softmaxes(
    p_logits: Tensor, q_logits: Tensor, mask: Tensor | None, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    """At padding both are uniform, so the KL and its derivatives are 0 there."""
    if mask is not None:
        counted = mask.unsqueeze(-1) != 0
        p_logits, q_logits = p_logits.where(counted, 0), q_logits.where(counted, 0)
    return p_logits.log_softmax(-1, dtype=dtype), q_logits.log_softmax(-1, dtype=dtype)


def _plain_kl(p_logits: Tensor, q_logits: Tensor, mask: Tensor | None) -> Tensor:
    widest = torch.float32 if p_logits.device.type == "mps" else torch.float64
    log_p, log_q = _log_softmaxes(p_logits, q_logits, mask, widest)
    log_ratio = (log_p - log_q).masked_fill_(log_p.isneginf(), 0)
    # However small p is there, a token that only q masks makes the KL infinite.
    terms = log_ratio.where(log_ratio.isposinf(), log_p.exp_() * log_ratio)
    return terms.sum(-1).clamp(min=0)


def _plain_slope(p_logits: Tensor, q_logits: Tensor, mask: Tensor | None, in_p: bool) -> Tensor:
    dtype = torch.promote_types(torch.result_type(p_logits, q_logits), torch.float32)
    log_p, log_q = _log_softmaxes(p_logits, q_logits, mask, dtype)
    p = log_p.exp()
    if not in_p:
        return log_q.exp() - p
    log_ratio = (log_p - log_q).masked_fill(log_p.isneginf(), 0)
    # An infinite KL stays infinite under any small change of p.
    log_ratio = log_ratio.masked_fill(log_ratio.isposinf().any(-1, keepdim=True), 0)
    return p * (log_ratio - (p * log_ratio).sum(-1, keepdim=True))


class _LogitKl(Function):
    """The logits have one shape, and the mask that of their positions.

    The result is in the widest type. Along its last axis the KL comes first.
    """

    @staticmethod
    def forward(p_logits: Tensor, q_logits: Tensor, mask: Tensor | None) -> Tensor:
        if p_logits.is_cpu:
            saved: Tensor = torch.ops.iclbound.logit_kl(guarded(p_logits), guarded(q_logits), mask)
            return saved
        return _plain_kl(p_logits, q_logits, mask).unsqueeze(-1).clone()

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor | None, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs, output)
        ctx.save_for_forward(*inputs, output)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        p_logits, q_logits, mask, saved = ctx.saved_tensors
        outer = outer[..., 0] if mask is None else outer[..., 0].where(mask != 0, 0)

        def gradient(in_p: bool) -> Any:
            if p_logits.is_cpu and not torch.is_grad_enabled():
                return torch.ops.iclbound.logit_kl_backward(p_logits, q_logits, saved, outer, in_p)
            slope = _plain_slope(p_logits, q_logits, mask, in_p)
            return slope * outer.unsqueeze(-1).to(slope.dtype)

        in_p, in_q = ctx.needs_input_grad[:2]
        return gradient(True) if in_p else None, gradient(False) if in_q else None, None

    @staticmethod
    def jvp(ctx: Any, p_tangent: Tensor, q_tangent: Tensor, _mask: Tensor | None) -> Tensor:
        *inputs, saved = ctx.saved_tensors
        # Without this switch, which has no public form, jacfwd(jacfwd(f)) is silently zero.
        with forward_ad._set_fwd_grad_enabled(True):
            p_logits, q_logits = map(without_tangent, inputs[:2])
            mask = inputs[2]
            by_p, by_q = (_plain_slope(p_logits, q_logits, mask, in_p) for in_p in (True, False))
            change = (by_p * p_tangent + by_q * q_tangent).sum(-1)
            change = change if mask is None else change.where(mask != 0, 0)
            return torch.nn.functional.pad(change.unsqueeze(-1), (0, saved.shape[-1] - 1)).to(saved)

    @staticmethod
    def vmap(info: Any, axes: tuple[int | None, ...], *inputs: Tensor | None) -> tuple[Tensor, int]:
        def batch_first(tensor: Tensor | None, axis: int | None) -> Tensor | None:
            if tensor is None:
                return None
            if axis is None:
                return tensor.expand(info.batch_size, *tensor.shape)
            return tensor.movedim(axis, 0)

        return _apply(*map(batch_first, inputs, axes)), 0


_apply: Callable[..., Tensor] = _LogitKl.apply

# As operators, the core's passes can stand in a compiled or exported graph.
_FORWARD, _BACKWARD = "iclbound::logit_kl", "iclbound::logit_kl_backward"
torch.library.define(_FORWARD, "(Tensor p, Tensor q, Tensor? mask) -> Tensor")
torch.library.impl(_FORWARD, "cpu", _core_forward)
torch.library.register_fake(
    _FORWARD, lambda p, _q, _mask: p.new_empty((*p.shape[:-1], _SAVED), dtype=torch.float64)
)
torch.library.register_autograd(_FORWARD, _LogitKl.backward, setup_context=_LogitKl.setup_context)
torch.library.define(
    _BACKWARD, "(Tensor p, Tensor q, Tensor saved, Tensor outer, bool in_p) -> Tensor"
)
torch.library.impl(_BACKWARD, "cpu", _core_backward)
torch.library.register_fake(
    _BACKWARD, lambda p, q, _saved, _outer, in_p: (p if in_p else q).new_empty(p.shape)
)


# Dynamo refuses a Function that has a jvp, so it is told not to look inside.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _logit_kl(p_logits: Tensor, q_logits: Tensor, mask: Tensor | None) -> Tensor:
    shapes = f"p_logits is {tuple(p_logits.shape)}, q_logits is {tuple(q_logits.shape)}"
    if not p_logits.ndim or p_logits.shape[-1:] != q_logits.shape[-1:]:
        raise ValueError(f"the last axes must list the same actions, but {shapes}")
    try:
        p_logits, q_logits = torch.broadcast_tensors(p_logits, q_logits)
    except RuntimeError:
        raise ValueError(f"the leading axes do not broadcast: {shapes}") from None
    if mask is not None:
        check_mask_shape(tuple(mask.shape), tuple(p_logits.shape[:-1]))
        mask = mask.to(p_logits.device).expand(p_logits.shape[:-1])
    dtype = torch.result_type(p_logits, q_logits)
    divergence = _apply(p_logits, q_logits, mask)[..., 0]
    return divergence.to(dtype if dtype.is_floating_point else torch.get_default_dtype(), copy=True)


def logit_kl(p_logits: Tensor, q_logits: Tensor, *, mask: Tensor | None = None) -> Tensor:
    """Return KL(p || q) over the last axis, differentiable in both; ``-inf`` masks a token.

    It is never negative. It compares predictions, so it is not the `kl` of any bound.

    Parameters
    ----------
    mask
        An entry for each position, as in an attention mask. Where it is 0 or False the position is
        padding: its logits may be anything, and its KL and gradient are 0.

    Raises
    ------
    ValueError
        If the shapes do not fit; on the processor, also as `iclbound.policy.kl`.

    Examples
    --------
    >>> teacher = torch.tensor([[3.0, 1.0], [torch.nan, torch.nan]]).log()
    >>> logit_kl(teacher, torch.zeros(2, 2), mask=torch.tensor([True, False]))
    tensor([0.1308, 0.0000])
    """
    counted = None if mask is None else torch.as_tensor(mask)
    divergence: Tensor = _logit_kl(p_logits, q_logits, counted)
    return divergence
