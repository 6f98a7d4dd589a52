"""Lower bounds on a classifier's precision, recall and F1."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import isnan
from typing import TYPE_CHECKING

import numpy as np

from iclbound._core import certificates as core
from iclbound._support.checks import between, probability, whole_number
from iclbound._support.frames import to_frame
from iclbound._support.printing import decimal, percent
from iclbound._support.subnormals import keeps_subnormals
from iclbound.certificates.columns import ColumnsCertificate, fields_of, table_of_vectors
from iclbound.certificates.fields import Unit, Whole
from iclbound.certificates.findings import Finding, Findings
from iclbound.certificates.gate import Gate, requested_gate
from iclbound.certificates.inputs import TableLike
from iclbound.certificates.methods.binomial import MOST_VERIFIED_TERMS
from iclbound.certificates.script import Script, record
from iclbound.certificates.units import allowing_for, safe_float
from iclbound.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

_BOUNDS = 3
_LIMITS = {"min_precision": "precision", "min_recall": "recall", "min_f1": "F1"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Classifier(ColumnsCertificate):
    """Bounds on precision, recall and F1 for the label `positive`, which all hold at once.

    Attributes
    ----------
    true_positives, false_positives, false_negatives
        The counts that they rest on.
    overlap_at_least
        A bound on J, the true positives' share of those three. F1 is 2 J / (1 + J).
    """

    method_names = ("classifier",)
    gate_options = tuple(_LIMITS)
    taken_as_given = "The counts were taken as given: add --data FILE to check them too."

    positive: str
    true_positives: Whole
    false_positives: Whole
    false_negatives: Whole
    precision_at_least: Unit
    recall_at_least: Unit
    f1_at_least: Unit
    overlap_at_least: Unit

    def _counts(self) -> tuple[int, int, int]:
        return self.true_positives, self.false_positives, self.false_negatives

    def _measures(self) -> dict[str, tuple[float, float]]:
        """Return each measure's observed value, which is 0 where it has none, and its bound."""
        hits = self.true_positives
        called, positives, _ = _denominators(*self._counts())
        return {
            "precision": (hits / max(called, 1), self.precision_at_least),
            "recall": (hits / max(positives, 1), self.recall_at_least),
            "F1": (2 * hits / max(called + positives, 1), self.f1_at_least),
        }

    def own_theorem(self) -> str:
        return "classifier_valid"

    def claim(self) -> str:
        return (
            f"the precision for {self.positive!r} is at least "
            f"{percent(self.precision_at_least, 'lower')}, the recall at least "
            f"{percent(self.recall_at_least, 'lower')} and F1 at least "
            f"{decimal(self.f1_at_least, 'lower', 4)} on examples drawn the same way"
            f"{allowing_for(self.tried)}"
        )

    def summary(self) -> str:
        counts = "{:,} true positives, {:,} false positives and {:,} false negatives. "
        return counts.format(*self._counts()) + super().summary()

    def findings(self) -> Findings:
        gated = self.gate and _LIMITS[self.gate.option]
        lines = [
            Finding(name, observed, Decimal(bound), None, name == gated)
            for name, (observed, bound) in self._measures().items()
        ]
        return Findings("measure", "value", lines, limit=self.limit)

    def to_frame(self) -> DataFrame:
        rows = self._measures().items()
        return to_frame([{"measure": name, "empirical": x, "lower": y} for name, (x, y) in rows])

    def shares(self) -> Iterator[tuple[str, float, int]]:
        yield "share", self.share, _BOUNDS * self.tried

    def decided(self, gate: Gate) -> Gate:
        name = _LIMITS[gate.option]
        return gate.decided(name, Decimal(self._measures()[name][1]))

    def workload(self, evidence: Table | None) -> Iterator[tuple[int, int, str]]:
        terms = min(self.true_positives, self.false_positives + self.false_negatives)
        yield _BOUNDS * terms, MOST_VERIFIED_TERMS, "terms of binomial tails"

    def faults(self, evidence: Table | None) -> Iterator[str]:
        yield from super().faults(evidence)
        if len(self.columns) != 2 or sum(self._counts()) > self.n:
            yield "its counts do not fit two columns of n examples"
        if evidence is not None and self.positive not in evidence.labels:
            yield f"the data have no label {self.positive!r}"
        if evidence is not None and _counted(evidence, self.positive) != self._counts():
            yield "its counts are not those of the data"

    def write_proof(self, script: Script, evidence: Table | None) -> None:
        for name, (_, bound) in self._measures().items():
            script.bound(name.lower(), bound, name, upper=False)
        bounds = self.precision_at_least, self.recall_at_least, self.overlap_at_least
        precision, recall, overlap = (
            record(among=among, at_least=bound)
            for among, bound in zip(_denominators(*self._counts()), bounds, strict=True)
        )
        script.conclude(
            "Classifier",
            self.plan(),
            hits=self.true_positives,
            precision=precision,
            recall=recall,
            overlap=overlap,
            f1=self.f1_at_least,
        )


def _denominators(hits: int, false_positives: int, false_negatives: int) -> tuple[int, int, int]:
    return hits + false_positives, hits + false_negatives, hits + false_positives + false_negatives


