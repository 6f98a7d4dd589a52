"""Three tests of an average risk over subtasks, for examples that have no common risk.

Each takes one candidate's losses, subtask after subtask. A bound is the least risk that a test is
seen to rule out. Losses are first rounded up to whole ticks of 2**-30, so that all that follows is
exact arithmetic on integers, rounded up, or one call of a kernel with a rounding theorem.
``proofs/Certificates/Shared/Benchmarks.v`` defines the same tests.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from iclbound._core import certificates as core
from iclbound._core import gaffke
from iclbound._support.arrays import Floats
from iclbound.certificates.script import Script, number, record

Ticks = NDArray[np.int64]
#: Losses that are 0 or 1, any losses, or two candidates' halved differences.
Kind = Literal["counts", "means", "pairs"]

ONE = 1 << 30
#: Sums of this many losses, in ticks, fit in 64 bits.
MOST_EXAMPLES = 1 << 32

_MOST_ROUNDS = 10_000
# Coq's walk rounds too, so it must be left a little room.
_ROOM = 1 - 1e-4
# A p-value is a power of 2 whose exponent is a multiple of this, down to 2**-800.
_STEPS_TO_HALVE = 1 << 16
_MOST_HALVINGS = 800

# The less the losses vary, the larger the subtasks must be before rounds beat bets, and the bolder
# the best bet is. These come from simulations: the least subtask for rounds, as a multiple of
# ln(1/share), and the bets, as multiples of the one in Hoeffding's inequality.
_FEWEST_FOR_ROUNDS = {"counts": 10, "means": 30, "pairs": 60}
_BOLDNESS = {
    "counts": (1.1, 1.35, 1.65, 4.0),
    "means": (1.2, 1.6, 2.5, 5.0),
    "pairs": (1.6, 2.4, 3.5, 8.0),
}
_GREATEST_BET = 0.9


def average_test(sizes: Sequence[int], average: str, share: float, kind: Kind) -> AverageTest:
    """Choose a test by what is known before the data."""
    if sum(sizes) > MOST_EXAMPLES:
        raise ValueError(f"subtasks may hold up to {MOST_EXAMPLES:,} examples in all")
    if kind == "counts" and average == "micro":
        return Pooled(sizes, average, share)
    is_large = min(sizes) >= max(2, -_FEWEST_FOR_ROUNDS[kind] * math.log(share))
    if is_large and share * _ROOM >= gaffke.LEAST_DELTA:
        return Rounds(sizes, average, share)
    return Bets(sizes, average, share, _BOLDNESS[kind])


def weighted_mean(losses: Floats, sizes: Sequence[int], average: str) -> float:
    """Return the micro or macro average of the losses, rounded to nearest."""
    if average == "micro":
        return float(losses.mean())
    return float(np.mean([part.mean() for part in np.split(losses, np.cumsum(sizes)[:-1])]))


class AverageTest(ABC):
    """With probability 1 - `share`, it rules out no risk below the true average.

    A lower bound comes from the losses taken from 1: give them rounded down, with `upward` false.
    """

    #: What the bound is made from, for a certificate's summary.
    source: ClassVar[str]

    def __init__(self, sizes: Sequence[int], average: str, share: float) -> None:
        self.sizes, self.macro, self.share = np.array(sizes, np.int64), average == "macro", share

    @abstractmethod
    def terms(self, ticks: Ticks) -> Callable[[int], Floats]:
        """Return what the test of each risk is given. Risks are in ticks."""

    @abstractmethod
    def rules_out(self, terms: Floats, risk: int, level: float) -> bool:
        """Say whether these terms show, at this level, that the average is at most `risk`."""

    @abstractmethod
    def in_coq(self) -> str:
        """Return Coq's `test`."""

    def bound(self, losses: Floats, upward: bool = True) -> float:
        """Return a bound on the average risk."""
        terms = self.terms(_ticks(losses, upward))
        least = bisect_left(range(ONE), True, key=lambda u: self.rules_out(terms(u), u, self.share))
        return (least if upward else ONE - least) / ONE

    def shows(self, losses: Floats, upper: float) -> bool:
        """Say whether the average risk is shown to be at most `upper`, by one test."""
        risk = math.floor(upper * ONE)
        return self.rules_out(self.terms(_ticks(losses, True))(risk), risk, self.share)

    def p_value(self, losses: Floats, bound: float, upward: bool = True) -> float:
        """Return the least level at which this test gives that bound."""
        risk = int(ONE - _ticks(np.array(bound), not upward))
        terms = self.terms(_ticks(losses, upward))(risk)

        def stands(steps: int) -> bool:
            return not self.rules_out(terms, risk, math.exp2(-steps / _STEPS_TO_HALVE))

        steps = bisect_left(range(1, _MOST_HALVINGS * _STEPS_TO_HALVE), True, key=stands)
        return math.exp2(-steps / _STEPS_TO_HALVE)

    def design(self, script: Script) -> str:
        """Return Coq's `design`."""
        listed = (record(label=i, examples=n) for i, n in enumerate(self.sizes.tolist()))
        subtasks = script.define_list("its_subtasks", listed, "subtask")
        script.explain("design", "its test does not fit its subtasks")
        return record(subtasks=subtasks, macro=self.macro, tested_by=self.in_coq())

    def trial(self, script: Script, losses: Floats, bound: Fraction, upward: bool = True) -> str:
        """Return Coq's `trial` for a bound."""
        limit = bound if upward else 1 - bound
        risk = math.floor(limit * ONE)
        terms = self.terms(_ticks(losses, upward))(risk)
        return record(tested=self.tested(limit), terms=script.sample(terms))

    def tested(self, limit: Fraction) -> Fraction:
        """Return the risk that is tested for a bound."""
        return Fraction(math.floor(limit * ONE), ONE)


