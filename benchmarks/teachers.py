"""The rest of `policy` against NumPy, SciPy and torch. The rivals neither check nor mask."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from scipy import linalg, optimize, special

from harness import Row, race, tenfold
from iclbound import policy
from iclbound.policy.noise import DEFAULT_BETAS
from policy import VOCABULARY, logits_inputs

SHAPES = [(1, 10), (50_000, 4), (10_000, 100), (1000, 1000), (16, VOCABULARY)]


def optimal_numpy(current, reward, beta):
    return special.log_softmax(current + reward.astype(np.float64) / beta, axis=-1)


def optimal_torch(current, reward, beta):
    tilted = torch.from_numpy(current).double().add_(torch.from_numpy(reward), alpha=1 / beta)
    return tilted.log_softmax(-1)


def variation_numpy(p, q):
    return 0.5 * abs(special.softmax(p, axis=-1) - special.softmax(q, axis=-1)).sum(-1)


def variation_torch(p, q):
    p, q = (torch.from_numpy(logits).softmax(-1) for logits in (p, q))
    return 0.5 * p.sub_(q).abs_().sum(-1)


def worst_case_numpy(current, reward, beta, radius):
    """Five Newton steps on the logarithm of each tilt, every row at once."""
    best = special.softmax(current + reward.astype(np.float64) / beta, axis=-1)
    centred = reward - np.einsum("ra,ra->r", best, reward)[:, None]
    squares, shifts = centred * centred, []
    for signed in (-centred, centred):
        tilt = np.sqrt(2 * radius / np.einsum("ra,ra->r", best, squares)).clip(max=100)
        for _ in range(5):
            weights = best * np.exp(tilt[:, None] * signed)
            total = weights.sum(-1)
            mean, square = (np.einsum("ra,ra->r", weights, x) / total for x in (signed, squares))
            shift, reached = (radius + np.log(total)) / tilt, tilt * mean - np.log(total)
            step = np.log(radius / reached) * reached / (tilt * tilt * (square - mean**2) + 1e-9)
            tilt = (tilt * np.exp(step.clip(-1, 1))).clip(max=100)
        shifts.append(shift)
    return shifts[0], radius + shifts[1] / beta


def samples_numpy(current, teacher, reward, beta):
    """The five estimates from the teacher's rollouts, and their delta-method errors."""
    gain, count = reward - beta * (teacher - current), reward.shape[-1]
    top = gain.max(-1, keepdims=True)
    weights = np.exp((gain - top) / beta)
    total = weights.sum(-1, keepdims=True)
    weights /= total
    optimum, objective = top + beta * np.log(total / count), gain.mean(-1, keepdims=True)
    best, own = (weights * reward).sum(-1, keepdims=True), reward.mean(-1, keepdims=True)
    on_gap = weights * (reward - best) - (reward - own) / count
    on_objective, on_optimum = (gain - objective) / count, beta * (weights - 1 / count)
    on_kl, kl = (on_optimum - on_objective) / beta, (optimum - objective) / beta
    influences = [on_gap, on_kl - on_gap / beta, on_kl, on_objective, on_optimum, weights]
    errors = [np.sqrt(np.einsum("...n,...n", each, each)) for each in influences]
    return best - own, kl - (best - own) / beta, kl, objective, optimum, errors


def teachers_numpy(actions, trials):
    """The actions come first, so that sums run over rows."""
    reward, logits, error = np.random.default_rng(0).standard_normal((3, actions, trials))
    current, greedy = special.log_softmax(logits, 0), special.log_softmax(reward / 0.01, 0)
    mixed = np.logaddexp(greedy, current) - math.log(2)

    def standing(log):
        p = np.exp(log)
        return np.einsum("at,at->t", p, reward), np.einsum("at,at->t", p, log - current)

    fixed, means = [standing(log) for log in (greedy, mixed, 0 * mixed - math.log(actions))], []
    for beta in DEFAULT_BETAS:
        best = special.log_softmax(current + reward / beta, 0)
        both = [standing(best), standing(special.log_softmax(best + 0.3 * error, 0))]
        gain, kl = np.array(both + fixed).swapaxes(0, 1)
        objective = gain - beta * kl
        found = np.array([gain, kl, objective, (objective[0] - objective) / beta])
        means.append((found.mean(-1), found.std(-1)))
    return means


def map_newton(current, features, shown):
    observed, ridge = features[shown].mean(0), 1 / len(shown)
    theta = np.zeros(features.shape[1])
    while True:
        p = special.softmax(current + features @ theta)
        mean, scaled = p @ features, features * np.sqrt(p)[:, None]
        hessian = scaled.T @ scaled - np.outer(mean, mean) + ridge * np.eye(len(theta))
        gradient = mean - observed + ridge * theta
        step = linalg.solve(hessian, gradient, assume_a="pos")
        theta -= step / (1 + math.sqrt(step @ gradient))
        if step @ gradient < 1e-13:
            return special.log_softmax(current + features @ theta)


