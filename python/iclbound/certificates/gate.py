"""Gates: a certificate held to a limit, in the user's units."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from iclbound._support.checks import number, probability
from iclbound._support.printing import decimal, escape_controls
from iclbound.certificates.fields import Finite, Flag
from iclbound.certificates.units import Units

Option = Literal[
    "max_risk", "min_score", "max_regression", "max_value", "min_precision", "min_recall", "min_f1"
]
Require = Literal["any", "all"]


@dataclass(frozen=True)
class Gate:
    """A limit, and whether the bound that it was applied to met it.

    Attributes
    ----------
    option, limit
        The argument that set the limit, and its value.
    require
        Whether "any" or "all" of several candidates must meet it; None for the reported one.
    passed
        The outcome.
    subject, reached
        Whose bound decided it, and that bound in the limit's units, rounded to the safe side.
    """

    option: Option
    limit: Finite
    require: Require | None = None
    passed: Flag = False
    subject: str = ""
    reached: Finite = 0.0

    @property
    def flag(self) -> str:
        """The option as the command line spells it."""
        return f"--{self.option.replace('_', '-')}"

    @property
    def verdict(self) -> str:
        """The outcome as a sentence."""
        relation = "meets" if self.passed else "is below" if self._is_floor else "is above"
        return (
            f"{'Passed' if self.passed else 'Failed'}: the bound for "
            f"{escape_controls(self.subject)}, {self.reached}, {relation} {self.flag} {self.limit}."
        )

    @property
    def _is_floor(self) -> bool:
        return self.option.startswith("min_")

    def check(self, units: Units, candidates: int = 1, picked: bool = False) -> None:
        """Refuse a limit that cannot apply, or that does not say which candidates it is for."""
        named = f"{self.option} ({self.flag})"
        low, high = units.scale or (0.0, 1.0)
        fitting: Option = "min_score" if units.higher_is_better else "max_risk"
        if self.option == "max_regression":
            low, high = low - high, high - low
        elif units.scale is not None and self.option != fitting:
            raise ValueError(
                f"{named} does not apply to {units.values} on a scale: give {fitting} "
                f"({replace(self, option=fitting).flag}), from {low:g} to {high:g}"
            )
        advice = "" if units.scale else ": write 10% as 0.1"
        if self.limit == (low if self._is_floor else high):
            raise ValueError(f"{named} is {self.limit}, which any results would meet{advice}")
        if not low <= self.limit <= high:
            raise ValueError(f"{named} is {self.limit}, but must be in [{low:g}, {high:g}]{advice}")
        if picked and self.require is not None:
            raise ValueError("pick (--pick) and require (--require) exclude each other: give one")
        if candidates > 1 and not picked and self.require is None:
            raise ValueError(
                f"there are {candidates:,} candidates, so say which must meet {named}: one by its "
                "name (--pick NAME), every one (--require all) or at least one (--require any)"
            )

    def bound(self, upper: float, units: Units) -> Decimal:
        """Return exactly what the limit is compared with, given a bound on a risk or difference."""
        if self.option == "max_regression":
            return units.gain(-upper)
        return Units("scores" if self.option == "min_score" else "losses", units.scale).mean(upper)

    def is_met_by(self, upper: float, units: Units) -> bool:
        """Say whether a bound meets the limit as it was typed."""
        return self.decided("", self.bound(upper, units)).passed

    def greatest_risk(self, units: Units) -> float:
        """Return the greatest float that meets the limit, as a bound on a risk."""
        at_zero, at_one = (Fraction(self.bound(risk, units)) for risk in (0.0, 1.0))
        risk = float((Fraction(repr(self.limit)) - at_zero) / (at_one - at_zero))
        return risk if self.is_met_by(risk, units) else math.nextafter(risk, -1)

    def as_mean(self, units: Units) -> float:
        """Return the limit as a mean result, whichever option set it."""
        return float(units.mean(self.greatest_risk(units)))

    def applied(self, name: str, upper: float, units: Units) -> Gate:
        """Return this gate with its outcome on the bound that decides it."""
        self.check(units)
        return self.decided(name, self.bound(upper, units))

    def decided(self, name: str, bound: Decimal) -> Gate:
        """Return this gate with its outcome on a bound in the limit's own units."""
        limit = Decimal(repr(self.limit))
        passed = bound >= limit if self._is_floor else bound <= limit
        shown = decimal(bound, "lower" if self._is_floor else "upper", max(6, len(str(limit))))
        return replace(self, passed=passed, subject=name, reached=float(shown))


def requested_gate(delta: float, require: str | None, **limits: float | None) -> Gate | None:
    """Return the gate that these arguments ask for, if any."""
    given = {option: limit for option, limit in limits.items() if limit is not None}
    if require not in (None, "any", "all"):
        raise ValueError(f"require must be 'any' or 'all', not {require!r}")
    if len(given) > 1:
        raise ValueError(f"give only one of {' and '.join(given)}")
    if not given:
        if require is not None:
            raise ValueError(f"require (--require) needs a limit: give {' or '.join(limits)}")
        return None
    # A gate is often only asserted, so nobody would see a sentence with 5% confidence.
    if probability("delta", delta) > 0.5:
        raise ValueError(
            f"delta is the probability that a gate passes wrongly, so at most 0.5, not {delta}: "
            "for 95% confidence write 0.05"
        )
    [(option, limit)] = given.items()
    if not math.isfinite(limit := number(option, limit)):
        raise ValueError(f"{option} is {limit}, but must be a finite number")
    return Gate(option, limit, require)  # type: ignore[arg-type]
