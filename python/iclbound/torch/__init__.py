"""The bounds for torch: under autograd, `torch.func`, `torch.compile` and `torch.export`.

Each function is that of `iclbound.bounds`, on tensors or numbers, and returns a tensor on their
device with their common dtype. One narrower than float64 is rounded to the safe side. Bad input
raises the same errors, or in compiled code gives NaN. Derivatives of any order flow to the risk
and the KL.

>>> import torch
>>> from iclbound.torch import maurer
>>> risk = torch.tensor(0.1, requires_grad=True)
>>> bound = maurer(risk, kl=5.0, n=1000)
>>> bound.backward()
>>> round(bound.item(), 4), round(risk.grad.item(), 4)
(0.1531, 1.1885)
"""

from typing import TYPE_CHECKING

import iclbound.bounds
from iclbound._support.adapters import ARRAY_FORMULAS, adapted
from iclbound._support.extras import require

require("torch", "torch")

from iclbound.torch.eager import evaluate  # noqa: E402
from iclbound.torch.logits import logit_kl  # noqa: E402

__all__ = ["logit_kl"]
__all__ += ARRAY_FORMULAS

for _name in ARRAY_FORMULAS:
    globals()[_name] = adapted(getattr(iclbound.bounds, _name), evaluate, __name__)

if TYPE_CHECKING:
    from iclbound._support.torch_signatures import *  # noqa: F403
