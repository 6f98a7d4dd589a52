"""`certify`: choose the method that fits a table."""

from __future__ import annotations

from collections.abc import Mapping

from numpy.typing import ArrayLike

from iclbound._support.checks import probability
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.checked import check_table
from iclbound.certificates.gate import requested_gate
from iclbound.certificates.inputs import Ids, TableLike
from iclbound.certificates.methods.benchmark import Benchmark
from iclbound.certificates.methods.binomial import Binomial
from iclbound.certificates.methods.mean import Mean
from iclbound.certificates.methods.prior import Weighted
from iclbound.certificates.risk import RiskCertificate
from iclbound.certificates.subtasks import needs_subtasks


@keeps_subnormals
def certify(
    table: TableLike,
    *,
    values: str | None = None,
    delta: float = 0.05,
    scale: tuple[float, float] | None = None,
    reduce: str | None = None,
    ids: Ids = None,
    clusters: bool = False,
    by: Ids = None,
    average: str | None = None,
    slices: bool = False,
    tried: int | None = None,
    log_prior: ArrayLike | Mapping[str, float] | None = None,
    pick: str | int | None = None,
    two_sided: bool = False,
    holdout: bool = False,
    seed: int = 0,
    max_risk: float | None = None,
    min_score: float | None = None,
    require: str | None = None,
    every_slice: bool = False,
) -> RiskCertificate:
    """Bound the true risk of every candidate at once, and report the best.

    With probability 1 - delta over independent examples, no candidate's true risk exceeds its
    bound. One 0 or 1 for each example gets the exact binomial limit, and other results Gaffke's
    bound on their mean.

    Parameters
    ----------
    table
        A vector, a matrix (rows are examples, columns are candidates), a mapping from names to
        vectors, a data frame, a results table, a path or a list of paths. A matrix's candidates
        are named "0", "1", ...
    values
        "errors" or "correct" (0 or 1 only), "losses" or "scores" (anywhere in [0, 1]). Required
        unless the table is a log that states it.
    delta
        The probability that the certificate is wrong. A gate takes at most 0.5.
    scale
        The least and the greatest possible loss or score, such as (1, 5), if not 0 and 1.
    reduce
        What to make of the rows of one id, such as "pass@5"; by default, their mean.
    ids
        An id for each row, or the name of the column of ids. Rows with the same id are one example.
    clusters
        Declares that the number of rows per id may vary and does not depend on the results.
    by
        A subtask for each row, or the name of their column. Logs of several tasks need none. The
        bound is then on the average over these subtasks, whose sizes were fixed in advance.
    average
        "micro" weighs subtasks by their sizes, and "macro" equally. By default, what the logs
        declare, or else "micro".
    slices
        Also bound the risk on each subtask. These bounds share half of delta.
    tried
        The number of candidates tried on these examples, if the table holds only some of them. By
        default, its columns and any candidates that `read_table` was told to ignore. A count does
        not cover prompts that were written after seeing these results.
    log_prior
        In place of a count: each candidate's ln P, in order or by name, for a probability P over
        all possible candidates that was fixed before the data. This covers any way to find them.
    pick
        The name or position of the candidate to report instead of the best.
    two_sided
        Also bound the risks from below. Each side then gets half of delta.
    holdout
        Spend half of delta on the winner of a fifth of the examples, tested on the rest. This pays
        with hundreds of similar candidates.
    seed
        Chooses that fifth, or how subtasks are dealt into rounds. Trying several seeds voids
        the bound.
    max_risk, min_score
        Make the certificate a gate, which is true if the bound meets this limit. With a `scale`
        the limit is in its units.
    require
        Whether "any" or "all" of several candidates must meet the limit, if none is picked.
    every_slice
        The limit must be met on each subtask too. This implies `slices`.

    Raises
    ------
    ValueError
        If a cell or an argument is out of range; if ids have unequal numbers of rows without
        `clusters`; if `tried` is below the number of columns, or above it with `holdout`; or if
        missing results were counted as failures and `two_sided` is set. The limits are 1e6
        candidates, 1e11 cells, 1e8 results from an iterator, 1e15 for `tried` and 2**32 - 1 for
        `seed`. A benchmark may have 100,000 subtasks, 20,000 candidates and 20,000 slices in all.

    Examples
    --------
    >>> round(certify([0] * 25, values="errors").upper, 12)
    0.112928145007
    >>> scores = {"terse": [0.9, 1.0] * 50, "wordy": [0.5, 0.9] * 50}
    >>> certificate = certify(scores, values="scores")
    >>> certificate.best, round(certificate.score_at_least, 2)
    ('terse', 0.91)
    """
    delta = probability("delta", delta)
    gate = requested_gate(delta, require, max_risk=max_risk, min_score=min_score)
    if every_slice and gate is None:
        raise ValueError("every_slice (--every-slice) needs a limit: give max_risk or min_score")
    options = {"scale": scale, "reduce": reduce, "by": by}
    checked = check_table(
        table, values, ids, clusters, subtasks=True, average=average, seed=seed, **options
    )
    picked = checked.picked(pick, gate)
    if checked.strata is not None:
        if holdout or log_prior is not None:
            raise ValueError("holdout and log_prior do not allow for subtasks: leave them out")
        return Benchmark.of(
            checked,
            delta,
            checked.tried(tried),
            picked,
            two_sided=bool(two_sided),
            slices=bool(slices or every_slice),
            every_slice=bool(every_slice),
        ).held_to(gate)
    if slices or every_slice:
        raise ValueError(needs_subtasks("slices (--slices)"))
    if log_prior is not None:
        if tried is not None or two_sided or holdout:
            raise ValueError("log_prior (--log-prior) excludes tried, two_sided and holdout")
        return Weighted.of(checked, delta, log_prior, picked).held_to(gate)
    method = Mean if checked.errors is None else Binomial
    certificate = method.of(
        checked, delta, checked.tried(tried), picked, bool(two_sided), seed if holdout else None
    )
    return certificate.held_to(gate)
