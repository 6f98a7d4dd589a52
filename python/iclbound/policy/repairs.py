"""The teacher and the bound that take the place of the paper's Theorems 2.1 and 2.2."""

from __future__ import annotations

from typing import Any

import numpy as np

from iclbound import bounds
from iclbound._core import policy as core
from iclbound._support.arrays import Floats, refuse
from iclbound._support.checks import between
from iclbound._support.subnormals import keeps_subnormals
from iclbound._support.trials import require_memory
from iclbound.policy.arguments import Logits, doubles, within

MAX_FEATURES = 1024
LARGEST_FEATURE = 1e6
PRECISIONS = (1e-6, 1e12)
# Outweighs three roundings, of 2**-53 each.
_ROUNDED_UP = 1 + 2.0**-51


def map_teacher(
    current: Logits,
    features: Logits,
    demonstrations: Logits,
    *,
    mean: Logits = 0.0,
    precision: float = 1.0,
) -> Floats:
    """Give the log-probabilities of the teacher that converges to the expert.

    The teacher is proportional to current * exp(theta . features), at the theta that is most
    probable given the demonstrations and a Gaussian prior. If the expert is of that form too, its
    mean KL to the expert tends to d / (2n).

    Parameters
    ----------
    current
        The logits of one policy.
    features
        A row of d numbers for each action.
    demonstrations
        The n actions that the expert took, as indices.
    mean, precision
        The prior on theta.

    Raises
    ------
    ValueError
        If the shapes do not fit, a demonstration is not an action that `current` allows, d exceeds
        1024, a feature or mean is beyond 1e6 in size, or `precision` is outside [1e-6, 1e12].

    Examples
    --------
    >>> teacher = map_teacher([0.0, 0.0], [[-1.0], [1.0]], demonstrations=[1, 1, 1, 0] * 250)
    >>> np.exp(teacher).round(3)
    array([0.25, 0.75])
    """
    current, features = doubles("current", current), read_features(features)
    actions, dimension = features.shape
    if current.shape != (actions,):
        raise ValueError(
            f"current must be one policy's {actions} logits, as features has {actions} rows, "
            f"but its shape is {current.shape}"
        )
    mean = within("mean", mean, -LARGEST_FEATURE, LARGEST_FEATURE)
    if mean.shape not in ((), (dimension,)):
        raise ValueError(f"mean must be one number or {dimension}, but its shape is {mean.shape}")
    precision = between("precision", precision, *PRECISIONS)
    taken = within("demonstrations", demonstrations, 0, actions - 1)
    if taken.ndim != 1 or not taken.size:
        raise ValueError(f"demonstrations must list one or more actions, not shape {taken.shape}")
    indices = taken.astype(np.intp)
    impossible = (indices != taken) | (current[indices] == -np.inf)
    refuse("demonstrations", taken, impossible, "the index of an action that current allows")
    require_memory(24.0 * actions, f"a teacher with {actions:,} actions")
    shown, counts = np.unique(indices, return_counts=True)
    mean_feature = np.einsum("a,ad->d", counts, features[shown]) / taken.size
    prior_mean = np.full(dimension, mean)
    return core.map_teacher(current, features, prior_mean, precision, mean_feature, taken.size)


def read_features(features: Logits) -> Floats:
    """Give a matrix with a row for each action."""
    matrix = within("features", features, -LARGEST_FEATURE, LARGEST_FEATURE)
    if matrix.ndim != 2 or not matrix.size or matrix.shape[1] > MAX_FEATURES:
        raise ValueError(
            f"features must have a row of 1 to {MAX_FEATURES} numbers for each action, "
            f"but its shape is {matrix.shape}"
        )
    return matrix


@keeps_subnormals
def variational_gap_bound(
    teacher_kl: Logits,
    n: Logits,
    beta: float,
    delta: float = 0.05,
    *,
    optimal_kl: Logits | None = None,
) -> Any:
    """Bound KL(teacher || optimal) for a teacher made from noisy rewards.

    The teacher is `optimal(current, mean_reward, beta)`, where `mean_reward` averages n independent
    vectors in [0, 1] whose expectation is the true reward. `current` and `beta` are fixed before
    those are seen. The bound holds with probability 1 - delta, and is rounded up. It is
    (b(teacher_kl) + b(optimal_kl)) / beta, with b(kl) = `bounds.mcallester(0, kl, n, delta)`.
    Use it as the radius of `worst_case`. Times beta, it bounds the objective that is lost.

    Parameters
    ----------
    teacher_kl
        KL(teacher || current).
    optimal_kl
        KL(optimal || current), or anything above it. It depends on the true reward, so by default
        it is min(1 / beta, 1 / (8 beta²)), which it never exceeds.

    Raises
    ------
    ValueError
        If an argument is NaN or outside its range.

    Examples
    --------
    >>> round(variational_gap_bound(teacher_kl=0.05, n=1000, beta=1.0), 4)
    0.1203
    """
    beta = between("beta", beta, 1e-100, 1e100)
    if optimal_kl is None:
        optimal_kl = min(1.0, 0.125 / beta) / beta * _ROUNDED_UP
    teacher = bounds.mcallester(0.0, within("teacher_kl", teacher_kl, 0, np.inf), n, delta)
    optimal = bounds.mcallester(0.0, within("optimal_kl", optimal_kl, 0, np.inf), n, delta)
    return (teacher + optimal) * (_ROUNDED_UP / beta)
