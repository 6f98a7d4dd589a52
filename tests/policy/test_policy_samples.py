import contextlib
import dataclasses

import numpy as np
import pytest

from iclbound import policy

FIELDS = [field.name for field in dataclasses.fields(policy.Decomposition)]


def problem():
    current, reward, error = np.random.default_rng(0).standard_normal((3, 12)) / 2
    teacher = policy.optimal(current + error, reward, 1.5)
    return policy.optimal(current, np.zeros(12), 1.0), teacher, reward


def rollouts(source, shape, seed=1):
    current, teacher, reward = problem()
    sampler = np.exp(teacher if source == "teacher" else current)
    drawn = np.random.default_rng(seed).choice(12, shape, p=sampler)
    return current[drawn], teacher[drawn], reward[drawn]


# The errors allow for what was never drawn, which is most if the teacher drew nothing.
@pytest.mark.parametrize(
    "sources, widest",
    [(["teacher", "current"], 2.5), (["teacher"], 2.5), (["current"], 10)],
    ids=str,
)
def test_estimates_are_centred_and_their_errors_cover_the_true_spread(sources, widest):
    truth, each = policy.decompose(*problem(), 0.7), 1000 // len(sources)
    drawn = [rollouts(source, (600, each), seed) for seed, source in enumerate(sources, 1)]
    names = np.repeat(sources, each)
    found = policy.decompose_samples(*np.concatenate(drawn, -1), 0.7, sampled_from=names)
    for field in FIELDS:
        misses = getattr(found, field) - getattr(truth, field)
        assert abs(misses.mean()) < 0.2 * misses.std(), field
        assert 1 / widest < (misses / getattr(found, f"{field}_se")).std() < 1.1, field
    assert found.reward_gap + 0.7 * found.kl_excess == pytest.approx(0.7 * found.variational_gap)
    assert found.optimal_objective - found.objective == pytest.approx(0.7 * found.variational_gap)
    assert (found.effective_samples > 300).all() and (found.effective_samples < 1000).all()


def boosted(boost, count, actions=100_000):
    """Equal logits, a teacher that adds `boost` to some of them, and rewards of 0 or 1."""
    zero = np.zeros(actions)
    teacher = policy.optimal(boost * (np.arange(actions) < count), zero, 1.0)
    return zero - np.log(actions), teacher, np.random.default_rng(0).integers(2, size=actions)


def draw(current, teacher, reward, names, runs):
    random, names = np.random.default_rng(1), np.asarray(names)
    either = [random.choice(len(x), (runs, len(names)), p=np.exp(x)) for x in (teacher, current)]
    drawn = np.where(names == "teacher", *either)
    return zip(current[drawn], teacher[drawn], reward[drawn], strict=True)


def test_a_concentrated_teachers_rollouts_are_refused_with_remedies_that_work():
    policies, both = boosted(25, 10), ["teacher", "current"] * 2500
    truth = policy.decompose(*policies, 1.0).variational_gap
    (own,), (mixed,) = draw(*policies, ["teacher"] * 5000, 1), draw(*policies, both, 1)
    with pytest.raises(ValueError, match=r"only 0.01% of the current .* between 8.\d+ and 9.\d+"):
        policy.decompose_samples(*own, 1.0)
    wide = policy.decompose_samples(*own, 1.0, reward_range=(0, 1))
    assert abs(wide.variational_gap - truth) < wide.variational_gap_se < 0.4
    assert wide.effective_samples < 1
    found = policy.decompose_samples(*mixed, 1.0, sampled_from=both)
    assert abs(found.variational_gap - truth) < 3 * found.variational_gap_se < 0.05


