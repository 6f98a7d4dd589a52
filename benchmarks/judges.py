"""Prints the tables of docs/judges.md: ``python benchmarks/judges.py gains|times``.

The gains need ``pip install ppi-python``. A method's gain is the number of gold labels that alone
would give the same mean bound, over the number that it had.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from time import process_time

import numpy as np
from scipy import stats

from iclbound import bounds, certify_judged, verify

DELTA = 0.05
LABELS, ROWS = 300, 10_000
RUNS, SLOW_RUNS = 2000, 300
SIZES = np.geomspace(50, 3000, 25).astype(int)

Draw = Callable[[np.random.Generator], tuple[np.ndarray, np.ndarray]]


def verdicts(risk, misses, false_alarms, random):
    wrong = random.random(ROWS) < risk
    return 1.0 * (random.random(ROWS) < np.where(wrong, 1 - misses, false_alarms)), 1.0 * wrong


def grades(correlation, random):
    """Losses that are uniform on [0, 1], joined through a hidden normal pair."""
    hidden = random.normal(size=ROWS)
    seen = correlation * hidden + np.sqrt(1 - correlation**2) * random.normal(size=ROWS)
    return stats.norm.cdf(seen), stats.norm.cdf(hidden)


SETTINGS = [
    ("pass/fail, 50% accurate (useless)", "errors", 0.3, partial(verdicts, 0.3, 0.5, 0.5)),
    ("pass/fail, 90% accurate", "errors", 0.3, partial(verdicts, 0.3, 0.1, 0.1)),
    ("pass/fail, 95% accurate", "errors", 0.3, partial(verdicts, 0.3, 0.05, 0.05)),
    ("pass/fail, misses half the errors (biased)", "errors", 0.3, partial(verdicts, 0.3, 0.5, 0)),
    ("pass/fail, 10% accurate (inverted)", "errors", 0.3, partial(verdicts, 0.3, 0.9, 0.9)),
    ("pass/fail, 95% accurate, risk 0.02", "errors", 0.02, partial(verdicts, 0.02, 0.05, 0.05)),
    # These hidden correlations give the scores a correlation of 0.9, 0 and -0.9.
    ("graded, correlation 0.9", "losses", 0.5, partial(grades, 0.908)),
    ("graded, correlation 0 (useless)", "losses", 0.5, partial(grades, 0.0)),
    ("graded, correlation -0.9 (inverted)", "losses", 0.5, partial(grades, -0.908)),
]


def margins_alone(values, risk, draw: Draw):
    """Return the mean distance of the labels' own bound from the risk, at each of the SIZES."""
    if values == "errors":
        counts = [np.arange(n + 1) for n in SIZES]
        return [
            stats.binom.pmf(k, k[-1], risk) @ bounds.binomial_upper(k, k[-1], DELTA) - risk
            for k in counts
        ]
    gold = np.array([draw(np.random.default_rng(seed))[1] for seed in range(100)])
    return [(bounds.gaffke_upper(gold[:, :n], DELTA) - gold[:, :n].mean(1)).mean() for n in SIZES]


def ours(judge, gold, values):
    gold = np.where(np.arange(ROWS) < LABELS, gold, np.nan)
    certificate = certify_judged(judge, gold, values=values, delta=DELTA)
    return certificate.upper, certificate.empirical


def rival(judge, gold, values):
    """PPI++, whose two-sided interval at twice delta has a nominal delta in each tail."""
    from ppi_py import ppi_mean_ci

    low, high = ppi_mean_ci(gold[:LABELS], judge[:LABELS], judge[LABELS:], alpha=2 * DELTA)
    return high.item(), (low + high).item() / 2


def gains():
    print("| judge | gain | miss rate | `ppi_py`'s gain | its miss rate |\n|---|---|---|---|---|")
    for name, values, risk, draw in SETTINGS:
        alone, cells = margins_alone(values, risk, draw), [name]
        slow = values == "errors"
        for method, count in ((ours, SLOW_RUNS if slow else RUNS), (rival, RUNS)):
            random = np.random.default_rng(1)
            upper, estimate = np.transpose([method(*draw(random), values) for _ in range(count)])
            # The estimates are unbiased or nearly so, and subtracting them removes most noise.
            margin = (upper - estimate).mean()
            needed = np.exp(np.interp(-np.log(margin), -np.log(alone), np.log(SIZES)))
            cells += [f"{needed / LABELS:.2f}x", f"{np.mean(upper < risk):.1%}"]
        print(f"| {' | '.join(cells)} |", flush=True)


def cpu():
    return process_time() + sum(os.times()[2:4])


def times():
    print("| judge | labels, rows | `verify` |\n|---|---|---|")
    for (name, values, _, draw), copies in product([SETTINGS[1], SETTINGS[6]], [1, 10]):
        random = np.random.default_rng(2)
        judge, gold = np.hstack([draw(random) for _ in range(copies)])
        gold[LABELS * copies :] = np.nan
        certificate = certify_judged(judge, gold, values=values)
        verify(certify_judged([0, 0], [0, None], values=values), [0, 0], [0, None])  # Compiles.
        start = cpu()
        assert verify(certificate, judge, gold)
        size = f"{LABELS * copies:,}, {len(gold):,}"
        print(f"| {name} | {size} | {cpu() - start:.2g} s |", flush=True)


if __name__ == "__main__":
    {"gains": gains, "times": times}[sys.argv[1]]()
