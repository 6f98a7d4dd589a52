"""`certify_judged`: a bound by gold labels, tightened by a judge."""

from __future__ import annotations

from iclbound._support.checks import probability
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.arguments import checked_seed
from iclbound.certificates.gate import Gate, requested_gate
from iclbound.certificates.inputs import TableLike, as_table
from iclbound.certificates.judged import JudgedCertificate
from iclbound.certificates.judged_rows import JudgedRows, named_columns, table_of_pair
from iclbound.certificates.methods.graded_judge import GradedJudge
from iclbound.certificates.methods.pass_fail_judge import PassFailJudge
from iclbound.table import FAILURE, Table


def certify_judged(
    judge: TableLike,
    gold: TableLike,
    *,
    values: str | None,
    data: TableLike = None,
    delta: float = 0.05,
    scale: tuple[float, float] | None = None,
    seed: int = 0,
    max_risk: float | None = None,
    min_score: float | None = None,
) -> JudgedCertificate:
    """Bound the risk by gold labels, from a few of them and a judge's results on many more rows.

    The bound holds however biased the judge is, and is tighter the better it agrees with the
    labels. The labelled rows must be a random part of the rows, and at most half of them.

    Parameters
    ----------
    judge, gold
        A result for each row; `gold` is NaN or None where nobody labelled the row. With `data`,
        the names of these two columns.
    values
        What a result means. "errors" and "correct" (0 or 1 only) get the pass/fail bound, and
        "losses" and "scores" the graded one.
    data
        A path, a data frame or a mapping that holds both columns.
    delta
        The probability that the bound is wrong.
    scale
        The least and the greatest possible result of both columns, if not 0 and 1.
    seed
        For graded results, what deals the unlabelled rows out to the labels.
    max_risk, min_score
        A limit, which makes the certificate a gate.

    Raises
    ------
    ValueError
        If a result is out of range, the judge lacks one, an example has several rows, or none or
        more than half of the rows are labelled. A pass/fail judge takes up to 2,000,000 rows, and a
        `delta` of at least 1e-5.

    Examples
    --------
    >>> judge = [1, 1, 1, 0] * 500
    >>> gold = judge[:100] + [None] * 1900
    >>> round(certify_judged(judge, gold, values="correct").score_at_least, 2)
    0.72
    """
    gate = requested_gate(delta, None, max_risk=max_risk, min_score=min_score)
    options = {"scale": scale, "values": values if values in tuple(FAILURE) else None}
    if data is None:
        table = table_of_pair(judge, gold, options)
    elif not (isinstance(judge, str) and isinstance(gold, str)):
        raise TypeError("with data, judge and gold must be the names of two of its columns")
    else:
        table = as_table(data, {**options, "columns": named_columns(judge, gold)})
    return certify_columns(table, values, delta, seed, gate)


@keeps_subnormals
def certify_columns(
    table: Table, values: str | None, delta: float, seed: int, gate: Gate | None
) -> JudgedCertificate:
    """Certify a table whose columns are the judge and the gold labels."""
    delta, seed = probability("delta", delta), checked_seed(seed)
    rows = JudgedRows.of(table, values)
    if gate is not None:
        gate.check(rows.both.units)
    if rows.both.units.is_rate:
        return PassFailJudge.of(rows, delta).held_to(gate)
    return GradedJudge.of(rows, delta, seed).held_to(gate)
