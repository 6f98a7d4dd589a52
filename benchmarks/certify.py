"""The speed of each certificate, input checks and the data's hash included."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

import certify_rivals as rivals
from harness import Row, race, tenfold, within, without_targets
from iclbound import certificates
from iclbound.certificates import certify, certify_mixture, certify_sequence

RANDOM = np.random.default_rng(0)
SHAPE = 100_000, 20


def errors_of(*shape: int) -> np.ndarray:
    return (RANDOM.random(shape) < RANDOM.uniform(0.1, 0.3, shape[1:])).astype(np.int64)


def losses_of(*shape: int) -> np.ndarray:
    return RANDOM.beta(0.5, 4, shape)


def row(work, ours, against, theirs) -> Row:
    return race(work, ours, {against: theirs}, rounds=3)


def selection() -> Iterator[Row]:
    for size, table in {
        "200 x 1e4": errors_of(200, 10_000),
        "1e6 x 100": RANDOM.integers(0, 2, (1_000_000, 100), np.int8),
    }.items():
        ours, theirs = partial(certify, table, values="errors"), partial(rivals.binomial, table)
        yield row(f"`certify`, {size} errors", ours, "SciPy", theirs)


def methods() -> Iterator[Row]:
    table, ids = losses_of(*SHAPE), RANDOM.integers(0, SHAPE[0] // 4, SHAPE[0])
    clustered = partial(certify, ids=ids, clusters=True)
    against_first = partial(certificates.compare_to_baseline, baseline=0)
    # Gaffke's walks take nearly all the time of these three, and gaffke.py races those.
    for work, ours in (
        ("`certify`", certify),
        ("`certify` in clusters", clustered),
        ("`compare_to_baseline`", against_first),
    ):
        yield within(f"{work}, 1e5 x 20 losses", partial(ours, table, values="losses"), 1.5)
    for work, ours, theirs in (
        ("`certify_mixture`", certify_mixture, rivals.mixture),
        ("`certify_sequence`", certify_sequence, rivals.sequence),
    ):
        timed = partial(ours, table, values="losses")
        yield row(f"{work}, 1e5 x 20 losses", timed, "numba", partial(theirs, table))


def growth() -> Iterator[Row]:
    tall = losses_of(50_000, 20), losses_of(500_000, 20)
    wide = errors_of(200, 5_000), errors_of(200, 50_000)
    against_first = partial(certificates.compare_to_baseline, baseline=0)
    for work, function, values, tables in (
        ("`certify`, 5e4 x 20 losses", certify, "losses", tall),
        ("`certify`, 200 x 5,000 errors", certify, "errors", wide),
        ("`certify_mixture`, 200 x 5,000 errors", certify_mixture, "errors", wide),
        ("`certify_sequence`, 5e4 x 20 losses", certify_sequence, "losses", tall),
        ("`compare_to_baseline`, 5e4 x 20 losses", against_first, "losses", tall),
    ):
        yield from tenfold(work, *(partial(function, table, values=values) for table in tables))


def rows() -> Iterator[Row]:
    vector = RANDOM.beta(2, 5, 10_000)
    yield within("`certify`, 1e4 losses", partial(certify, vector, values="losses"), 0.005)
    for group in (selection, methods, growth):
        yield from without_targets(group())
