"""The speed of each certificate, input checks and the data's hash included."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import certify_rivals as rivals
from harness import Row, race, tenfold
from iclbound import Certificate, certificates
from iclbound.certificates import certify, certify_mixture, certify_sequence

RANDOM = np.random.default_rng(0)
SIZES = {"200 x 20": (200, 20), "1e5 x 20": (100_000, 20)}


def errors_of(*shape: int) -> np.ndarray:
    return (RANDOM.random(shape) < RANDOM.uniform(0.1, 0.3, shape[1:])).astype(np.int64)


def losses_of(*shape: int) -> np.ndarray:
    return RANDOM.beta(0.5, 4, shape)


def row(work, ours, against, theirs, *targets) -> Row:
    return race(work, ours, {against: theirs}, *targets, rounds=3)


def selection() -> Iterator[Row]:
    for size, targets in ((200, ()), (10_000, (3, 2))):
        vector = RANDOM.beta(2, 5, size)
        ours, theirs = partial(certify, vector, values="losses"), partial(rivals.betting, vector)
        yield row(f"`certify`, {size:,} real-valued losses", ours, "numba", theirs, *targets)
    for size, table in {
        "200": errors_of(200),
        "200 x 1e4": errors_of(200, 10_000),
        "1e6 x 100": RANDOM.integers(0, 2, (1_000_000, 100), np.int8),
    }.items():
        ours, theirs = partial(certify, table, values="errors"), partial(rivals.binomial, table)
        yield row(f"`certify`, {size} errors", ours, "SciPy", theirs)
    for size, shape in SIZES.items():
        for values, table, against, plain, holdout in (
            ("errors", errors_of(*shape), "SciPy", rivals.binomial, rivals.binomial_holdout),
            ("losses", losses_of(*shape), "numba", rivals.betting_table, rivals.betting_holdout),
        ):
            work, ours = f"`certify`, {size} {values}", partial(certify, table, values=values)
            yield row(work, ours, against, partial(plain, table))
            both = partial(ours, two_sided=True), against, partial(plain, table, two_sided=True)
            yield row(f"{work}, two-sided", *both)
            held = partial(ours, holdout=True), against, partial(holdout, table)
            yield row(f"{work}, holdout", *held)


def frames() -> Iterator[Row]:
    for size, shape in SIZES.items():
        frame = pd.DataFrame(errors_of(*shape)).add_prefix("prompt_")
        yield row(
            f"`certify`, a data frame of {size} errors",
            partial(certify, frame, values="errors"),
            "SciPy",
            lambda frame=frame: rivals.binomial(frame.to_numpy()),
        )
        table, numbers = losses_of(*shape), RANDOM.integers(0, len(frame) // 4, len(frame))
        for kind, ids in (("numbered", numbers), ("named", [f"q{i}" for i in numbers])):
            yield row(
                f"`certify`, {size} losses in {kind} clusters",
                partial(certify, table, values="losses", ids=ids, clusters=True),
                "pandas and numba",
                partial(rivals.grouped, pd.DataFrame(table), np.asarray(ids)),
            )


def grids() -> Iterator[Row]:
    for function, rival, sizes in (
        (certify_mixture, rivals.mixture, SIZES | {"200 x 1e4": (200, 10_000)}),
        (certify_sequence, rivals.sequence, SIZES | {"200": (200, 1), "1e5": (100_000, 1)}),
    ):
        for size, shape in sizes.items():
            for values, table in (("errors", errors_of(*shape)), ("losses", losses_of(*shape))):
                ours = partial(function, table, values=values)
                theirs = partial(rival, table, values == "errors")
                yield row(f"`{function.__name__}`, {size} {values}", ours, "numba", theirs)
    stream = losses_of(100_000).tolist()
    for target in (0.16, 0.115):
        ours = partial(certify_sequence, stream, values="losses", stop_at=target)
        theirs = partial(rivals.stopping, stream, target)
        yield row(f"`certify_sequence`, stopping after {ours().n:,}", ours, "Python, numba", theirs)


def comparisons() -> Iterator[Row]:
    for size, shape in SIZES.items():
        table = losses_of(*shape)
        pair = table[:, :2].copy()
        ours = partial(certificates.compare, *pair.T.copy(), values="losses")
        theirs = partial(rivals.against_baseline, pair)
        yield row(f"`compare`, {len(pair):,} pairs", ours, "numba", theirs)
        ours = partial(certificates.compare_to_baseline, table, 0, values="losses")
        theirs = partial(rivals.against_baseline, table)
        yield row(f"`compare_to_baseline`, {size}", ours, "numba", theirs)


def scalars() -> Iterator[Row]:
    ours = partial(certificates.certify_posterior, 0.1, 5.0, 1000)
    yield row("`certify_posterior`", ours, "SciPy", partial(rivals.posterior, 0.1, 5.0, 1000))
    for rates in ((0.1, 0.05), (0.21, 0.2)):
        ours = partial(certificates.examples_needed, *rates)
        yield row(f"`examples_needed`, {ours():,}", ours, "SciPy", partial(rivals.plan, *rates))


def records() -> Iterator[Row]:
    for size, certificate in {
        "20 candidates": certify(errors_of(200, 20), values="errors"),
        "1e4 candidates": certify(losses_of(200, 10_000), values="losses"),
        "a path of 1e5": certify_sequence(errors_of(100_000), values="errors"),
    }.items():
        text, theirs = certificate.to_json(), partial(rivals.to_json, certificate)
        yield row(f"`to_json`, {size}", certificate.to_json, "json", theirs)
        ours, theirs = partial(Certificate.from_json, text), partial(rivals.from_json, text)
        yield row(f"`from_json`, {size}", ours, "json", theirs)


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
    for group in (selection, frames, grids, comparisons, scalars, records, growth):
        yield from group()
