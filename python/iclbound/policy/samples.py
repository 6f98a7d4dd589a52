"""The decomposition for whole rollouts, of which only a sample can be seen.

Two things are estimated: the teacher's mean reward and KL, and Z, the current policy's mean of
exp(reward / beta). Each is a weighted mean over the rollouts, so the gaps stay within what the KL
and the rewards allow. A policy's weights would average 1 if the rollouts stood for all of it. The
share that they fall short may lie anywhere, and the errors allow for it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iclbound._support.arrays import Floats, refuse
from iclbound._support.checks import between
from iclbound.policy.arguments import Logits, doubles, rows, unpack
from iclbound.policy.results import SampledDecomposition

Mask = NDArray[np.bool_]

# By Markov's inequality, rollouts are this much likelier (in nats) under a policy that did not draw
# them with probability below 1e-13.
_IMPLAUSIBLE = 30.0
# The same with probability below 1e-6.
_DECISIVE = 14.0
_LARGEST_REWARD = 1e100
# The fewest effective rollouts for a policy whose unseen rollouts have no known range.
_ENOUGH = 30
# The fewest that the teacher drew itself: its KL needs a standard error.
_ENOUGH_OWN = 8
# A shortfall of the weights is not chance if it is this many standard errors.
_EVIDENT = 4.0


class _Weights(NamedTuple):
    """What the rollouts say of one policy. Every array keeps the rollouts' axis."""

    log_shares: Floats
    shares: Floats
    """Each rollout's weight, scaled to sum to 1."""
    log_mean: Floats
    """The logarithm of the mean weight before that scaling."""
    effective: Floats

    @classmethod
    def of(cls, log_weights: Floats) -> _Weights:
        peak = log_weights.max(-1, keepdims=True)
        weights = np.exp(log_weights - peak)
        total = _sum(weights)
        shares, log_total = weights / total, peak + np.log(total)
        log_mean = log_total - math.log(shares.shape[-1])
        return cls(log_weights - log_total, shares, log_mean, 1 / _sum(shares**2))

    @property
    def shortfall(self) -> Floats:
        return np.maximum(-np.expm1(self.log_mean), 0.0)

    @property
    def error(self) -> Floats:
        """The standard error of the mean weight."""
        variance = np.maximum(1 / self.effective - 1 / self.shares.shape[-1], 0.0)
        return np.asarray(np.exp(self.log_mean) * np.sqrt(variance))

    def unseen(self, own: Floats) -> Floats:
        """The share of the policy that may be unlike every rollout, `own` of which it drew.

        Chance can hide a shortfall, so this allows for one that the weights do not show.
        """
        return np.minimum(self.shortfall + self.error + 2 / self.effective, 2 / np.maximum(own, 2))

    @property
    def falls_short(self) -> Mask:
        """Whether the shortfall is beyond chance, and beyond what any sample of this size hides."""
        return np.asarray(self.shortfall > _EVIDENT * self.error + 1 / self.shares.shape[-1])


