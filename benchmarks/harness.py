"""Times two ways of doing one job, in turns, and says whether a target ratio holds."""

from __future__ import annotations

import ctypes
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import iclbound

Work = Callable[[], object]


def _processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


# Processor time ignores other programs on the machine; it is wrong for threads.
_CLOCK = _processor_time if os.environ.get("BENCHMARK_CLOCK") == "cpu" else time.perf_counter


@dataclass(frozen=True)
class Row:
    """One line of the speed table, in seconds, or in bytes if `memory` is set."""

    work: str
    against: str
    ours: float
    theirs: float
    #: None for a row that is only reported.
    target: float | None
    memory: bool = False

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def missed(self) -> bool:
        return self.target is not None and self.ratio < self.target

    def __str__(self) -> str:
        target = "" if self.target is None else f"{self.target:g}x{' MISSED' * self.missed}"
        show = megabytes if self.memory else duration
        costs = f"{show(self.ours)} | {self.against} | {show(self.theirs)}"
        return f"| {self.work} | {costs} | {self.ratio:.2f}x | {target} |"


HEADER = "| work | cost | against | its cost | ratio | target |\n|---|--:|---|--:|--:|--:|"


def without_targets(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield rows that are worth watching, but on which nothing was promised."""
    return (replace(row, target=None) for row in rows)


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.0f} MB"


def _sample(work: Work, calls: int) -> float:
    start = _CLOCK()
    for _ in range(calls):
        work()
    return (_CLOCK() - start) / calls


def best_times(*works: Work, rounds: int = 15) -> list[float]:
    """Return each one's best time over alternating rounds, after a call that warms it up.

    Work that takes over two seconds is timed only once, and over a minute is not warmed up.
    """
    first = [_sample(work, 1) for work in works]
    warm = [
        took if took > 60 else _sample(work, 1) for work, took in zip(works, first, strict=True)
    ]
    best = list(warm)
    for _ in range(rounds):
        for which, work in enumerate(works):
            if warm[which] <= 2:
                calls = max(1, int(0.02 / max(best[which], 1e-7)))
                best[which] = min(best[which], _sample(work, calls))
    return best


def race(
    work: str,
    ours: Work,
    rivals: dict[str, Work],
    target: float | None = 1.0,
    narrow_target: float | None = None,
    rounds: int = 15,
) -> Row:
    """Time `ours` on one thread against the fastest of `rivals`.

    `narrow_target` applies without AVX-512.
    """
    iclbound.set_threads(1)
    mine, *others = best_times(ours, *rivals.values(), rounds=rounds)
    theirs, against = min(zip(others, rivals, strict=True))
    if narrow_target is not None and iclbound.simd_path() != "avx512":
        target = narrow_target
    return Row(work, against, mine, theirs, target)


def two_threads(work: str, ours: Work) -> Row:
    """Time `ours` on two threads against one."""

    def on(threads: int) -> Work:
        return lambda: (iclbound.set_threads(threads), ours())

    two, one = best_times(on(2), on(1))
    return Row(f"{work}, two threads", "one thread", two, one, 1.7)


def within(work: str, ours: Work, seconds: float, rounds: int = 3) -> Row:
    """Time `ours` on one thread against a limit, where nothing else does its job."""
    iclbound.set_threads(1)
    return Row(work, "the limit", best_times(ours, rounds=rounds)[0], seconds, 1.0)


def _peak_memory(work: Work) -> float:
    """Return the bytes that `work` adds to the resident set at its peak. Needs Linux and glibc."""

    def status(field: str) -> float:
        found = re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
        return 1024.0 * int(found[0])

    # Pages that the allocator kept from earlier work would hide the growth.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    work()
    return status("VmHWM") - before


def tenfold(work: str, usual: Work, larger: Work, growth: float = 10.0) -> Iterator[Row]:
    """Compare time and memory at ten times the size with `growth` times those at the usual size.

    The larger input outgrows a cache, so it is allowed to be 1 / 0.6 of that.
    """
    iclbound.set_threads(1)
    against = f"{growth:g} times the usual size's"
    small, large = best_times(usual, larger, rounds=2)
    yield Row(f"{work}, tenfold", against, large, growth * small, 0.6)
    # Less than a megabyte is lost among the allocator's own pages.
    small, large = (max(_peak_memory(each), 1e6) for each in (usual, larger))
    yield Row(f"{work}, tenfold", against, large, 10 * small, 0.6, memory=True)


def python(*arguments: object) -> Work:
    """Return work that runs a new interpreter, as a rival script or a command does."""
    line = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.check_output(line, stderr=subprocess.DEVNULL)


def command(*arguments: object) -> Work:
    """Return work that runs `iclbound` on the command line."""
    return python("-m", "iclbound", *arguments)
