"""What it costs to import the package, and to answer from the command line."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from harness import Row, command, python, within

EXAMPLE = Path(__file__).parent.parent / "examples" / "gpt2_sst2_errors.csv"
TIMED_IMPORT = """
import time, numpy
start = time.perf_counter()
import iclbound
print(time.perf_counter() - start)
"""


def rows() -> Iterator[Row]:
    added = min(float(python("-c", TIMED_IMPORT)()) for _ in range(7))
    yield Row("`import iclbound`, after NumPy", "the limit", added, 0.03, 1)
    certify = command("certify", EXAMPLE, "--values", "errors")
    yield within("`iclbound certify`, the example", certify, 0.5)
