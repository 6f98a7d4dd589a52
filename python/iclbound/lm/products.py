"""Faster and more accurate float32 matrix products on a CPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def suits_onednn(network: Any) -> bool:
    """Say whether `OneDnnProducts` can speed this network up."""
    return bool(
        network.device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    )


class OneDnnProducts(TorchFunctionMode):
    """Send float32 linear layers to oneDNN: torch's default BLAS skips AVX-512 on AMD."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self._head = getattr(network.get_output_embeddings(), "weight", None)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if not kwargs and len(args) == 3 and func in (torch.addmm, torch.nn.functional.linear):
            rows, weight, bias = (args[1], args[2].T, args[0]) if func is torch.addmm else args
            if weight.dtype == rows.dtype == torch.float32 and (bias is None or bias.ndim == 1):
                return self._linear(rows, weight, bias)
        return func(*args, **(kwargs or {}))

    def _linear(self, rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> Any:
        if weight is not self._head:
            return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
        # A few huge features put GPT-2's logits near -100. Adding them last keeps the long sum
        # small, and so its rounding error, which is otherwise most of a score's.
        huge = rows.abs().flatten(0, -2).amax(0).argsort()[-8:]
        rest = rows.index_fill(-1, huge, 0.0)
        product = torch.ops.mkldnn._linear_pointwise(rest, weight, bias, "none", [], "")
        return product + rows[..., huge] @ weight[:, huge].T
