import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iclbound import policy


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(
    st.integers(0, 1000),
    st.sampled_from([(2, 1), (4, 3), (30, 5), (300, 20)]),
    st.sampled_from([1, 3, 2000]),
    st.sampled_from([1e-3, 1.0, 1e4]),
    st.sampled_from([0.1, 1.0, 30.0]),
)
def test_the_teacher_is_where_the_posterior_is_flat(seed, shape, n, precision, scale):
    generator = np.random.default_rng(seed)
    features, mean = scale * generator.standard_normal(shape), generator.standard_normal(shape[1])
    current, shown = 3 * generator.standard_normal(shape[0]), generator.integers(shape[0], size=n)

    teacher = policy.map_teacher(current, features, shown, mean=mean, precision=precision)

    design = np.column_stack([features, np.ones(shape[0])])
    fitted = np.linalg.lstsq(design, teacher - current)[0]
    assert design @ fitted == pytest.approx(teacher - current, abs=1e-8)
    assert np.exp(teacher).sum() == pytest.approx(1, abs=1e-12)
    gradient = features[shown].mean(0) - np.exp(teacher) @ features
    assert gradient == pytest.approx(precision / n * (fitted[:-1] - mean), abs=1e-8)


def test_a_masked_action_stays_masked():
    teacher = policy.map_teacher([0, -math.inf, 0], [[-1], [5], [1]], [2, 2, 0], precision=1e-6)
    assert np.exp(teacher) == pytest.approx([1 / 3, 0, 2 / 3], abs=1e-6)


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"demonstrations": []}, "one or more actions"),
        ({"demonstrations": [0, 3]}, r"demonstrations\[1\] is 3"),
        ({"demonstrations": [0.5]}, "index of an action"),
        ({"demonstrations": [2]}, "that current allows"),
        ({"current": [0, 0]}, "3 logits"),
        ({"current": [0, math.nan, 0]}, r"current\[1\] is NaN"),
        ({"features": [0, 1, 2]}, "a row of"),
        ({"features": [[0], [math.nan], [1]]}, r"features\[1, 0\] is nan"),
        ({"mean": [0, 0]}, "mean must be"),
        ({"precision": 0}, "precision is 0"),
    ],
)
def test_bad_input_is_named(changes, message):
    good = {"current": [0, 0, -math.inf], "features": [[0], [1], [2]], "demonstrations": [0]}
    with pytest.raises(ValueError, match=message):
        policy.map_teacher(**good | changes)


@pytest.mark.parametrize("beta, most", [(0.1, 10), (0.125, 8), (2.0, 1 / 32)])
def test_the_bound_is_safe_and_tight(beta, most):
    found = policy.variational_gap_bound(0.3, 500, beta, 0.01)
    with mpmath.workdps(40):
        confidence = mpmath.log(2 * mpmath.sqrt(500) / 0.01)
        wanted = sum(mpmath.sqrt((kl + confidence) / 1000) for kl in (0.3, most)) / beta
        assert wanted <= found <= wanted * (1 + 1e-14)
    assert policy.variational_gap_bound(0.3, 500, beta, 0.01, optimal_kl=0.0) < found


@pytest.mark.parametrize("beta", [0.02, 0.125, 1.0, 30.0])
def test_the_default_covers_the_optimal_policys_kl(beta):
    current = np.stack([np.zeros(400), np.linspace(-60, 5, 400)], axis=1)
    largest = policy.kl(policy.optimal(current, [0, 1], beta), current).max()
    known = policy.variational_gap_bound(0.0, 10**4, beta, optimal_kl=largest)
    assert known <= policy.variational_gap_bound(0.0, 10**4, beta) < 1.2 * known


@pytest.mark.parametrize("d", [7, 16, 41])
def test_features_of_very_unequal_sizes_give_the_same_teacher(d):
    generator = np.random.default_rng(d)
    features = generator.standard_normal((101, d)) * np.geomspace(1e-2, 1e3, d)
    current, shown = generator.standard_normal(101), generator.integers(101, size=5000)
    teacher = policy.map_teacher(current, features, shown)
    theta = np.linalg.lstsq(np.column_stack([features, np.ones(101)]), teacher - current)[0][:-1]
    gradient = features[shown].mean(0) - np.exp(teacher) @ features
    assert gradient == pytest.approx(theta / 5000, abs=1e-9)


def test_ctrl_c_stops_a_large_fit(interrupted):
    features = np.random.default_rng(0).random((12_000, 1024)) * np.geomspace(1, 1e6, 1024)
    assert interrupted(lambda: policy.map_teacher(np.zeros(12_000), features, [0])) < 2
