"""A forward and backward pass through Maurer's bound, against bisection in torch."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import torch

import iclbound.torch
from harness import Row, race


def inverse_gradients(q, p, outer):
    by_c = outer * p * (1 - p) / (p - q)
    return by_c * (torch.logit(p) - torch.logit(q)), by_c


class _BisectedInverse(torch.autograd.Function):
    """Bisection to the dtype's precision without a graph, then implicit gradients."""

    @staticmethod
    def forward(ctx, q, c):
        low, high, r = q.clone(), torch.ones_like(q), 1 - q
        for _ in range(round(1 - math.log2(torch.finfo(q.dtype).eps))):
            p = (low + high) / 2
            outside = q * torch.log(q / p) + r * torch.log(r / (1 - p)) > c
            low, high = torch.where(outside, low, p), torch.where(outside, p, high)
        ctx.save_for_backward(q, high)
        return high

    @staticmethod
    def backward(ctx, outer):
        return inverse_gradients(*ctx.saved_tensors, outer)


def _bisected_maurer(risk, kl, n, delta=0.05):
    return _BisectedInverse.apply(risk, (kl + math.log(2 * math.sqrt(n) / delta)) / n)


def _plain_gaussian_kl(mean, var, prior_mean, prior_var):
    ratio = var / prior_var
    return (ratio - 1 - ratio.log() + (mean - prior_mean) ** 2 / prior_var).sum(-1) / 2


def _race(work, ours, against, theirs, arguments, target=1.0) -> Row:
    def both_passes(function):
        function(*arguments).sum().backward()

    return race(work, partial(both_passes, ours), {against: partial(both_passes, theirs)}, target)


def rows() -> Iterator[Row]:
    torch.manual_seed(0)
    for dtype in ("float64", "float32"):
        for size in (1, 10_000):
            risk, kl = torch.rand(2, size, dtype=getattr(torch, dtype))
            arguments = (0.01 + risk / 2).requires_grad_(), (50 * kl).requires_grad_(), 1000
            work = f"`torch.maurer` and backward, {size:,} {dtype}"
            # At one float32, an autograd function that does nothing already takes the allowance.
            target = None if (dtype, size) == ("float32", 1) else 20
            ours = iclbound.torch.maurer
            yield _race(work, ours, "bisection", _bisected_maurer, arguments, target)
    mean, var = (torch.rand(1_000_000).add(0.1).requires_grad_() for _ in range(2))
    work, ours = "`torch.gaussian_kl` and backward, 1e6", iclbound.torch.gaussian_kl
    yield _race(work, ours, "torch", _plain_gaussian_kl, (mean, var, 0.0, 0.5))
