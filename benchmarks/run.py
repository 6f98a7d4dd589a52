"""Prints the speed table: ``python benchmarks/run.py [AREA ...]``. Exits 1 if a target is missed.

Each area is a module here whose ``rows()`` yields `harness.Row`.
"""

import os
import sys
from importlib import import_module

AREAS = (
    "bounds",
    "gaffke",
    "certify",
    "subtasks",
    "commands",
    "reading",
    "audit",
    "blr",
    "policy",
    "experiments",
    "gradients",
    "compiled",
    "lm",
    "verify",
    "startup",
)


def main() -> int:
    # The rivals get one thread too; they read these when they are imported.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["NPROC"] = "1"
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
    import harness
    import iclbound

    print(f"Vector instructions: {iclbound.simd_path()}\n\n{harness.HEADER}")
    missed = False
    for area in sys.argv[1:] or AREAS:
        for row in import_module(area).rows():
            print(row, flush=True)
            missed |= row.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
