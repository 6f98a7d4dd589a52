"""Sum up the trials of `check`, with what matters most first."""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import get_args

from iclbound._support.printing import decimal
from iclbound.formulas import Formula
from iclbound.testing.cases import Kind
from iclbound.testing.trials import Trial

_SIZES = (1e-15, 1e-12, 1e-9, 1e-6, 1e-3)
_CHANCE_OF_A_FALSE_REGION = 1e-4


@dataclass(frozen=True)
class Report:
    """How an implementation did. Print it to read it. `unsafe` and `inaccurate` count cases."""

    formula: str
    tolerance: float
    cases: int
    everyday_cases: int
    unsafe: int
    inaccurate: int
    worst: Trial
    worst_unsafe: Trial | None
    """The largest error on the unsafe side: among everyday cases, if any of them is unsafe."""
    smallest_failure: Trial | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def report(
    formula: Formula,
    tolerance: float,
    trials: list[Trial],
    drawn: int,
    smallest_failure: Trial | None,
) -> Report:
    """Count the trials, and write the report. Of `drawn` cases, they are those with a value."""
    everyday = [trial for trial in trials if trial.kind == "everyday"]
    unsafe = [trial for trial in trials if trial.unsafe]
    inaccurate = sum(trial.inaccurate for trial in trials)
    lines = [
        f"{formula.name}: {sum(t.fails for t in everyday)} of {len(everyday)} everyday cases fail, "
        f"and {sum(t.fails for t in trials)} of all {len(trials)}.",
        *_everyday_failures(everyday),
        "",
        *_table_of_errors([trial for trial in trials if trial.answered]),
        f"In all, {len(unsafe)} are on the unsafe side, and {inaccurate} are beyond the tolerance "
        f"of {tolerance:g} or have no answer.",
        *_other_failures(trials),
    ]
    if drawn > len(trials):
        lines.append(f"{drawn - len(trials)} more were left out, as the reference has no value.")
    if smallest_failure:
        lines.append(f"Smallest failing input: {smallest_failure}")
    return Report(
        formula=formula.name,
        tolerance=tolerance,
        cases=len(trials),
        everyday_cases=len(everyday),
        unsafe=len(unsafe),
        inaccurate=inaccurate,
        worst=max(trials, key=lambda trial: trial.error),
        worst_unsafe=_worst(t for t in everyday if t.unsafe) or _worst(unsafe),
        smallest_failure=smallest_failure,
        text="\n".join(lines),
    )


def _worst(trials: Iterable[Trial]) -> Trial | None:
    return max(trials, key=lambda trial: trial.error, default=None)


def _everyday_failures(everyday: list[Trial]) -> Iterator[str]:
    failures = [trial for trial in everyday if trial.fails and trial.answered]
    unsafe, worst = _worst(trial for trial in everyday if trial.unsafe), _worst(failures)
    if unsafe:
        yield f"Worst unsafe everyday case, off by {unsafe.error:.2g} of the value: {unsafe}"
    if worst and worst is not unsafe:
        yield f"Worst everyday case, off by {worst.error:.2g} of the value: {worst}"
    if worst:
        # Mere rounding errors may fail too, and would blur where the real fault lies.
        largest = [trial for trial in failures if trial.error >= worst.error / 1000]
        if regions := list(_regions(largest, everyday)):
            yield f"The {len(largest)} largest everyday errors all have {' and '.join(regions)}."


def _regions(some: list[Trial], everyday: list[Trial]) -> Iterator[str]:
    """Name each argument whose values in these trials lie closer together than chance explains."""
    for name, first in some[0].arguments.items():
        if isinstance(first, list):
            continue
        values = [trial.arguments[name] for trial in some]
        low, high, count = min(values), max(values), len(values)
        share = sum(low <= trial.arguments[name] <= high for trial in everyday) / len(everyday)
        if share < 0.6 and count * share ** (count - 1) < _CHANCE_OF_A_FALSE_REGION:
            yield f"{name} between {decimal(low, 'lower', 3)} and {decimal(high, 'upper', 3)}"


def _table_of_errors(answered: list[Trial]) -> Iterator[str]:
    """Tabulate the cases of each kind by the size of their errors."""
    keys = [(bisect.bisect_left(_SIZES, t.error), t.kind, t.unsafe) for t in answered]
    counts = Counter(keys)
    kinds = [kind for kind in get_args(Kind) if any(key[1] == kind for key in counts)]
    yield "relative error" + "".join(f"{kind:>13}  unsafe" for kind in kinds)
    labels = [*(f"up to {size:g}" for size in _SIZES), "greater"]
    for size in sorted({key[0] for key in counts}):
        pairs = ((counts[size, kind, False], counts[size, kind, True]) for kind in kinds)
        yield f"{labels[size]:<14}" + "".join(f"{a + b:>13}{b:>8}" for a, b in pairs)


def _other_failures(trials: list[Trial]) -> Iterator[str]:
    """Describe the failures at extreme and degenerate inputs, and those with no answer."""
    for kind in ("extreme", "degenerate"):
        failures = [t for t in trials if t.kind == kind and t.fails and t.answered]
        if failures:
            yield f"Wrong on {len(failures)} {kind} inputs, at worst {_worst(failures)}"
    causes: dict[str, list[Trial]] = {}
    for trial in trials:
        if not trial.answered:
            raised = isinstance(trial.returned, Exception)
            cause = type(trial.returned).__name__ if raised else "No number"
            causes.setdefault(cause, []).append(trial)
    for cause, group in causes.items():
        usual = [trial for trial in group if trial.kind == "everyday"]
        example = (usual or group)[0]
        yield f"{cause} on {len(group)} inputs ({len(usual)} everyday), such as {example}"
