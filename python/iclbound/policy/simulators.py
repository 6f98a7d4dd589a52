"""The teacher paper's experiments on demonstrations, on its PAC-Bayes bound and on five teachers.

Trial i's numbers depend only on the seed and i, so neither threads nor an `executor` (any
`concurrent.futures.Executor`) change a result. `progress(done, trials)` is called as trials finish.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from iclbound._core import papers as printed
from iclbound._core import policy as core
from iclbound._support.arrays import Floats, refuse
from iclbound._support.checks import between, check_seed, probability, whole_number
from iclbound._support.trials import Moments, Progress, require_memory
from iclbound.policy.arguments import Logits
from iclbound.policy.noise import DEFAULT_BETAS
from iclbound.policy.repairs import (
    LARGEST_FEATURE,
    PRECISIONS,
    read_features,
    variational_gap_bound,
)
from iclbound.policy.results import TEACHERS, Convergence, PacBayes, TeacherComparison
from iclbound.policy.trials import BETAS, SIGMAS, average, bind, chunk_size, draws, settings

if TYPE_CHECKING:
    from concurrent.futures import Executor

PAPER_THETA = (1.0, -0.5, 0.3, 0.8, -0.2)
CONVERGENCE_SIZES = (1, 2, 3, 5, 8, 10, 15, 20, 30, 50, 75, 100, 150, 200)
PAC_BAYES_SIZES = (3, 5, 8, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500)
_FEATURE_STREAM = 5


def simulate_convergence(
    n: Logits = CONVERGENCE_SIZES,
    *,
    repaired: bool = False,
    theta: Logits = PAPER_THETA,
    actions: int = 50,
    features: Logits | None = None,
    precision: float = 1.0,
    trials: int = 300,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Convergence:
    """Follow a teacher as it sees the first n of an expert's demonstrations.

    The reward is theta . features, beta is 1, the current policy is softmax(|features|² / (2
    precision)), and the expert is the optimal policy. `features` has a row for each action; by
    default the seed draws standard normal ones for `actions` actions, once for all trials.

    The paper's teacher stalls above zero. With `repaired` the teacher is `map_teacher`.

    Raises
    ------
    ValueError
        If an argument is outside its range (see `map_teacher`), or the work is too large.

    Examples
    --------
    >>> problem = {"features": [[-1.0], [1.0]], "theta": [1.0]}
    >>> simulate_convergence(10_000, **problem).variational_gap.round(3)
    array([0.015])
    >>> simulate_convergence(10_000, repaired=True, **problem).variational_gap.round(3)
    array([0.])
    """
    seed, (n, rising, order) = check_seed(seed), _sizes(n)
    theta = settings("theta", theta, -LARGEST_FEATURE, LARGEST_FEATURE)
    precision = between("precision", precision, *PRECISIONS)
    if features is not None:
        features = read_features(features)
        if features.shape[1] != theta.size:
            raise ValueError(f"features has {features.shape[1]} columns, but theta {theta.size}")
    actions = whole_number("actions", actions) if features is None else len(features)
    per_action = 5 + theta.size * (2 + theta.size / 4) if repaired else 3 + theta.size / 8
    cost = 3 * rising[-1] + len(rising) * (actions * per_action + repaired * theta.size**3 / 10)
    chunk = chunk_size(cost, 3 * len(rising), actions + theta.size**2 // 16)
    if features is None:
        require_memory(8 * 18 * actions * theta.size, f"drawing features for {actions} actions")
        features = draws(seed, _FEATURE_STREAM, actions * theta.size).reshape(actions, -1)
    kernel = bind(
        core.convergence, features, theta.tolist(), precision, rising, bool(repaired), seed
    )
    moments = average(kernel, None, trials, chunk, executor, progress)
    if np.isnan(moments.mean).any():
        raise ValueError("a fit did not converge: scale the features down, or raise the precision")
    rate = printed.convergence_rate(theta.size, precision, n)
    return Convergence.of(
        _reordered(moments, order), n=n, claimed_rate=rate, repaired=bool(repaired)
    )


def simulate_pac_bayes(
    n: Logits = PAC_BAYES_SIZES,
    *,
    repaired: bool = False,
    actions: int = 50,
    beta: float = 1.0,
    delta: float = 0.05,
    trials: int = 1000,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> PacBayes:
    """Count how often a bound on the teacher's gap is violated, on a new problem in each trial.

    As printed, logits and rewards are standard normal, the teacher is the optimal policy with noise
    1 / sqrt(n) in its logits, and Theorem 2.2 is held against the reward gap. With `repaired`,
    rewards are uniform on [0, 1], the teacher is tilted by the mean of n Bernoulli observations of
    each, and `variational_gap_bound`, given both KLs, is held against the variational gap.

    Raises
    ------
    ValueError
        If beta is outside [1e-9, 1e9], delta outside (0, 1), or the work is too large.

    Examples
    --------
    >>> simulate_pac_bayes([10, 100], repaired=True).violation_rate
    array([0., 0.])
    """
    seed, actions = check_seed(seed), whole_number("actions", actions)
    n, rising, order = _sizes(n)
    beta, delta = between("beta", beta, *BETAS), probability("delta", delta)
    cost = actions * (5 + 3 * len(rising) + repaired * rising[-1] / 2) + 40 * len(rising)
    chunk = chunk_size(cost, 4 * len(rising), actions)
    kernel = bind(core.pac_bayes, actions, rising, beta, bool(repaired), seed)
    derive = functools.partial(_against_bound, np.array(rising)[:, None], beta, delta, repaired)
    moments = average(kernel, derive, trials, chunk, executor, progress)
    return PacBayes.of(_reordered(moments, order), n=n, delta=delta, repaired=bool(repaired))


def compare_teachers(
    betas: Logits = DEFAULT_BETAS,
    sigma: float = 0.3,
    *,
    actions: int = 50,
    trials: int = 500,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> TeacherComparison:
    """Score five teachers, on standard normal logits and rewards that are new in each trial.

    They are the optimal policy, that policy with noise `sigma` in its logits, softmax(reward /
    0.01), an equal mixture of that and the current policy, and the uniform policy.

    Raises
    ------
    ValueError
        If a beta is outside [1e-9, 1e9], sigma outside [0, 1e6], or the work is too large.

    Examples
    --------
    >>> found = compare_teachers(betas=1.0)
    >>> found.teacher[1], round(float(found.kl_to_optimal[0, 1]), 2)
    ('noisy', 0.04)
    """
    seed, actions = check_seed(seed), whole_number("actions", actions)
    betas = settings("betas", betas, *BETAS)
    sigma = between("sigma", sigma, *SIGMAS)
    chunk = chunk_size(actions * (10 + 6 * betas.size) + 80 * betas.size, 20 * betas.size, actions)
    kernel = bind(core.compare_teachers, actions, betas.tolist(), sigma, seed)
    moments = average(kernel, None, trials, chunk, executor, progress)
    ratio = moments.mean[2] / moments.mean[2][:, :1]
    return TeacherComparison.of(moments, beta=betas, teacher=TEACHERS, ratio=ratio)


def _sizes(n: Logits) -> tuple[NDArray[np.int64], list[int], NDArray[np.intp]]:
    """Give the sizes as asked, the distinct ones in rising order, and where each is among those."""
    sizes = settings("n", n, 1, 1e15)
    refuse("n", sizes, sizes != np.floor(sizes), "a whole number")
    asked = sizes.astype(np.int64)
    rising, order = np.unique(asked, return_inverse=True)
    return asked, rising.tolist(), order


def _reordered(moments: Moments, order: NDArray[np.intp]) -> Moments:
    return Moments(moments.count, moments.mean[:, order], moments.squares[:, order])


def _against_bound(
    n: NDArray[np.int64], beta: float, delta: float, repaired: bool, results: Floats
) -> list[NDArray[Any]]:
    reward_gap, variational_gap, teacher_kl, optimal_kl = results
    if repaired:
        gap = variational_gap
        bound = variational_gap_bound(teacher_kl, n, beta, delta, optimal_kl=optimal_kl)
    else:
        gap, bound = reward_gap, printed.reward_gap_bound(teacher_kl, n, delta)
    return [gap, bound, gap > bound]
