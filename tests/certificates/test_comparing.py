"""Comparisons, gates, their plans and ranks: exact values, and simulated coverage."""

import itertools
import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import iclbound
from iclbound import compare, examples_needed_to_compare, rank, testing
from iclbound._core import certificates as core
from iclbound.cli import main


def pair(lost, gained, n):
    """New and old errors that differ on this many examples."""
    tied = [0] * (n - lost - gained)
    return [1] * lost + [0] * gained + tied, [0] * lost + [1] * gained + tied


def test_the_difference_and_its_p_value():
    result = compare(*pair(25, 43, 500), values="errors")
    assert (result.gained, result.lost) == (43, 25)
    assert (result.lower, result.upper) == pytest.approx((-0.07060, -0.00181), abs=1e-5)
    exact = stats.binomtest(25, 68).pvalue
    assert exact <= result.p_value <= exact * (1 + 1e-4)
    assert "a is better than b by between 0.18" in str(result)


@pytest.mark.parametrize(("lost", "gained"), [(0, 4), (0, 5), (10, 19), (10, 20), (3, 3)])
def test_a_gate_at_margin_0_is_the_one_sided_mcnemar_test(lost, gained):
    exact = stats.binom.cdf(lost, lost + gained, 0.5)
    result = compare(*pair(lost, gained, 100), values="errors", max_regression=0)
    assert bool(result) == result.passed == (exact <= 0.05)
    assert exact <= result.p_value <= exact * (1 + 1e-4)
    assert (result.share, result.lower) == (0.05, None)


@pytest.mark.parametrize("gate", [{}, {"max_regression": 0}])
def test_the_p_value_agrees_with_the_bounds_at_the_edge(gate):
    results, outcomes = pair(90, 120, 1000), set()
    edge = compare(*results, values="errors", **gate).p_value
    for delta in edge * np.linspace(0.9999, 1.001, 23):
        result = compare(*results, values="errors", delta=delta, **gate)
        assert (result.p_value <= delta) == (result.upper <= 0)
        assert result.p_value == pytest.approx(edge, rel=1e-3)
        outcomes.add(result.upper <= 0)
    assert outcomes == {False, True}


def test_a_gate_on_a_mixture_asks_for_an_option_that_it_has():
    table, options = np.zeros((50, 2)), {"values": "errors", "max_risk": 0.2}
    with pytest.raises(ValueError, match=r"the mixture \(--require any\)"):
        iclbound.certify_mixture(table, **options)
    assert iclbound.certify_mixture(table, require="any", **options)


def test_a_gate_refuses_a_confidence_given_as_delta():
    with pytest.raises(ValueError, match="for 95% confidence write 0.05"):
        iclbound.certify([1] * 80 + [0] * 20, values="correct", delta=0.95, min_score=0.85)
    with pytest.raises(ValueError, match="for 95% confidence write 0.05"):
        testing.assert_no_regression(*pair(5, 4, 100), values="errors", margin=0, delta=0.95)


def test_only_a_gate_has_a_truth_value():
    for certificate in (compare([0], [1], values="errors"), iclbound.certify([0], values="errors")):
        assert certificate.passed is None
        with pytest.raises(TypeError, match="not a gate"):
            bool(certificate)


def test_a_gate_may_count_only_the_new_candidates_gap_as_a_failure(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("id,new,old\nq,,0\n" + "".join(f"q{i},0,0\n" for i in range(200)))
    gate = ["compare", str(path), "--values=errors", "--missing=fail", "--max-regression=0.05"]
    assert CliRunner().invoke(main, [*gate, "--baseline=old"]).exit_code == 0
    refused = CliRunner().invoke(main, [*gate, "--baseline=new"])
    assert refused.exit_code == 2 and "not for a baseline" in refused.stderr


@pytest.mark.parametrize("margin", [0.0, 0.15, -0.1])
def test_the_power_is_the_sum_over_every_outcome_of_the_gate(margin):
    n, lost, gained = 14, 0.05, 0.5
    exact = sum(
        stats.multinomial.pmf([a, b, n - a - b], n, [lost, gained, 1 - lost - gained])
        for a, b in itertools.product(range(n + 1), repeat=2)
        if a + b <= n and compare(*pair(a, b, n), values="errors", max_regression=margin)
    )
    assert 0.3 < exact < 0.99
    assert core.gate_power(n, lost, gained, margin, 0.05) == pytest.approx(exact, abs=1e-10)


@pytest.mark.parametrize(("lost", "gained"), [(0.06, 0.01), (0.3, 0.25), (0.05, 0.0)])
def test_a_gate_at_its_margin_passes_at_most_delta_of_the_time(lost, gained):
    powers = [core.gate_power(n, lost, gained, 0.05, 0.05) for n in (60, 200, 1000, 5000)]
    assert 0.04 < max(powers) <= 0.05


def test_the_power_on_so_few_examples_that_all_may_be_lost():
    # Of five examples, only five gains pass the sign test.
    assert core.gate_power(5, 0.1, 0.9, 0, 0.05) == pytest.approx(0.9**5)


def test_a_plan_is_where_the_power_is_reached():
    n = examples_needed_to_compare(0.2, gain=0.05)
    before, at = (core.gate_power(size, 0.075, 0.125, 0, 0.05) for size in (n - 1, n))
    assert before < 0.8 <= at
    many = examples_needed_to_compare(0.1, margin=0.008)
    before, at = (core.gate_power(size, 0.05, 0.05, 0.008, 0.05) for size in (many - 1, many))
    assert many > 5000 and before < 0.8 <= at
    assert examples_needed_to_compare(0, margin=0.01) == 299
    arguments = ["plan", "--compare", "--disagreement=0.2", "--gain=0.05", "--json"]
    assert json.loads(CliRunner().invoke(main, arguments).stdout)["examples"] == n


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "must be above 0"), ({"gain": 0.3}, "cannot be larger"), ({"margin": 1e-5}, "go up to")],
)
def test_a_plan_that_cannot_work_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        examples_needed_to_compare(0.2, **options)


