"""`iclbound certify`, `compare` and `plan`, beside short scripts that print the same bounds."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from harness import Row, command, python, race, without_targets

EXAMPLE = Path(__file__).parents[1] / "examples" / "gpt2_sst2_errors.csv"

READ = """
import sys, numpy as np
names = open(sys.argv[1]).readline().strip().split(",")
table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, dtype=np.int8)
assert table.min() >= 0 and table.max() <= 1
n, tried = table.shape
"""
CERTIFY = f"""{READ}
from scipy.special import betainccinv
counts = table.sum(axis=0)
print(*zip(names, betainccinv(counts + 1, n - counts, 0.05 / tried)), sep="\\n")
"""
# A difference of two errors has three values, so a fine grid of bets needs no optimiser.
COMPARE = f"""{READ}
bets = np.linspace(1e-4, 0.9999, 10_000)
logs = np.log1p(-np.outer([0, 0.5, 1], bets))
for name, column in zip(names[1:], table.T[1:]):
    counts = np.bincount(column - table[:, 0] + 1, minlength=3)
    upper, lower = (
        2 * (-np.expm1((side @ logs + np.log(0.025 / (tried - 1))) / n) / bets).min() - 1
        for side in (counts, counts[::-1])
    )
    print(name, -lower, upper)
"""
PLAN = """
import numpy as np
from scipy.special import bdtr, bdtrik
n = np.arange(1, 1000)
print(n[~(bdtr(np.floor(bdtrik(0.05, n, 0.1)), n, 0.05) >= 0.8)].max() + 1)
"""


def races() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "large.csv")
        errors = np.random.default_rng(0).random((200_000, 20)) < 0.2
        header = ",".join(f"prompt_{column:02}" for column in range(20))
        np.savetxt(large, errors, "%d", ",", header=header, comments="")
        for size, file in (("the example", EXAMPLE), ("2e5 x 20 errors", large)):
            ours = command("certify", file, "--values", "errors")
            theirs = {"a SciPy script": python("-c", CERTIFY, file)}
            yield race(f"`iclbound certify`, {size}", ours, theirs, rounds=4)
            ours = command("compare", file, "--values", "errors", "--baseline", "prompt_00")
            theirs = {"a NumPy script": python("-c", COMPARE, file)}
            yield race(f"`iclbound compare`, {size}", ours, theirs, rounds=4)
    ours = command("plan", "--target", 0.1, "--expected-risk", 0.05)
    yield race("`iclbound plan`", ours, {"a SciPy script": python("-c", PLAN)}, rounds=4)


def rows() -> Iterator[Row]:
    return without_targets(races())
