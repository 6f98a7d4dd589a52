"""Everything in `blr` but the plain simulator, against NumPy and SciPy.

The rivals solve the normal equations, which lose twice the digits, and do not round safely.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import linalg, special

from harness import Row, race, tenfold
from iclbound import blr

VARIANCES = {"prior_var": 1.0, "noise_var": 0.1}


def loss_scipy(mean, variance):
    """E min(r^2, 1) in closed form."""
    spread = np.sqrt(variance)
    low, high = (-1 - mean) / spread, (1 - mean) / spread
    edges = (1 + mean) * np.exp(-0.5 * high * high) + (1 - mean) * np.exp(-0.5 * low * low)
    inside = special.ndtr(high) - special.ndtr(low)
    return 1 + (mean * mean + variance - 1) * inside - spread * edges / math.sqrt(2 * math.pi)


def maurer_numpy(risk, kl, n, delta=0.05):
    """Newton's method from Pinsker's bound, which is above the root."""
    risk = np.clip(risk, 1e-12, 1 - 1e-9)
    radius = (kl + np.log((0.5 + np.sqrt(2 * n + 0.25)) / delta)) / n
    upper = np.minimum(risk + np.sqrt(radius / 2), 1 - 1e-12)
    for _ in range(8):
        excess = risk * np.log(risk / upper) + (1 - risk) * np.log((1 - risk) / (1 - upper))
        upper -= np.maximum(excess - radius, 0) * upper * (1 - upper) / (upper - risk)
    return upper


def fit_scipy(x, y, prior_var, noise_var):
    """The posterior's mean and a root of its covariance, from data that it checks and keeps."""
    x, y = np.asarray_chkfinite(x).copy(), np.asarray_chkfinite(y).copy()
    factor = linalg.cholesky(x.T @ x / noise_var + np.eye(x.shape[1]) / prior_var)
    root = linalg.lapack.dtrtri(factor)[0]
    return root @ (root.T @ (x.T @ y)) / noise_var, root


def certify_scipy(x, y, mean, root):
    kl = 0.5 * ((root * root).sum() + mean @ mean - len(mean)) - np.log(root.diagonal()).sum()
    spread = x @ root
    risk = loss_scipy(x @ mean - y, np.einsum("nd,nd->n", spread, spread)).mean()
    return maurer_numpy(risk, kl, len(y))


def certificates_numpy(d, k_max, trials):
    """Rank-one updates with the trials side by side, and the two certificates at each k."""
    rng = np.random.default_rng(0)
    truth, x = rng.standard_normal((trials, d, 1)), rng.standard_normal((trials, k_max, d))
    y = (x @ truth)[..., 0] + rng.standard_normal((trials, k_max))
    covariance, mean = np.tile(np.eye(d), (trials, 1, 1)), np.zeros((trials, d))
    residual, variance = np.empty((2, k_max, trials))
    evidence, log_determinant, curves = np.zeros((k_max + 1, trials)), 0.0, []
    for k in range(1, k_max + 1):
        gain = covariance @ x[:, k - 1, :, None]
        products, gain = (x[:, :k] @ gain)[..., 0].T, gain[..., 0]
        surprise, innovation = 1 + products[-1], y[:, k - 1] - (x[:, k - 1] * mean).sum(1)
        covariance -= gain[:, :, None] * (gain / surprise[:, None])[:, None]
        mean += gain * (innovation / surprise)[:, None]
        residual[k - 1], variance[k - 1] = innovation, products[-1]
        residual[:k] -= products * (innovation / surprise)
        variance[:k] -= products * products / surprise
        log_determinant += np.log(surprise)
        evidence[k] = evidence[k - 1] + np.log(surprise) + innovation**2 / surprise
        trace, half = np.trace(covariance, axis1=1, axis2=2), k // 2
        kl = 0.5 * (trace + (mean * mean).sum(1) - d + log_determinant)
        later = (residual[half:k] ** 2 + variance[half:k]).sum(0)
        split_kl = 0.5 * (evidence[k] - evidence[half] - later)
        losses, error = loss_scipy(residual[:k], variance[:k]), mean - truth[..., 0]
        noise = 1 + (error * error).sum(1)
        population, gibbs = loss_scipy(0.0, noise), loss_scipy(0.0, noise + trace)
        upper = maurer_numpy(losses.mean(0), kl, k)
        split = maurer_numpy(losses[half:].mean(0), split_kl, k - half)
        empirical = np.minimum(residual[:k] ** 2, 1).mean(0)
        found = np.array([empirical, population, kl, upper, split, gibbs > upper, gibbs > split])
        curves.append((found.mean(1), found.std(1)))
    return np.array(curves)


def bidiagonal_pivots(d, k, trials, rng):
    """Draw the pivots of I + X'X from X's bidiagonal form, the last one being 1 / Sigma_11."""
    pivot = np.ones(trials)
    for level in reversed(range(min(d, k))):
        column = rng.chisquare(d - 1 - level, trials) if level < d - 1 else 0.0
        pivot = 1 + rng.chisquare(k - level, trials) * pivot / (pivot + column)
    return pivot


