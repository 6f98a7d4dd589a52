"""Gaffke's bound on gold labels, each corrected by a judge's graded scores.

A label's loss is lowered by half of the amount by which the judge puts its row above a block of
unlabelled rows. That leaves its mean as it was, and takes out much of its variance.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from iclbound._core import certificates as core
from iclbound._support.arrays import Floats
from iclbound.certificates.arguments import shuffler
from iclbound.certificates.candidates import MOST_VERIFIED_LOSSES, Candidate
from iclbound.certificates.fields import Share, Unit, Whole
from iclbound.certificates.judged import JudgedCertificate, judged_fields
from iclbound.certificates.judged_rows import JudgedRows
from iclbound.certificates.means import bound_mean, seen_of_mean, workload_of_walks
from iclbound.certificates.script import Script, record


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GradedJudge(JudgedCertificate):
    """A bound on the mean gold loss, helped by a judge's scores.

    Attributes
    ----------
    seed
        What dealt the unlabelled rows into a block for each label.
    corrected_upper, bet
        The bound on the corrected losses, in [0, 1], and its bet if betting stood in for the walk.
    """

    method_names = ("graded_judge",)
    is_pass_fail = False

    seed: Whole
    corrected_upper: Unit
    bet: Share | None = None

    @classmethod
    def of(cls, rows: JudgedRows, delta: float, seed: int) -> Self:
        """Certify the rows."""
        losses = corrected_losses(rows, seed)
        found, alone = bound_mean(losses, delta), bound_mean(rows.gold(), delta)
        risk = Candidate(rows.both.names[1], _risk(found.empirical), None, _risk(found.upper))
        chosen = "The seed that deals out the rows was not chosen by looking at the results."
        return cls(
            **judged_fields(rows, risk, alone.upper, delta, chosen),
            method="graded_judge",
            share=delta,
            seed=seed,
            corrected_upper=found.upper,
            bet=found.bet,
        )

    def own_theorem(self) -> str:
        return "graded_judge_valid"

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "share", self.share, 1

    def estimate(self, rows: JudgedRows | None) -> float | None:
        return None if rows is None else _risk(float(corrected_losses(rows, self.seed).mean()))

    def workload(self, evidence: Any) -> Iterator[tuple[int, int, str]]:
        yield self.n, MOST_VERIFIED_LOSSES, "gold labels"
        yield workload_of_walks(self.bet is None, self.n)

    def write_proof(self, script: Script, evidence: JudgedRows) -> None:
        seen = seen_of_mean(script, corrected_losses(evidence, self.seed), self.bet)
        claimed = script.bound("corrected", self.corrected_upper, "the corrected losses")
        block = self.unlabelled // self.n
        script.conclude(
            "GradedJudge",
            {"n": self.n, "block": block, "delta": self.delta, "share": self.share},
            found=record(seen=seen, claimed=claimed),
            upper=script.bound("upper", self.upper_of(self.candidates[0]), repr(self.best)),
        )


def corrected_losses(rows: JudgedRows, seed: int) -> Floats:
    """Return (2 gold + 1 - judge + its block's mean) / 4 for each label, rounded up.

    Shuffling makes the blocks alike even if the file was sorted by its results. The few rows that
    would make them unequal are left over. See ``proofs/Float/Certificates/GradedJudge.v``.
    """
    n = len(rows.labelled)
    dealt = shuffler(seed).permutation(rows.others)[: len(rows.others) // n * n]
    blocks = _means(rows.judge()[dealt].reshape(n, -1))
    complements = np.empty((1, n))
    core.scaled_losses(
        rows.judge(upward=False)[None, rows.labelled].copy(), 1, 0, True, complements
    )
    gold = rows.gold()
    return _means(np.column_stack([gold, gold, complements[0], blocks]))


def _means(losses: Floats) -> Floats:
    """Return the mean of each row, rounded up."""
    means, width = np.empty((len(losses), 1)), losses.shape[1]
    core.group_means(losses, np.zeros(width, np.int64), np.array([width]), True, means)
    return means[:, 0]


def _risk(corrected: float) -> float:
    """Return the risk that a mean of the corrected losses stands for, within [0, 1]."""
    # Between 1/4 and 3/4 both operations are exact.
    return min(1.0, max(0.0, 2 * corrected - 0.5))