def map_lbfgs(current, features, shown):
    observed, ridge = features[shown].mean(0), 1 / len(shown)

    def loss(theta):
        logits = current + features @ theta
        top = logits.max()
        weights = np.exp(logits - top)
        value = top + math.log(weights.sum()) - theta @ (observed - 0.5 * ridge * theta)
        return value, weights @ features / weights.sum() - observed + ridge * theta

    start = np.zeros(features.shape[1])
    options = {"ftol": 0, "gtol": 1e-10}
    theta = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    return special.log_softmax(current + features @ theta)


def gap_bound_numpy(kl, n, beta, delta=0.05):
    confidence, most = np.log(2 * np.sqrt(n) / delta), min(1 / beta, 1 / (8 * beta * beta))
    gaps = (np.minimum(np.sqrt((each + confidence) / (2 * n)), 1) for each in (kl, most))
    return sum(gaps) / beta


def against(name, function, arguments, **rivals) -> Row:
    bound = {library: partial(rival, *arguments) for library, rival in rivals.items()}
    return race(
        f"`policy.{function.__name__}`, {name}", partial(function, *arguments), bound, rounds=3
    )


def logit_rows() -> Iterator[Row]:
    for shape in SHAPES:
        (current, teacher, reward), name = logits_inputs(*shape), "{:,} x {:,}".format(*shape)
        problem = (current, reward, 1.0)
        yield against(name, policy.optimal, problem, SciPy=optimal_numpy, torch=optimal_torch)
        rivals = {"SciPy": variation_numpy, "torch": variation_torch}
        yield against(name, policy.total_variation, (current, teacher), **rivals)
        yield against(name, policy.worst_case, (*problem, 0.01), NumPy=worst_case_numpy)


def rollout_rows() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for shape in [(1, 64), (10_000, 16), (1, 1_000_000)]:
        teacher = -rng.exponential(20, shape)
        arguments = (teacher - rng.normal(1, 0.3, shape), teacher, rng.random(shape), 1.0)
        name = "{:,} x {:,}".format(*shape)
        yield against(name, policy.decompose_samples, arguments, NumPy=samples_numpy)


def repair_rows() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for actions, d in [(50, 5), (50_000, 16), (5000, 256), (4000, 100)]:
        current, features = rng.standard_normal(actions), rng.standard_normal((actions, d))
        if d == 100:  # As in an embedding, a few directions dominate.
            features = features / np.arange(1, d + 1) @ rng.standard_normal((d, d))
        expert = special.softmax(current + features @ rng.normal(0, d**-0.5, d))
        arguments = (current, features, rng.choice(actions, 1000, p=expert))
        rivals = {"Newton in NumPy": map_newton, "SciPy's L-BFGS": map_lbfgs}
        yield against(f"{actions:,} x {d}", policy.map_teacher, arguments, **rivals)
    many = (rng.exponential(size=1_000_000), rng.integers(10, 10**5, 1_000_000), 1.0)
    for name, arguments in [("one call", (0.05, 1000, 1.0)), ("1e6", many)]:
        yield against(name, policy.variational_gap_bound, arguments, NumPy=gap_bound_numpy)


def simulator_rows() -> Iterator[Row]:
    for actions, trials in [(2, 20_000), (50, 2000), (5000, 32)]:
        ours = partial(policy.compare_teachers, actions=actions, trials=trials)
        rivals = {"NumPy": partial(teachers_numpy, actions, trials)}
        name = f"`policy.compare_teachers`, {actions:,} actions, {trials:,} trials"
        yield race(name, ours, rivals, rounds=3)


def tenfold_rows() -> Iterator[Row]:
    usual, larger = (
        partial(policy.decompose, *logits_inputs(8, actions), 1.0)
        for actions in (VOCABULARY, 10 * VOCABULARY)
    )
    yield from tenfold("`policy.decompose`, vocabulary", usual, larger)
    usual = partial(policy.sensitivity, actions=100, trials=1600)
    yield from tenfold("`policy.sensitivity`, actions", usual, partial(usual, actions=1000))
    yield from tenfold("`policy.sensitivity`, trials", usual, partial(usual, trials=16_000))


def rows() -> Iterator[Row]:
    torch.set_num_threads(1)
    for part in (logit_rows, rollout_rows, repair_rows, simulator_rows, tenfold_rows):
        yield from part()