@pytest.mark.parametrize("names", [["teacher"], ["current"], ["teacher", "current"]], ids=str)
@pytest.mark.parametrize("boost, count", [(25, 10), (6, 10), (3, 200), (0.5, 1000), (-20, 100)])
@pytest.mark.parametrize("beta, reward_range", [(1.0, None), (0.1, (0, 1))])
def test_an_answer_covers_the_truth(names, boost, count, beta, reward_range):
    policies, names = boosted(boost, count, 2000), names * (400 // len(names))
    truth, covered = policy.decompose(*policies, beta), []
    for run in draw(*policies, names, 40):
        try:
            found = policy.decompose_samples(
                *run, beta, sampled_from=names, reward_range=reward_range
            )
        except ValueError as error:
            reason = str(error)
            assert "cannot support an estimate" in reason and len(set(names)) == 1
            continue
        errors = [abs(getattr(found, name) - getattr(truth, name)) for name in FIELDS]
        covered.append(errors <= 3 * np.array([getattr(found, f"{name}_se") for name in FIELDS]))
        assert -1e-9 <= found.optimal_objective <= 1 + 1e-9
    assert np.sum(np.logical_not(covered), axis=0).max() <= 2
    assert boost != 0.5 or len(covered) == 40


@pytest.mark.parametrize("source, other", [("teacher", "current"), ("current", "teacher")])
def test_a_declared_range_allows_for_a_part_that_chance_hides(source, other):
    random, hidden = np.random.default_rng(0), np.arange(1000) < 100
    logits = {source: 0.7 * random.standard_normal(1000) - 8 * hidden, other: np.zeros(1000)}
    current, teacher = (policy.optimal(logits[name], 0 * hidden, 1.0) for name in sorted(logits))
    reward = np.where(hidden, 1, random.random(1000) / 2)
    truth, covered = policy.decompose(current, teacher, reward, 0.5), []
    for run in draw(current, teacher, reward, [source] * 1000, 100):
        with contextlib.suppress(ValueError):
            found = policy.decompose_samples(*run, 0.5, sampled_from=source, reward_range=(0, 1))
            miss = abs(found.variational_gap - truth.variational_gap)
            covered.append(miss < 3 * found.variational_gap_se)
    assert len(covered) > 20 and np.mean(covered) >= 0.95


@pytest.mark.parametrize("source, other", [("teacher", "current"), ("current", "teacher")])
def test_without_a_range_the_errors_allow_for_a_hidden_part_with_familiar_rewards(source, other):
    random, hidden = np.random.default_rng(0), np.arange(1000) < 50
    logits = {source: 0.7 * random.standard_normal(1000) - 8 * hidden, other: np.zeros(1000)}
    current, teacher = (policy.optimal(logits[name], 0 * hidden, 1.0) for name in sorted(logits))
    reward = np.where(hidden, 1, random.random(1000) < 0.3)
    truth, covered = policy.decompose(current, teacher, reward, 1.0), []
    for run in draw(current, teacher, reward, [source] * 1000, 100):
        with contextlib.suppress(ValueError):
            found = policy.decompose_samples(*run, 1.0, sampled_from=source)
            misses = {name: abs(getattr(found, name) - getattr(truth, name)) for name in FIELDS}
            covered.append(all(x < 3 * getattr(found, f"{name}_se") for name, x in misses.items()))
    assert len(covered) > 50 and np.mean(covered) >= 0.95


def test_rollouts_are_taken_to_be_the_teachers_only_if_they_plainly_are():
    for source in ("teacher", "current"):
        with pytest.raises(ValueError, match="either policy may have drawn"):
            policy.decompose_samples(*rollouts(source, 50), 1.0)
    many = rollouts("teacher", 2000)
    named = policy.decompose_samples(*many, 1.0, sampled_from="teacher")
    assert policy.decompose_samples(*many, 1.0).variational_gap == named.variational_gap


def test_long_rollouts_do_not_overflow_and_show_that_they_say_little():
    generator = np.random.default_rng(2)
    teacher = -3000 + 100 * generator.standard_normal(50)
    current = teacher - 900 + 100 * generator.standard_normal(50)
    reward = generator.random(50)
    found = policy.decompose_samples(current, teacher, reward, 0.01, reward_range=(0, 1))
    assert np.isfinite(dataclasses.astuple(found)).all() and found.effective_samples < 2


def test_rollouts_that_one_policy_cannot_draw():
    found = policy.decompose_samples(
        [-1, -np.inf] * 50, [-1] * 100, [0, 1] * 50, 1.0, reward_range=(0, 1)
    )
    assert (found.variational_gap, found.variational_gap_se) == (np.inf, np.inf)
    arguments = np.log([0.5] * 100), [0, -np.inf] * 50, [0, 1] * 50, 1.0
    found = policy.decompose_samples(*arguments, sampled_from="current")
    assert found.objective == pytest.approx(-np.log(2)) and np.isfinite(found.objective_se)


@pytest.mark.parametrize("source, claimed", [("teacher", "current"), ("current", "teacher")])
def test_rollouts_from_the_other_policy_are_refused(source, claimed):
    with pytest.raises(ValueError, match=f"pass sampled_from='{source}'"):
        policy.decompose_samples(*rollouts(source, 2000), 1.0, sampled_from=claimed)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (([-1], [-1], [0], 1), "two or more rollouts"),
        (([-1, -1], [-1, -1], [0, 1, 1], 1), "same two or more"),
        (([-1, np.nan], [-1, -1], [0, 1], 1), r"current_logp\[1\] is nan"),
        (([-1, -1], [-np.inf, -1], [0, 1], 1), r"teacher_logp\[0\] is -inf"),
        (([-1, -1], [-1, -1], [0, np.inf], 1), r"reward\[1\] is inf"),
        (([-np.inf] * 2, [-1, -1], [0, 1], 1), "current_logp is -inf for every rollout"),
        (([-1] * 9, [-1] * 9, range(9), 100), "amount to 8.99, and 30 are needed"),
        (([[-1] * 50] * 2, [-1] * 50, [0] * 50, 1), r"prompt \[0\] .* the same reward"),
        (([-1, -1], [-1, -1], [0, 1], -1), "beta is -1"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        policy.decompose_samples(*arguments)
