"""What an audit returns."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

import mpmath

from iclbound._support import checks
from iclbound._support.frames import to_frame
from iclbound.claims import Verdict
from iclbound.formulas import Side

if TYPE_CHECKING:
    from pandas import DataFrame

Status = Literal["agrees", "rounding", "loose", "unsafe", "differs", "invalid"]


@dataclass(frozen=True)
class Finding:
    """The judgement on one claimed number.

    Attributes
    ----------
    row
        The line of the file, or the position among the dicts, counting from 1.
    claimed, arguments
        As they were given.
    side
        ``"upper"`` or ``"lower"`` if the formula is a bound, and otherwise None.
    status
        ``agrees``: the exact value rounds to the claim, to nearest or to the safe side.
        ``rounding``: it would, for some inputs that round to the printed ones.
        ``loose``, ``unsafe``: a bound that is wrong on the safe side, or on the other.
        ``differs``: wrong, and not a bound. ``invalid``: outside the formula's hypothesis.
    exact, difference
        The formula's value as an mpf, and the claim minus it; None if it has no value.
    verdict, claim, use
        For a paper's formula: the ledger's verdict, its id there, and the valid function to use.
    reason
        Why the row is invalid.
    """

    row: int
    label: str
    formula: str
    arguments: dict[str, Any]
    claimed: str
    side: Side
    status: Status
    exact: Any
    difference: float | None
    verdict: Verdict | None
    claim: str | None
    use: str | None
    reason: str | None

    def passes(
        self, *, allow_rounding: bool = False, strict: bool = False, tolerance: float = 0.0
    ) -> bool:
        """Tell whether the number can be relied on. An invalid row or refuted formula never can.

        A bound that errs on its safe side passes, unless `strict`. With `allow_rounding`,
        ``rounding`` always passes, and so does an error under `tolerance` times the exact value.
        """
        allowed = checks.probability("tolerance", tolerance, zero=True)
        if self.verdict == "refuted" or self.status == "invalid":
            return False
        if self.status == "agrees" or (self.status == "rounding" and allow_rounding):
            return True
        error = self.difference or 0
        safe_side = "upper" if error > 0 else "lower" if error < 0 else "neither"
        is_safe = self.status == "loose" or self.side == safe_side
        return (is_safe and not strict) or abs(error) < allowed * abs(float(self.exact))

    def __reduce__(self) -> tuple[Any, ...]:
        # From version 1.4, mpmath rounds an mpf to the current precision when it is unpickled.
        return _restored, (vars(self) | {"exact": getattr(self.exact, "_mpf_", None)},)


def _restored(fields: dict[str, Any]) -> Finding:
    return Finding(**fields | {"exact": fields["exact"] and mpmath.mp.make_mpf(fields["exact"])})


class Findings(list[Finding]):
    """A list of findings, in the order of the rows."""

    def passes(
        self, *, allow_rounding: bool = False, strict: bool = False, tolerance: float = 0.0
    ) -> bool:
        """Tell whether every finding passes, by the rules of `Finding.passes`."""
        return all(
            finding.passes(allow_rounding=allow_rounding, strict=strict, tolerance=tolerance)
            for finding in self
        )

    def counts(self) -> dict[Status, int]:
        """Count the findings of each status."""
        counted = Counter(finding.status for finding in self)
        return {status: counted[status] for status in get_args(Status)}

    def to_frame(self) -> DataFrame:
        """Return a data frame with a row for each finding, and the exact values as floats."""
        return to_frame(
            [asdict(f) | {"exact": None if f.exact is None else float(f.exact)} for f in self]
        )
