"""Moves values between tensors and the core."""

from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.autograd import forward_ad

Value: TypeAlias = Tensor | float

CPU = torch.device("cpu")


def to_core(value: Value) -> Any:
    """Return a number, or a float64 array, with the same values."""
    if not isinstance(value, Tensor):
        return value
    if not value.ndim:
        return value.item()
    if value.dtype == torch.bfloat16:
        value = value.float()
    array = value.numpy(force=True)
    # A complex array is left for the core to refuse.
    return array if array.dtype.kind == "c" else array.astype(np.float64, order="C", copy=False)


def common_kind(*values: Value) -> tuple[torch.dtype, torch.device]:
    """Return the common floating dtype of the tensors among `values`, and their device."""
    dtype, device = None, CPU
    for value in values:
        if isinstance(value, Tensor):
            if value.dtype is not dtype and value.is_floating_point():
                dtype = value.dtype if dtype is None else torch.promote_types(dtype, value.dtype)
            if device is CPU and not value.is_cpu:
                device = value.device
    return dtype or torch.get_default_dtype(), device


def widest(device: torch.device) -> torch.dtype:
    """Return the most precise dtype that `device` has."""
    return torch.float32 if device is not CPU and device.type == "mps" else torch.float64


def from_core(value: Any, dtype: torch.dtype, device: torch.device, sign: int) -> Tensor:
    """Return a non-negative `value` as a tensor, rounded towards `sign`, or to nearest for 0."""
    exact = np.asarray(value)
    if dtype is torch.float64:
        result = torch.from_numpy(exact)
    else:
        # NumPy's cast is the quicker, but warns if it overflows or underflows.
        if dtype is torch.float32:
            with np.errstate(all="ignore"):
                nearest = exact.astype(np.float32)
            result, bits = torch.from_numpy(nearest), nearest.view(np.int32)
        else:
            result = torch.from_numpy(exact).to(dtype)
            nearest, bits = result.float().numpy(), result.view(torch.int16).numpy()
        # The next float is the next bit pattern.
        if sign > 0:
            bits += nearest < exact
        elif sign < 0:
            bits -= nearest > exact
    return result if device is CPU else result.to(device)


def without_tangent(tensor: Tensor) -> Tensor:
    """Return `tensor` without its forward derivative, inside a `jvp`."""
    # torch has only this level, and loses track of it while compiling.
    primal: Tensor = forward_ad.unpack_dual(tensor, level=0).primal
    return primal
