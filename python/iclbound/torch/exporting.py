"""Makes an exported program refuse forward-mode differentiation.

Such a program calls the core's operators without the `Function`s around them, and torch would
silently take their forward derivative to be zero.
"""

import torch
from torch import Tensor
from torch.autograd import forward_ad


def _refuse_tangent(tensor: Tensor) -> Tensor:
    if forward_ad.unpack_dual(tensor).tangent is not None:
        raise NotImplementedError(
            "an exported program has no forward derivative through iclbound: use backward()"
        )
    return tensor


# Export keeps a composite operator in its graph. The compiler expands it, to nothing.
_OPERATOR = "iclbound::refuse_tangent"
torch.library.define(_OPERATOR, "(Tensor(a) tensor) -> Tensor(a)")
torch.library.impl(_OPERATOR, "CompositeImplicitAutograd", _refuse_tangent)


def guarded(tensor: Tensor) -> Tensor:
    """Return an operator's argument, which under export first passes that check."""
    return torch.ops.iclbound.refuse_tangent(tensor) if torch.compiler.is_compiling() else tensor
