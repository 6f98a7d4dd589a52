"""The commands `simulate` and `reproduce`, from the shell to their last file."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator

from harness import Row, command, python, race, within

# What one would write in place of each command: NumPy, with the trials side by side.
REGRESSION = """
import numpy as np
rng, d, k_max, trials = np.random.default_rng(0), 10, 200, 2000
w, x = rng.standard_normal((trials, d, 1)), rng.standard_normal((trials, k_max, d))
y = x @ w + rng.standard_normal((trials, k_max, 1))
cov, mean, logdet = np.tile(np.eye(d), (trials, 1, 1)), np.zeros((trials, d, 1)), 0.0
for k in range(1, k_max + 1):
    row = x[:, k - 1 : k]
    gain = cov @ row.mT
    surprise = 1 + row @ gain
    mean += gain * (y[:, k - 1 : k] - row @ mean) / surprise
    cov -= gain * (gain / surprise).mT
    logdet += np.log(surprise).mean()
    spread = 1 + ((mean - w) ** 2).sum((1, 2))
    print(
        np.minimum((x[:, :k] @ mean - y[:, :k]) ** 2, 1).mean(),
        np.minimum(spread * rng.standard_normal(trials) ** 2, 1).mean(),
        (logdet + (np.trace(cov.mean(0)) + (mean**2).sum() / trials - d)) / 2,
    )
"""
NOISE = """
import numpy as np
reward, current, error = np.random.default_rng(0).standard_normal((3, 50, {trials}))
best = np.exp(current + reward)
best /= best.sum(0)
for sigma in (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0):
    weights = best * np.exp(sigma * error)
    total = weights.sum(0)
    gap = np.einsum("at,at->t", best, reward) - np.einsum("at,at->t", weights, reward) / total
    kl = sigma * np.einsum("at,at->t", weights, error) / total - np.log(total)
    print(gap.mean(), (kl - gap).mean(), kl.mean(), (kl >= gap).mean(), (gap >= 0).mean())
"""


def rows() -> Iterator[Row]:
    rival = {"a NumPy script": python("-c", REGRESSION)}
    yield race("`iclbound simulate blr`", command("simulate", "blr"), rival, rounds=2)
    for trials in (800, 200_000):
        ours = command("simulate", "policy", "--trials", trials)
        rival = {"a NumPy script": python("-c", NOISE.format(trials=trials))}
        yield race(f"`iclbound simulate policy`, {trials:,} trials", ours, rival, rounds=3)
    with tempfile.TemporaryDirectory() as out:
        for paper in ("icl", "teacher"):
            ours = command("reproduce", paper, "--out", out)
            yield within(f"`iclbound reproduce {paper}`", ours, 10, rounds=0)