def needed_numpy(d, target, trials=50_000):
    """The same search, on the same few chi-squares a trial."""
    rng = np.random.default_rng(0)

    def suffices(k):
        variance = 1 + rng.chisquare(d, trials) / bidiagonal_pivots(d, k, trials, rng)
        failures = (loss_scipy(0.0, variance) > target).sum()
        return special.betainccinv(failures + 1, trials - failures, 0.001 / 128) <= 0.05

    too_few, enough = 0, 1
    while not suffices(enough):
        too_few, enough = enough, 2 * enough
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if suffices(middle) else (middle, enough)
    return enough


def expected_kl_sampled(d, k, trials=1000):
    """Three digits of the mean, from the determinant of a tridiagonal matrix."""
    rng, (small, large) = np.random.default_rng(0), sorted((d, k))
    total, carried = np.zeros(trials), 0.0
    for level in range(small):
        diagonal = rng.chisquare(large - level, trials)
        pivot = 1 + diagonal + carried
        total += np.log(pivot)
        if level < small - 1:
            carried = rng.chisquare(small - 1 - level, trials) * (1 - diagonal / pivot)
    return total.mean() / 2


def regression_data(n, d):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, d))
    return x, x @ rng.standard_normal(d) + 0.3 * rng.standard_normal(n)


def posterior_rows() -> Iterator[Row]:
    for n, d in [(100, 5), (100_000, 20), (4000, 400)]:
        (x, y), size = regression_data(n, d), f"{n:,} x {d}"
        ours, rival = partial(blr.fit, x, y, **VARIANCES), partial(fit_scipy, x, y, **VARIANCES)
        yield race(f"`blr.fit`, {size}", ours, {"SciPy's Cholesky": rival}, rounds=3)
        posterior, (mean, root) = ours(), rival()

        def predict(x=x, mean=mean):
            return np.asarray_chkfinite(x) @ mean

        def sample(n=n, mean=mean, root=root):
            return mean + np.random.default_rng(0).standard_normal((n, len(mean))) @ root.T

        ours = partial(posterior.predict, x)
        yield race(f"`Posterior.predict`, {size}", ours, {"NumPy, checked": predict}, rounds=3)
        ours = partial(posterior.sample, n, seed=0)
        yield race(f"`Posterior.sample`, {size}", ours, {"NumPy": sample}, rounds=3)
        rival = partial(certify_scipy, x, y, mean, root)
        yield race(f"`Posterior.certify`, {size}", posterior.certify, {"SciPy": rival}, rounds=3)

    def fit_and_certify(n):
        x, y = regression_data(n, 20)
        return lambda: blr.fit(x, y, **VARIANCES).certify()

    yield from tenfold("`blr.fit` and `certify`, rows", *map(fit_and_certify, (50_000, 500_000)))


def expectation_rows() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for size in (1, 1_000_000):
        mean, variance = rng.standard_normal(size).squeeze()[()], rng.exponential(size=size)
        arguments = (mean, variance.squeeze()[()])
        ours, rival = partial(blr.expected_loss, *arguments), partial(loss_scipy, *arguments)
        yield race(f"`blr.expected_loss`, {size:,}", ours, {"SciPy": rival}, rounds=3)
    for d, k in [(2, 5), (10, 50), (1000, 5000)]:
        rivals = {"1,000 draws in NumPy": partial(expected_kl_sampled, d, k)}
        ours = partial(blr.expected_kl, d, k)
        yield race(f"`blr.expected_kl`, d={d}, k={k}", ours, rivals, rounds=3)
    for d in (2, 30):
        ours, rival = partial(blr.demonstrations_needed, d, 0.6), partial(needed_numpy, d, 0.6)
        yield race(f"`blr.demonstrations_needed`, d={d}", ours, {"NumPy": rival}, rounds=2)


def simulator_rows() -> Iterator[Row]:
    for d, k_max, trials in [(3, 10, 5000), (10, 200, 200), (64, 100, 100)]:
        ours = partial(blr.simulate, d, k_max, trials=trials, certificates=True)
        rivals = {"NumPy": partial(certificates_numpy, d, k_max, trials)}
        name = f"`blr.simulate` with certificates, d={d}, k_max={k_max}, {trials} trials"
        yield race(name, ours, rivals, rounds=2)
    usual = partial(blr.simulate, d=20, k_max=200, trials=256)
    yield from tenfold("`blr.simulate`, trials", usual, partial(usual, trials=2560))
    # A trial's work is k_max r (k_max + r) with r = min(d, k_max).
    yield from tenfold("`blr.simulate`, d", usual, partial(usual, d=200), 18)
    yield from tenfold("`blr.simulate`, k_max", usual, partial(usual, k_max=2000), 92)


def rows() -> Iterator[Row]:
    yield from posterior_rows()
    yield from expectation_rows()
    yield from simulator_rows()