def _meanings(labels: Iterable[str]) -> list[float | str]:
    """One column may say 1 or "spam" where the other says 1.0, True or "Spam"."""
    from iclbound.readers.spelling import cell_value

    values = ((label, cell_value(label)) for label in labels)
    return [label.casefold() if value is None or isnan(value) else value for label, value in values]


def _counted(table: Table, positive: str) -> tuple[int, int, int]:
    """Count true positives, false positives and false negatives. A missing prediction is wrong."""
    if np.isnan(table.cells[:, 0]).any():
        raise ValueError("a true label is missing: every example needs one")
    wanted, *meanings = _meanings([positive, *table.labels])
    spellings = [at for at, meaning in enumerate(meanings) if meaning == wanted]
    is_positive, is_called = np.isin(table.cells, spellings).T
    is_called = np.where(np.isnan(table.cells[:, 1]), ~is_positive, is_called)
    hits = int(np.count_nonzero(is_positive & is_called))
    return hits, int(is_called.sum()) - hits, int(is_positive.sum()) - hits


def _positive_label(table: Table, positive: Hashable) -> str:
    """Return the label's text, refusing columns whose labels cannot be matched with each other."""
    from iclbound.readers.spelling import cell_text
    from iclbound.readers.wording import listed, quoted

    wanted, *meanings = _meanings([cell_text(positive), *table.labels])
    found: list[str] = []
    in_columns = []
    for column in table.cells.T:
        used = np.unique(column[~np.isnan(column)]).astype(int).tolist()
        alike = [table.labels[at] for at in used if meanings[at] == wanted]
        if len(alike) > 1:
            raise ValueError(
                f"the labels {listed(alike)} may all mean {positive!r}: spell it one way"
            )
        found += alike
        in_columns.append({meanings[at] for at in used})
    if not found:
        raise ValueError(f"positive is {positive!r}, but the labels are {listed(table.labels)}")
    truths, predictions = in_columns
    if scores := [one for one in predictions - truths if isinstance(one, float) and one % 1]:
        raise ValueError(
            f"{quoted(table.names[1])} holds scores such as {max(scores)}, not labels: apply a "
            "threshold that was fixed in advance"
        )
    if len(truths) > 1 and truths.isdisjoint(predictions):
        raise ValueError(f"{listed(table.names)} have no label in common: spell them alike")
    return found[0]


@keeps_subnormals
def certify_classifier(
    truth: TableLike,
    predicted: TableLike | None = None,
    *,
    positive: Hashable,
    delta: float = 0.05,
    tried: int = 1,
    min_precision: float | None = None,
    min_recall: float | None = None,
    min_f1: float | None = None,
) -> Classifier:
    """Bound precision, recall and F1 from below, all at once, for the label `positive`.

    `truth` and `predicted` have a label for each independent example, or `truth` is a `Table` of
    both. `tried` counts the classifiers, and the thresholds, from which this one was picked. Limits
    make the certificate a gate, which passes if all are met. Its `gate` is the limit that is missed
    by the most, or else met by the least.

    Raises
    ------
    ValueError
        If a label is missing, an example has several rows, or `positive` is not among the labels.

    Examples
    --------
    >>> truth = ["spam"] * 100 + ["ham"] * 400
    >>> predicted = ["spam"] * 90 + ["ham"] * 405 + ["spam"] * 5
    >>> result = certify_classifier(truth, predicted, positive="spam")
    >>> round(result.precision_at_least, 3), round(result.recall_at_least, 3)
    (0.875, 0.817)
    """
    delta, tried = probability("delta", delta), whole_number("tried", tried)
    limits = {"min_precision": min_precision, "min_recall": min_recall, "min_f1": min_f1}
    asked = (requested_gate(delta, None, **{option: limit}) for option, limit in limits.items())
    gates = [gate for gate in asked if gate is not None]
    for gate in gates:
        between(gate.option, gate.limit, 0, 1)
    table = truth
    if not (isinstance(table, Table) and table.labels and predicted is None):
        table = table_of_vectors({"truth": truth, "predicted": predicted}, "labels")
    fields, label = fields_of(table, tried), _positive_label(table, positive)
    counts, share = _counted(table, label), core.share_of(delta, _BOUNDS * tried)
    precision, recall, overlap = (
        core.checked_binomial(np.array(counts[:1]), among, share, False)[0] if counts[0] else 0.0
        for among in _denominators(*counts)
    )
    exact_f1 = 2 * Fraction(overlap) / (1 + Fraction(overlap))
    certificate = Classifier(
        **fields,
        method="classifier",
        delta=delta,
        share=share,
        positive=label,
        true_positives=counts[0],
        false_positives=counts[1],
        false_negatives=counts[2],
        precision_at_least=precision,
        recall_at_least=recall,
        f1_at_least=safe_float(exact_f1, upward=False),
        overlap_at_least=overlap,
    )
    outcomes = map(certificate.decided, gates)
    nearest = min(outcomes, key=lambda one: (one.passed, one.reached - one.limit), default=None)
    return certificate.held_to(nearest)
