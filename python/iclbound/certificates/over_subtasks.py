"""What the certificates about a benchmark of subtasks share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from iclbound._support.arrays import Floats
from iclbound.certificates.averages import AverageTest, weighted_mean
from iclbound.certificates.base import MismatchError
from iclbound.certificates.candidates import TableCertificate
from iclbound.certificates.checked import CheckedTable
from iclbound.certificates.fields import Whole
from iclbound.certificates.inputs import Ids, RowLabels, TableLike, is_path
from iclbound.certificates.subtasks import Average, Subtask


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OverSubtasks(TableCertificate):
    """A certificate whose risks are averages over subtasks.

    Attributes
    ----------
    subtasks
        Each one's `name` and number of examples `n`, in order of name.
    average
        "micro" weighs the subtasks by their sizes, and "macro" equally.
    seed
        Shuffles each subtask's examples, in order of id, before they are dealt into rounds.
    """

    subtasks: tuple[Subtask, ...]
    average: Average
    seed: Whole

    @property
    def measure(self) -> str:
        return f"{self.average}-averaged {super().measure}"

    @property
    def sizes(self) -> list[int]:
        return [subtask.n for subtask in self.subtasks]

    @property
    @abstractmethod
    def test(self) -> AverageTest:
        """The test behind each bound on an average. The plan alone decides it."""

    def summary(self) -> str:
        return f"{super().summary()} It rests on {self.test.source}."

    def mean_of(self, losses: Floats) -> float:
        return weighted_mean(losses, self.sizes, self.average)

    def table_options(self) -> dict[str, Any]:
        return {**super().table_options(), "subtasks": True, "seed": self.seed}

    def checked_table(
        self, data: Sequence[TableLike], ids: Ids, names: Sequence[str], baseline: str | None = None
    ) -> CheckedTable:
        try:
            table = super().checked_table(data, ids, names, baseline)
        except MismatchError as error:
            if isinstance(ids, RowLabels) or "by" in self.reading or all(map(is_path, data)):
                raise
            raise MismatchError(f"{error}. If labels were given as by, give them again") from None
        if table.strata is None or table.strata.subtasks != self.subtasks:
            raise MismatchError("these are not the data that were certified: their subtasks differ")
        return table

    def faults(self, evidence: Any) -> Iterator[str]:
        if sum(self.sizes) != self.n:
            yield f"n is {self.n:,}, but its subtasks hold {sum(self.sizes):,} examples"
        yield from super().faults(evidence)
