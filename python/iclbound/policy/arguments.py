"""Turn arrays, tensors and lists into what the core reads, without copying where that can be."""

from __future__ import annotations

import math
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from iclbound._support.arrays import Floats, as_floats, refuse
from iclbound._support.trials import require_memory

Logits: TypeAlias = Any
"""Anything that NumPy makes a real array of, or a CPU torch tensor."""

MAX_AXES = 32
# The core takes 16-bit integers to be the bits of bfloat16, which NumPy has no type for.
_BFLOAT16 = np.dtype(np.uint16)
_READ_IN_PLACE = (np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.float16))


def _array(name: str, values: Logits) -> NDArray[Any]:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(values, torch.Tensor):
        if values.device.type != "cpu":
            raise ValueError(f"{name} is on the device {values.device}: pass {name}.cpu()")
        if values.dtype == torch.bfloat16:
            bits: NDArray[Any] = values.detach().resolve_neg().view(torch.int16).numpy()
            return bits.view(_BFLOAT16)
        if values.is_floating_point() and values.element_size() == 1:
            values = values.float()
        values = values.numpy(force=True)
    if hasattr(values, "filled") and np.ma.is_masked(values):
        raise ValueError(f"{name} is a masked array: fill it, with -inf to mask an action")
    if hasattr(values, "dtype"):
        array = np.asarray(values)
        if array.dtype in _READ_IN_PLACE:
            return array
        if array.dtype.name == "bfloat16":
            return array.view(_BFLOAT16)
    return as_floats(name, values)


def doubles(name: str, values: Logits) -> Floats:
    """Give `values` as a contiguous float64 array."""
    array = _array(name, values)
    if array.dtype == _BFLOAT16:
        array = np.asarray(array.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return as_floats(name, array)


def within(name: str, values: Logits, low: float, high: float) -> Floats:
    """Give `values` as float64, or refuse the first one outside [low, high]."""
    array = doubles(name, values)
    if array.size and not low <= array.min() <= array.max() <= high:
        refuse(name, array, ~((array >= low) & (array <= high)), f"in [{low:g}, {high:g}]")
    return array


class Layout(NamedTuple):
    """What the core must know of arrays that were broadcast together."""

    axes: dict[str, int]
    """How many axes each had before its last, for messages."""
    counted: NDArray[np.bool_] | None
    """For each row in turn, whether it is not padding; None if there is no mask."""


def check_mask_shape(mask: tuple[int, ...], positions: tuple[int, ...]) -> None:
    """Refuse a mask that does not broadcast to the shape of the positions."""
    sizes = zip(mask[::-1], positions[::-1], strict=False)
    if len(mask) > len(positions) or any(size not in (1, wanted) for size, wanted in sizes):
        raise ValueError(
            f"mask has the shape {mask}, but needs one entry for each position, {positions}; "
            "to mask an action, set its logit to -inf"
        )


def _counted(mask: Logits, positions: tuple[int, ...]) -> NDArray[np.bool_] | None:
    if mask is None:
        return None
    values = doubles("mask", mask)
    check_mask_shape(values.shape, positions)
    refuse("mask", values, (values != 0) & (values != 1), "1 or True, or for padding 0 or False")
    require_memory(math.prod(positions), f"a mask of shape {positions}")
    return np.broadcast_to(values != 0, positions).ravel()


def rows(
    batch: tuple[int, ...] = (), /, *, mask: Logits = None, **arguments: Logits
) -> tuple[list[NDArray[Any]], Layout]:
    """Broadcast all but the last axis, also against `batch`."""
    arrays = {name: _array(name, values) for name, values in arguments.items()}
    for name, array in arrays.items():
        if array.ndim == 0 or array.shape[-1] == 0 or array.ndim > MAX_AXES:
            raise ValueError(
                f"{name} has the shape {array.shape}, but needs one or more actions along its last "
                f"axis, and at most {MAX_AXES} axes"
            )
        scattered = array.shape[-1] > 1 and array.strides[-1] != array.itemsize
        if scattered or not array.flags.aligned:
            require_memory(array.nbytes, f"a contiguous copy of {name}")
            arrays[name] = array.copy()
    axes = {name: array.ndim - 1 for name, array in arrays.items()}
    shapes = {array.shape for array in arrays.values()}
    if len(shapes) == 1 and not batch:
        return list(arrays.values()), Layout(axes, _counted(mask, shapes.pop()[:-1]))
    described = ", ".join(f"{name} is {array.shape}" for name, array in arrays.items())
    if len({shape[-1] for shape in shapes}) > 1:
        advice = "; for one reward per rollout use decompose_samples" if "reward" in arrays else ""
        raise ValueError(f"the last axes must list the same actions, but {described}{advice}")
    try:
        shape = np.broadcast_shapes((*batch, 1), *shapes)
    except ValueError:
        against = f" against {batch}" if batch else ""
        raise ValueError(f"the leading axes do not broadcast{against}: {described}") from None
    layout = Layout(axes, _counted(mask, shape[:-1]))
    return [np.broadcast_to(array, shape) for array in arrays.values()], layout


def unpack(results: Floats) -> list[Any]:
    """Split the last axis into arrays, or into floats if it is the only one."""
    if results.ndim == 1:
        return list(results.tolist())
    return [np.ascontiguousarray(results[..., field]) for field in range(results.shape[-1])]
