"""A gate on a new prompt or model, for test suites."""

from __future__ import annotations

from typing import Any

from iclbound.certificates import compare
from iclbound.certificates.inputs import TableLike
from iclbound.certificates.methods.comparison import Comparison
from iclbound.certificates.planning import estimated_pairs


def assert_no_regression(
    new: TableLike, old: TableLike, *, values: str, margin: float, **options: Any
) -> Comparison:
    """Fail unless `new` is shown to be at most `margin` worse than `old`; return the certificate.

    This is ``compare(new, old, max_regression=margin)``, and takes its other arguments.

    Raises
    ------
    AssertionError
        If that is not shown. The message says whether more examples are likely to help.

    Examples
    --------
    >>> old = [1, 1, 1, 0] * 50
    >>> assert_no_regression([1] * 10 + old[10:], old, values="correct", margin=0.02).gained
    2
    """
    __tracebackhide__ = True
    result = compare(new, old, values=values, max_regression=margin, **options)
    if result.passed:
        return result
    raise AssertionError(
        f"A regression of more than {margin} is not ruled out.\n{result}\n"
        f"Of {result.n:,} examples, {result.best} did better on {result.gained:,} and worse on "
        f"{result.lost:,}.\n{_outlook(result, margin)}"
    )


def _outlook(result: Comparison, margin: float) -> str:
    observed = -float(result.units.gain(result.empirical))
    if observed >= margin:
        return f"It was worse by {observed:.4g}, so more examples are unlikely to help."
    advice = "The observed difference is within the margin, so more examples may settle it"
    # The plan is for one 0 or 1 on each example, all from one source.
    if result.units.is_rate and result.rows == result.n and type(result) is Comparison:
        gained, lost = result.gained or 0, result.lost or 0
        rates = (gained + lost) / result.n, (gained - lost) / result.n
        needed = estimated_pairs(*rates, margin - observed, 0.8, result.share)
        advice += f": at these rates, about {float(f'{needed:.2g}'):,.0f} fresh ones would pass"
        advice += " four times in five"
    return f"{advice}."
