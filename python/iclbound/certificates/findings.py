"""A certificate's bounds as people are shown them, whatever its method."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from iclbound._support.arrays import Floats
from iclbound._support.printing import decimal

_DIGITS = 6


@dataclass(frozen=True)
class Finding:
    """One line of a table or a plot. `details` are further columns, as text."""

    name: str
    observed: float
    at_least: Decimal | None
    at_most: Decimal | None
    reported: bool = False
    details: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Findings:
    """Bounds on one measure, in the user's units and in the order in which to show them.

    Attributes
    ----------
    subject, measure
        What a line is about, such as "candidate", and what is bounded, such as "accuracy".
    ends
        The measure at a risk, or a difference of risks, of 0 and of 1.
    limit
        A gate's limit.
    marks
        Other values of the measure that a plot should show, by their labels.
    path
        The bound after each example, if there is one.
    shown
        The number of lines that a table has room for.
    """

    subject: str
    measure: str
    lines: Sequence[Finding]
    ends: tuple[float, float] = (0.0, 1.0)
    limit: float | None = None
    marks: Mapping[str, float] = field(default_factory=dict)
    path: Floats | None = None
    shown: int = 50

    def table(self) -> list[dict[str, str]]:
        """Return the first lines and the reported one, with bounds rounded safely."""
        later = [line for line in self.lines[self.shown :] if line.reported]
        return [self._row(line) for line in (*self.lines[: self.shown], *later)]

    def _row(self, line: Finding) -> dict[str, str]:
        row = {self.subject: line.name, **line.details}
        row[f"observed {self.measure}"] = as_observed(line.observed)
        if line.at_least is not None:
            row["at least"] = decimal(line.at_least, "lower", _DIGITS)
        if line.at_most is not None:
            row["at most"] = decimal(line.at_most, "upper", _DIGITS)
        return row


def as_observed(value: float) -> str:
    """Return an observed figure to four places, or to three digits if that would hide it.

    >>> as_observed(0.25), as_observed(0.0000314159), as_observed(7)
    ('0.2500', '3.14e-05', '7')
    """
    if isinstance(value, int):
        return str(value)
    return f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e15 else f"{value:.3g}"