def decompose_samples(
    current_logp: Logits,
    teacher_logp: Logits,
    reward: Logits,
    beta: float,
    *,
    sampled_from: Literal["teacher", "current"] | Sequence[str] | NDArray[np.str_] | None = None,
    reward_range: tuple[float, float] | None = None,
) -> SampledDecomposition:
    """Estimate `decompose` from rollouts that have one reward each.

    The estimates use importance weights, and their errors are no guarantee.

    Parameters
    ----------
    current_logp, teacher_logp, reward
        Each rollout's log-probability, summed over its tokens, and its reward. The last axis runs
        over independent rollouts for one prompt.
    sampled_from
        The policy that drew them at temperature 1, or that name for each rollout. Use both
        policies where you can: a concentrated teacher's rollouts say little about the other. It may
        be left out if they are plainly the teacher's.
    reward_range
        The lowest and highest reward of any rollout, drawn or not. With it, too little evidence on
        the current policy gives wide errors in place of a refusal.

    Raises
    ------
    ValueError
        If the rollouts cannot support an estimate, evidently came from the other policy, may have
        come from either and `sampled_from` is left out, or have a value that is NaN or infinite
        (-inf is accepted for the policy that did not draw one).

    Examples
    --------
    >>> reward = np.random.default_rng(0).integers(2, size=10_000)
    >>> logp = np.full(10_000, np.log(0.5))
    >>> gaps = decompose_samples(logp, logp, reward, beta=1.0)
    >>> abs(gaps.reward_gap - 0.231059) < 3 * gaps.reward_gap_se < 0.004
    True
    """
    beta = between("beta", beta, 1e-100, 1e100)
    declared = _read_range(reward_range)
    current_logp, teacher_logp, reward, from_teacher = _read_rollouts(
        current_logp, teacher_logp, reward, sampled_from, declared
    )
    with np.errstate(all="ignore"):
        # Rollouts from both policies count as drawn from their mixture.
        share = from_teacher.mean(-1, keepdims=True)
        drawn = np.logaddexp(teacher_logp + np.log(share), current_logp + np.log1p(-share))
        teacher, current = _Weights.of(teacher_logp - drawn), _Weights.of(current_logp - drawn)
        # Relative to the best reward, a small beta magnifies no rounding.
        best = np.where(current.log_shares > -np.inf, reward, -np.inf).max(-1, keepdims=True)
        reward = reward - best
        optimal = _Weights.of(current.log_shares + reward / beta)
        log_z = optimal.log_mean + math.log(reward.shape[-1])

        log_ratio = np.where(teacher.shares > 0, teacher_logp - current_logp, 0.0)
        kl = np.maximum(_sum(teacher.shares * log_ratio), 0.0)
        own_reward, optimal_reward = _sum(teacher.shares * reward), _sum(optimal.shares * reward)
        by_teacher, by_current = _sum(from_teacher), _sum(~from_teacher)
        _check_teacher(teacher, by_teacher)
        if declared is None:
            low, high = reward.min(-1, keepdims=True), reward.max(-1, keepdims=True)
            bracket = kl + (np.concatenate([low, high], -1) - own_reward) / beta
            _check_current(current, optimal, low == high, bracket)
        else:
            low, high = declared[0] - best, declared[1] - best

        # An estimate's error is about the sum of each rollout's influence on it.
        on_reward = teacher.shares * (reward - own_reward)
        on_kl = teacher.shares * (log_ratio - kl)
        on_optimal_reward = optimal.shares * (reward - optimal_reward)
        influences = _fields(
            on_reward, on_kl, on_optimal_reward, optimal.shares - current.shares, beta
        )
        spreads = np.concatenate([_spread(each, from_teacher) for each in influences], -1)
        unseen, count = (teacher.unseen(by_teacher), current.unseen(by_current)), reward.shape[-1]
        shifts = _largest_shifts(*unseen, count, optimal_reward, log_z, low, high, beta)
        # Three errors then reach over the whole shift, and over two spreads beyond it.
        errors = np.nan_to_num(np.hypot(spreads, shifts / 2), nan=np.inf, posinf=np.inf)

        reward_gap, _, gap, objective, optimum = _fields(
            own_reward, kl, optimal_reward, log_z, beta
        )
        optimum, gap = np.where(gap < 0, objective, optimum), np.maximum(gap, 0.0)
        estimates = [reward_gap, gap - reward_gap / beta, gap, best + objective, best + optimum]
        effective = np.minimum(teacher.effective, optimal.effective) * (1 - current.shortfall)
    return SampledDecomposition(*unpack(np.concatenate([*estimates, errors, effective], -1)))


def _sum(values: Floats | Mask) -> Floats:
    return np.asarray(values.sum(-1, keepdims=True, dtype=np.float64))


def _fields(
    reward: Floats, kl: Floats, optimal_reward: Floats, log_z: Floats, beta: float
) -> list[Floats]:
    """The fields of a `Decomposition`. They are linear, so influences combine in the same way."""
    return [
        optimal_reward - reward,
        kl + log_z - optimal_reward / beta,
        kl + log_z - reward / beta,
        reward - beta * kl,
        beta * log_z,
    ]


