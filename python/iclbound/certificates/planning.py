"""How many test examples a certificate will need."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial
from statistics import NormalDist

from iclbound import bounds
from iclbound._core import certificates as core
from iclbound._support.checks import between, number, probability, whole_number
from iclbound._support.subnormals import keeps_subnormals

MAX_EXAMPLES = 10**9
MAX_PAIRS = 10**6
_MANY_PAIRS = 5000


@keeps_subnormals
def examples_needed(
    target: float,
    expected_risk: float,
    *,
    candidates: int = 1,
    delta: float = 0.05,
    power: float = 0.8,
) -> int:
    """Return the number of test examples with 0/1 results that will certify a risk of `target`.

    With that many examples or any more, a candidate whose true risk is `expected_risk` gets a bound
    of at most `target` with probability at least `power`, in a table of `candidates` columns.
    The power is not monotone in n, so a few smaller numbers may have it too.

    Raises
    ------
    ValueError
        If an argument is out of range, or `target` is not above `expected_risk`, or the two are so
        close that the search would start from over 1e9 examples (about twice the answer).

    Examples
    --------
    >>> examples_needed(0.1, 0.05)
    203
    >>> examples_needed(0.01, 0.0)
    299
    """
    target = probability("target", target)
    risk = number("expected_risk", expected_risk)
    if not 0 <= risk < target:
        raise ValueError(
            f"expected_risk must be at least 0 and below the target, {target}, not {risk}: no "
            "number of examples certifies a risk below the true one"
        )
    parts = whole_number("candidates", candidates)
    share = core.share_of(probability("delta", delta), parts)
    # The subtraction is exact from 1/2 up; below that, a step down covers its rounding.
    power = probability("power", power)
    miss = 1 - power if power >= 0.5 else math.nextafter(1 - power, 0)

    def is_likely(n: int, errors: int) -> bool:
        """Say whether n examples give at most this many errors, with the power asked for."""
        return errors >= n or bool(risk <= bounds.binomial_lower(errors + 1, n, miss))

    def certifies(errors: int, n: int) -> bool:
        return errors < n and bool(bounds.binomial_upper(errors, n, share) <= target)

    # Every number above n has the power. If n examples are likely to give at most `errors` errors,
    # so are fewer, and so every number down to the least that certifies `errors` has it too.
    n = _surely_enough(target, risk, share, miss)
    errors = _least(partial(is_likely, n), 0)
    least = _least(partial(certifies, errors), n)
    while least <= n:
        fewer = _least(partial(is_likely, least - 1), errors - round((n - least + 1) * risk))
        guess = least - round((errors - fewer) / target)
        n, errors, least = least - 1, fewer, _least(partial(certifies, fewer), guess)
    return n + 1


@keeps_subnormals
def examples_needed_to_compare(
    disagreement: float,
    *,
    gain: float = 0.0,
    margin: float = 0.0,
    power: float = 0.8,
    delta: float = 0.05,
) -> int:
    """Return the number of examples with 0/1 results that a gate on a new candidate will need.

    With that many, ``compare(new, old, max_regression=margin)`` passes with probability at least
    `power`, and with one fewer it does not. For a two-sided `compare`, give half of its delta.

    Parameters
    ----------
    disagreement
        The share of examples that just one of the two gets right.
    gain
        The new candidate's true accuracy minus the old one's.
    margin
        How much worse than the old one the gate lets it be.

    Raises
    ------
    ValueError
        If `gain` + `margin` is not above 0, or over a million examples would be needed. `margin`
        goes from -0.5 to 0.5, `power` from 0.5 to 0.999999 and `delta` from 1e-10 to 0.25.

    Examples
    --------
    >>> examples_needed_to_compare(0.1, margin=0.02), examples_needed_to_compare(0.2, gain=0.05)
    (1647, 527)
    """
    disagreement = between("disagreement", disagreement, 0, 1)
    gain, margin = between("gain", gain, -1, 1), between("margin", margin, -0.5, 0.5)
    power, delta = between("power", power, 0.5, 0.999999), between("delta", delta, 1e-10, 0.25)
    if abs(gain) > disagreement:
        raise ValueError(f"gain is {gain}, but cannot be larger than disagreement, {disagreement}")
    if (room := gain + margin) <= 0:
        raise ValueError(
            f"gain + margin is {room:g}, but must be above 0: give the gain that you expect, or "
            "a margin by which the new candidate may be worse"
        )
    guess = estimated_pairs(disagreement, gain, room, power, delta)
    if guess > MAX_PAIRS:
        raise ValueError(
            f"this would take about {guess:.1e} examples, and plans go up to {MAX_PAIRS:,}: "
            "allow a larger margin"
        )
    lost, gained = (disagreement - gain) / 2, (disagreement + gain) / 2
    power_at = cache(lambda n: core.gate_power(n, lost, gained, margin, delta))
    # On many examples each exact sum is slow, and two corrections save most of the search.
    wanted = _spread(power, delta)
    for _ in range(2 if guess > _MANY_PAIRS else 0):
        if (reached := _spread(power_at(round(guess)), delta)) > wanted / 2:
            guess = round(guess) * (wanted / reached) ** 2
    return _least(lambda n: n > 0 and power_at(n) >= power, round(guess))


def estimated_pairs(
    disagreement: float, gain: float, room: float, power: float, delta: float
) -> float:
    """Approximate `examples_needed_to_compare` at once. `room` is the gain plus the margin."""
    return ((disagreement - gain**2) * _spread(power, delta) ** 2 / room - math.log(delta)) / room


def _spread(power: float, delta: float) -> float:
    """Return the normal scores' distance from delta up to a power. It grows as the root of n."""
    return NormalDist().inv_cdf(min(max(power, delta), 1 - 1e-9)) - NormalDist().inv_cdf(delta)


def _surely_enough(target: float, risk: float, share: float, miss: float) -> int:
    """Return an n from which Chernoff's inequality guarantees the power.

    For any q between the risks, the error rate exceeds q with probability at most
    exp(-n kl(q, risk)), and a rate of q certifies the target once exp(-n kl(q, target)) <= share.
    """

    def examples(q: float, mean: float, chance: float) -> float:
        divergence = float(bounds.binary_kl(q, mean))
        return -math.log(chance) / divergence if divergence > 0 else math.inf

    rates = (risk + (target - risk) * step / 64 for step in range(1, 64))
    enough = min(max(examples(q, risk, miss), examples(q, target, share)) for q in rates)
    if enough > MAX_EXAMPLES:
        raise ValueError(
            f"target and expected_risk are too close: telling {risk} from {target} takes "
            "hundreds of millions of examples or more"
        )
    return math.ceil(enough * (1 + 1e-6))


def _least(holds: Callable[[int], bool], guess: int) -> int:
    """Return the least whole number at which a monotone condition holds, searching from a guess."""
    high = max(guess, 0)
    low, step = high - 1, 1
    while not holds(high):
        low, high, step = high, high + step, 2 * step
    while low >= 0 and holds(low):
        low, high, step = max(low - step, -1), low, 2 * step
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
