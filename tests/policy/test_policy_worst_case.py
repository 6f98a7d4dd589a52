import math

import mpmath
import numpy as np
import pytest

from iclbound import policy
from iclbound.reference import policy as exact


def largest_shift(logs, reward, radius):
    """The tilt whose KL is the radius attains the supremum; find it by bisection."""
    pairs = list(zip(logs, map(mpmath.mpf, reward), strict=True))
    mean = mpmath.fsum(mpmath.exp(log) * r for log, r in pairs)
    low, high = mpmath.mpf(-40), mpmath.mpf(25)
    for _ in range(70):
        middle = (low + high) / 2
        t = mpmath.exp(middle)
        weights = [mpmath.exp(log + t * (r - mean)) for log, r in pairs]
        shift = mpmath.fdot(weights, [r - mean for _, r in pairs]) / mpmath.fsum(weights)
        reached = t * shift - mpmath.log(mpmath.fsum(weights))
        low, high = (middle, high) if reached < radius else (low, middle)
    return shift


@pytest.mark.parametrize("beta", [1e-6, 0.05, 1.0, 100.0])
@pytest.mark.parametrize("radius", [1e-20, 1e-6, 0.1, 1.5, 40.0, 1e5])
def test_the_bounds_are_safe_and_tight(beta, radius):
    current, reward = np.random.default_rng(0).standard_normal((2, 6))
    found = policy.worst_case(current, reward, beta, radius)
    with mpmath.workdps(50):
        logs = exact.optimal(current, reward, beta)
        fall, rise = (largest_shift(logs, sign * reward, radius) for sign in (-1, 1))
        assert fall <= found.reward_gap <= fall * (1 + 1e-9)
        assert 1 - 1e-40 <= found.kl_excess / (radius + rise / beta) <= 1 + 1e-9


def test_no_teacher_exceeds_the_bounds_though_many_exceed_the_papers():
    generator = np.random.default_rng(1)
    current, reward, error = generator.standard_normal((3, 2000, 20))
    teacher = current + 2 * reward + np.geomspace(1e-3, 10, 2000)[:, None] * error
    gaps = policy.decompose(current, teacher, reward, 0.5)
    most = policy.worst_case(current, reward, 0.5, gaps.variational_gap)
    assert (gaps.reward_gap <= most.reward_gap).all() and (gaps.kl_excess <= most.kl_excess).all()
    assert (most.reward_gap <= np.ptp(reward, axis=1) * np.sqrt(gaps.variational_gap / 2)).all()
    assert (gaps.reward_gap > 0.5 * gaps.variational_gap).mean() > 0.25


def test_the_ends_of_the_range():
    found = policy.worst_case([0, 0, -math.inf], [0, 1, -50], 1.0, [0, math.inf])
    assert found.reward_gap == pytest.approx([0, 1 / (1 + 1 / math.e)], rel=1e-11, abs=0)
    assert found.kl_excess.tolist() == [0, math.inf]
    constant = policy.worst_case([0, 1], [3, 3], 1.0, 0.25)
    assert (constant.reward_gap, constant.kl_excess) == (0, 0.25)


@pytest.mark.parametrize("radius", [-1e-9, math.nan])
def test_a_bad_radius_is_named(radius):
    with pytest.raises(ValueError, match=r"radius\[1\] is"):
        policy.worst_case([0, 0], [0, 1], 1.0, [0.1, radius])


@pytest.mark.parametrize("beta", [1e-6, 1.0])
def test_a_short_row_gives_the_same_alone_in_a_batch_and_padded_to_a_long_one(beta):
    current, reward = np.random.default_rng(2).standard_normal((2, 37, 5))
    current[3, :2], reward[20], radius = -np.inf, 1e15, np.geomspace(1e-12, 1e7, 37)
    batch = policy.worst_case(current, reward, beta, radius)
    for row in range(37):
        alone = policy.worst_case(current[row], reward[row], beta, radius[row])
        assert (alone.reward_gap, alone.kl_excess) == (batch.reward_gap[row], batch.kl_excess[row])
    extra = ((0, 0), (0, 200))
    long = np.pad(current, extra, constant_values=-np.inf), np.pad(reward, extra), beta
    padded = policy.worst_case(*long, radius)
    assert padded.reward_gap == pytest.approx(batch.reward_gap, rel=1e-11, abs=0)
    assert padded.kl_excess == pytest.approx(batch.kl_excess, rel=1e-11, abs=0)
    optimum = policy.optimal(current, reward, beta)
    assert policy.optimal(*long)[:, :5] == pytest.approx(optimum, rel=1e-14, abs=0)