def _spread(influences: Floats, from_teacher: Mask) -> Floats:
    """The standard error of a sum, when the number of each policy's rollouts is fixed."""
    variance = np.zeros_like(influences[..., :1])
    for group in (from_teacher, ~from_teacher):
        own, count = influences * group, _sum(group)
        centred = own - group * np.where(count > 1, _sum(own) / count, 0.0)
        variance += _sum(centred**2) * count / np.maximum(count - 1, 1)
    return np.sqrt(variance)


def _largest_shifts(
    teacher_unseen: Floats,
    current_unseen: Floats,
    count: int,
    optimal_reward: Floats,
    log_z: Floats,
    low: Floats,
    high: Floats,
    beta: float,
) -> Floats:
    """How far each field would move if the policies' unseen shares had any reward in the range."""
    # Each case gives a part of the current policy's unseen share one reward, and the rest `low`.
    # The optimal policy's KL is largest when that part is rare, and its reward high.
    level, rarity = np.mgrid[0:1:5j, 0:1:6j].reshape(2, -1)
    rewards, log_part = low + (high - low) * level, (low - high) * level * rarity / beta
    part = np.log(current_unseen) + log_part + rewards / beta
    rest = np.log(current_unseen) + np.log1p(-np.exp(log_part)) + low / beta
    moved_log_z = np.logaddexp(np.log1p(-current_unseen) + log_z, np.logaddexp(part, rest))
    reward_moves = np.exp(part - moved_log_z) * (rewards - optimal_reward)
    reward_moves += np.exp(rest - moved_log_z) * (low - optimal_reward)
    zero = np.zeros_like(rewards)
    by_current = _fields(zero, zero, reward_moves, moved_log_z - log_z, beta)
    # A part of the teacher that n rollouts all miss has a log-ratio of the order of ln n.
    unseen = teacher_unseen + zero
    by_teacher = _fields(-unseen * (high - low), unseen * math.log(count), zero, zero, beta)
    shifts: Floats = (np.abs(by_current) + np.abs(by_teacher)).max(-1)
    return np.moveaxis(shifts, 0, -1)


def _first(bad: Mask) -> tuple[tuple[np.intp, ...], str]:
    """The first bad prompt, and its rollouts in words."""
    index = np.unravel_index(bad.argmax(), bad.shape)
    prompt = f" of prompt {[int(axis) for axis in index[:-1]]}" if bad.ndim > 1 else ""
    return index, f"the rollouts{prompt}"


def _check_teacher(teacher: _Weights, own: Floats) -> None:
    """Refuse rollouts that miss part of the teacher, where nothing limits its KL."""
    bad = (own < _ENOUGH_OWN) & (teacher.falls_short | ~(teacher.effective >= _ENOUGH))
    if bad.any():
        index, rollouts = _first(bad)
        raise ValueError(
            f"{rollouts} cannot support an estimate: weighted, they amount to "
            f"{teacher.effective[index]:.3g} of the teacher's, and stand for "
            f"{1 - teacher.shortfall[index]:.2%} of its probability. Add {_ENOUGH_OWN} or more "
            "that the teacher drew, and name each rollout's policy in sampled_from"
        )


def _check_current(current: _Weights, optimal: _Weights, constant: Mask, bracket: Floats) -> None:
    """Refuse rollouts whose rewards cannot stand in for those that were not drawn."""
    effective = np.minimum(current.effective, optimal.effective)
    bad = current.falls_short | (effective < _ENOUGH) | constant
    if not bad.any():
        return
    index, rollouts = _first(bad)
    if current.falls_short[index]:
        least, most = np.maximum(bracket[index[:-1]], 0.0)
        cause = (
            f"they stand for only {1 - current.shortfall[index]:.2%} of the current policy's "
            f"probability. If the rest has rewards like theirs, the variational gap is between "
            f"{least:.3g} and {most:.3g}. Add rollouts from the current policy, and name each "
            "rollout's policy in sampled_from"
        )
    elif constant[index]:
        cause = "all have the same reward, so the others' is unknown. Draw more"
    else:
        cause = (
            f"weighted, they amount to {effective[index]:.3g}, and {_ENOUGH} are needed. "
            "Draw more, from both policies"
        )
    raise ValueError(
        f"{rollouts} cannot support an estimate: {cause}; or pass reward_range=(low, high), "
        "for errors that allow for any reward in it"
    )


