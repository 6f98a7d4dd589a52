"""Benchmarks of subtasks. ``python benchmarks/subtasks.py`` prints their tightness and miss rates.

lm-evaluation-harness prints a standard error, so its bound is the mean plus 1.645 of those.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import special

from harness import Row, tenfold, within, without_targets
from iclbound import certify, compare, rank
from iclbound._support.arrays import Floats

DELTA = 0.05
TRIALS = 2000

# Much like MMLU's: 57 subtasks of 100 to 1,500 questions, 14,000 in all.
LARGE = np.round(100 + 1400 * np.linspace(0, 1, 57) ** 9.3).astype(int)
SETTINGS = {
    "57 subtasks, risks 0.1 to 0.6": (LARGE, np.linspace(0.1, 0.6, 57)[np.arange(57) * 23 % 57]),
    "3 subtasks, risks 0.02 to 0.15": (np.array([15, 40, 120]), np.array([0.15, 0.05, 0.02])),
}


def harness_bound(means: Floats, sizes: Floats, average: str) -> float:
    """The group's standard error in version 0.4.13, from each subtask's sample variance."""
    variances = means * (1 - means) * sizes / (sizes - 1)
    if average == "macro":
        mean, variance = means.mean(), (variances / sizes).sum() / len(sizes) ** 2
    else:
        mean = np.average(means, weights=sizes)
        variance = np.average(variances, weights=sizes - 1) / sizes.sum()
    return float(mean + special.ndtri(1 - DELTA) * math.sqrt(variance))


def tightness(sizes: Floats, risks: Floats, average: str) -> Iterator[str]:
    """Yield each method's mean bound above the truth, and how often it fell below."""
    rng, by = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    weights = sizes / sizes.sum() if average == "micro" else np.full(len(sizes), 1 / len(sizes))
    hoeffding = math.sqrt((weights**2 / sizes).sum() * math.log(1 / DELTA) / 2)
    excesses = []
    for _ in range(TRIALS):
        errors = rng.random(len(by)) < risks[by]
        means = np.bincount(by, errors) / sizes
        ours = certify(errors, values="errors", by=by, average=average, delta=DELTA).upper
        uppers = ours, weights @ means + hoeffding, harness_bound(means, sizes, average)
        excesses.append(np.array(uppers) - weights @ risks)
    widths, misses = np.mean(excesses, axis=0), np.mean(np.less(excesses, 0), axis=0)
    yield from (f"{width:.4f} ({miss:.1%})" for width, miss in zip(widths, misses, strict=True))
    yield f"{(widths[1] / widths[0]) ** 2:.2f}x"


def works(scale: int) -> dict[str, Callable[[], object]]:
    by = np.repeat([f"subject {i}" for i in range(57)], LARGE * scale)
    table = np.random.default_rng(0).random((len(by), 10)) < np.linspace(0.3, 0.4, 10)
    shared = {"values": "errors", "by": by}
    return {
        "`certify`, micro": partial(certify, table[:, 0], **shared),
        "`certify`, macro, with slices": partial(
            certify, table[:, 0], average="macro", slices=True, **shared
        ),
        "`compare`": partial(compare, table[:, 0], table[:, 1], **shared),
        "`rank`, 10 candidates": partial(rank, table, **shared),
    }


def timings() -> Iterator[Row]:
    larger = works(10)
    for name, usual in works(1).items():
        yield within(f"{name}, 57 subtasks", usual, 0.2)
        yield next(tenfold(f"{name}, 57 subtasks", usual, larger[name]))


def rows() -> Iterator[Row]:
    return without_targets(timings())


if __name__ == "__main__":
    print("| setting | average | iclbound | Hoeffding | the harness | Hoeffding's examples |")
    print("|---|---|--:|--:|--:|--:|")
    for name, setting in SETTINGS.items():
        for average in ("micro", "macro"):
            print(
                f"| {name} | {average} | {' | '.join(tightness(*setting, average))} |", flush=True
            )