def test_a_failed_assertion_says_whether_more_examples_would_help():
    with pytest.raises(AssertionError, match=r"better on 4 and worse on 5.\n.* fresh ones"):
        testing.assert_no_regression(*pair(5, 4, 100), values="errors", margin=0.02)
    with pytest.raises(AssertionError, match="worse by 0.2, so more examples are unlikely"):
        testing.assert_no_regression(*pair(20, 0, 100), values="errors", margin=0.02)


def test_ranks_follow_from_the_sign_test_of_each_pair():
    errors = np.random.default_rng(0).random((300, 8)) < np.linspace(0.1, 0.5, 8)
    worse = errors.T.astype(int) @ ~errors
    beats = stats.binom.cdf(worse, worse + worse.T, 0.5) <= 0.05 / 28
    expected = zip(1 + beats.sum(axis=0), 8 - beats.sum(axis=1), strict=True)
    assert 10 < beats.sum() < 28
    assert rank(errors, values="errors").ranks == dict(zip("01234567", expected, strict=True))


@pytest.mark.parametrize("shape", [0.02, 0.5, 20])
def test_all_ranks_hold_at_once_among_equal_candidates(shape):
    tables = np.random.default_rng(1).beta(shape, 2 * shape, (300, 30, 4))

    def misses(table, delta):
        ranks = rank(table, values="losses", delta=delta).ranks
        return any(not best <= int(name) + 1 <= worst for name, (best, worst) in ranks.items())

    assert sum(misses(table, 0.3) for table in tables) <= 0.3 * len(tables)
    assert rank(tables[0] / 10 + [0, 0, 0, 0.9], values="losses").ranks["3"] == (4, 4)


def test_too_large_a_ranking_is_refused():
    with pytest.raises(ValueError, match="up to 2,000,000,000 pairs"):
        rank(np.zeros((16_100, 500), bool), values="errors")


def test_a_p_value_is_exact_down_to_the_least_delta():
    exact = 2 * stats.binom.cdf(100, 1000, 0.5)
    assert exact <= compare(*pair(100, 900, 2000), values="errors").p_value <= exact * 1.0001
    assert 1e-250 <= compare(*pair(0, 1000, 2000), values="errors").p_value < 3e-250


def test_the_rank_command_prints_and_draws(tmp_path):
    path, plot = tmp_path / "results.csv", tmp_path / "ranks.svg"
    path.write_text("a,b\n" + "1,0\n" * 20)
    result = CliRunner().invoke(main, ["rank", str(path), "--values=correct", f"--plot={plot}"])
    assert "a is the best of the 2 candidates" in result.stdout
    assert result.stdout.splitlines()[5].split() == ["b", "0.0000", "2", "2", "2"]
    assert "rank" in plot.read_text()


def test_a_gate_that_cannot_fail_is_refused():
    """A limit of 1 is a slip for one percentage point."""
    right, wrong = [1] * 20, [0] * 20
    assert not iclbound.compare(wrong, right, values="correct", max_regression=0.99)
    with pytest.raises(ValueError, match="any results would meet: write 10% as 0.1"):
        iclbound.compare(wrong, right, values="correct", max_regression=1)
    for limit in [{"max_risk": 1}, {"min_score": 0}]:
        with pytest.raises(ValueError, match="any results would meet"):
            iclbound.certify(wrong, values="correct", **limit)