def _read_range(reward_range: tuple[float, float] | None) -> tuple[float, float] | None:
    if reward_range is None:
        return None
    if np.shape(reward_range) != (2,):
        raise ValueError(f"reward_range is {reward_range!r}, but must be a pair such as (0, 1)")
    low = between("reward_range[0]", reward_range[0], -_LARGEST_REWARD, _LARGEST_REWARD)
    return low, between("reward_range[1]", reward_range[1], low, _LARGEST_REWARD)


def _read_rollouts(
    current: Logits,
    teacher: Logits,
    reward: Logits,
    sampled_from: object,
    reward_range: tuple[float, float] | None,
) -> tuple[Floats, Floats, Floats, Mask]:
    """Check and broadcast the arguments, and say which rollouts the teacher drew."""
    given = {"current_logp": current, "teacher_logp": teacher, "reward": reward}
    arrays = {name: doubles(name, values) for name, values in given.items()}
    names = np.asarray("teacher" if sampled_from is None else sampled_from, dtype=str)
    if unknown := names[(names != "teacher") & (names != "current")][:1].tolist():
        raise ValueError(f"sampled_from has {unknown[0]!r}, but must be 'teacher' or 'current'")
    if names.ndim:
        arrays["sampled_from"] = np.where(names == "teacher", 1.0, 0.0)
    counts = {array.shape[-1] if array.ndim else 1 for array in arrays.values()}
    if len(counts) > 1 or min(counts) < 2:
        shapes = ", ".join(f"{name} is {array.shape}" for name, array in arrays.items())
        raise ValueError(f"the last axes must list the same two or more rollouts, but {shapes}")
    current, teacher, reward = rows(**arrays)[0][:3]
    low, high = reward_range or (-_LARGEST_REWARD, _LARGEST_REWARD)
    refuse("reward", reward, ~((reward >= low) & (reward <= high)), f"in [{low:g}, {high:g}]")

    from_teacher = np.broadcast_to(names == "teacher", reward.shape)
    policies = {"teacher": (teacher, from_teacher), "current": (current, ~from_teacher)}
    for name, (logp, drew) in policies.items():
        refuse(f"{name}_logp", logp, drew & ~np.isfinite(logp), "finite")
        refuse(f"{name}_logp", logp, ~(logp < np.inf), "finite or -inf")
        if (logp == -np.inf).all(-1).any():
            raise ValueError(f"{name}_logp is -inf for every rollout, so nothing can be estimated")
    for name, other in (("teacher", "current"), ("current", "teacher")):
        (logp, drew), other_logp = policies[name], policies[other][0]
        evidence = (other_logp - logp).sum(-1, where=drew).max(initial=0.0)
        if evidence > _IMPLAUSIBLE:
            raise ValueError(
                f"the rollouts are {evidence:.0f} nats likelier under the {other} policy, so the "
                f"{name} policy did not draw them: pass sampled_from={other!r} if that did"
            )
    if sampled_from is None:
        # From the arrays as given, so that a rollout counts once however it is broadcast.
        lead = arrays["teacher_logp"] - arrays["current_logp"]
        if lead.any() and lead.sum() < _DECISIVE:
            raise ValueError(
                "either policy may have drawn these rollouts, and the estimates depend on which: "
                "pass sampled_from='teacher' or 'current', or a list with each rollout's name"
            )
    return current, teacher, reward, from_teacher