class Pooled(AverageTest):
    """The binomial limit of the pooled count, kept at least two errors above that count."""

    source = "the pooled count of errors"

    def terms(self, ticks: Ticks) -> Callable[[int], Floats]:
        return lambda risk: np.ones(np.count_nonzero(ticks))

    def rules_out(self, terms: Floats, risk: int, level: float) -> bool:
        return self._upper(len(terms), level) <= risk / ONE

    def bound(self, losses: Floats, upward: bool = True) -> float:
        upper = self._upper(int(np.count_nonzero(_ticks(losses, upward))), self.share)
        return upper if upward else core.complement(upper, False)

    def _upper(self, errors: int, level: float) -> float:
        n = int(self.sizes.sum())
        [limit] = core.checked_binomial(np.array([errors]), n, level, True)
        return min(1.0, max(limit, _divided_up((errors + 2) * ONE, n) / ONE))

    def tested(self, limit: Fraction) -> Fraction:
        return limit

    def in_coq(self) -> str:
        return "Pooled"


class Rounds(AverageTest):
    """Gaffke's test on small copies of the benchmark, each of which has the wanted mean.

    A round's value is capped at `headroom` above the tested risk. By Hoeffding's lemma at `slope`,
    that lowers its mean by at most `cost`.
    """

    source = "rounds that each hold an equal part of every subtask"

    def __init__(self, sizes: Sequence[int], average: str, share: float) -> None:
        super().__init__(sizes, average, share)
        self.count = min(*sizes, _MOST_ROUNDS)
        least, extra = np.divmod(self.sizes, self.count)
        self._hands = least[:, None] + (np.arange(self.count) >= self.count - extra[:, None])
        self._masses = np.ones_like(self.sizes) if self.macro else self.sizes
        masses = self._masses.tolist()
        pairs = zip(masses, least.tolist(), strict=True)
        squares = sum(Fraction(mass**2, hand) for mass, hand in pairs) / sum(masses) ** 2
        # The cap is passed with a chance of about exp(-rarity), so in about one of the rounds.
        rarity = round(math.log(self.count))
        self.slope = Fraction(math.sqrt(8 * rarity / squares))
        self.headroom = math.ceil((self.slope * squares / 8 + (rarity - 1) / self.slope) * ONE)
        self.cost = math.ceil(Fraction(3, 8) ** rarity / self.slope * ONE)  # 3/8 is above 1/e.

    def terms(self, ticks: Ticks) -> Callable[[int], Floats]:
        hands = self._hands.ravel()
        means = _divided_up(np.add.reduceat(ticks, hands.cumsum() - hands), hands)
        totals = (self._masses[:, None] * means.reshape(self._hands.shape)).sum(axis=0)
        values = np.sort(_divided_up(totals, self._masses.sum()))

        def clipped(risk: int) -> Floats:
            cap = self._cap(risk)
            ticks: Ticks = _divided_up(np.minimum(values, cap) * ONE, cap)
            return ticks / ONE

        return clipped

    def rules_out(self, terms: Floats, risk: int, level: float) -> bool:
        if risk <= self.cost:
            return False
        tested = (risk - self.cost) * ONE // self._cap(risk) / ONE
        return bool(gaffke.p_values(terms[None], np.array(tested), True)[0] <= level * _ROOM)

    def _cap(self, risk: int) -> int:
        return min(risk + self.headroom, ONE)

    def in_coq(self) -> str:
        numbers = self.slope, Fraction(self.headroom, ONE), Fraction(self.cost, ONE)
        return f"(Rounds {self.count:d}%N {' '.join(map(number, numbers))})"


class Bets(AverageTest):
    """Four fixed bets, on losses shrunk toward the tested risk by as much as they weigh less."""

    source = "fixed bets on the weighted results"

    def __init__(
        self, sizes: Sequence[int], average: str, share: float, boldness: Sequence[float]
    ) -> None:
        super().__init__(sizes, average, share)
        self.fewest = min(sizes)
        squares = math.fsum(self.fewest**2 / n for n in sizes) if self.macro else sum(sizes)
        # Single precision hides the last bits of a logarithm, which differ between systems.
        hoeffdings = float(np.float32(math.sqrt(-8 * math.log(share) / squares)))
        stakes = (times * hoeffdings for times in boldness)
        self.bets = [min(stake / (1 + stake / 2), _GREATEST_BET) for stake in stakes]

    def terms(self, ticks: Ticks) -> Callable[[int], Floats]:
        if not self.macro:
            losses = ticks / ONE
            return lambda risk: losses
        sizes = np.repeat(self.sizes, self.sizes)
        return lambda risk: (risk + _divided_up(self.fewest * (ticks - risk), sizes)) / ONE

    def rules_out(self, terms: Floats, risk: int, level: float) -> bool:
        logs = core.log_wealth(terms[None], self.bets)[:, None]
        [upper] = core.Sequence(self.bets, level).last_bounds(logs, len(terms))
        return upper <= (risk - 1) / ONE

    def in_coq(self) -> str:
        return f"(Bets {self.fewest:d}%N ({' :: '.join(map(number, self.bets))} :: nil))"


def _ticks(losses: Floats, upward: bool) -> Ticks:
    """Return the losses, or else 1 minus them, in ticks and rounded up."""
    scaled = losses * ONE
    return np.asarray(np.ceil(scaled) if upward else ONE - np.floor(scaled), np.int64)


def _divided_up(dividend: Any, divisor: Any) -> Any:
    return -(-dividend // divisor)
