"""A prior over prompts in place of a count."""

import math

import numpy as np
import pytest
from click.testing import CliRunner

from iclbound import bounds, certify
from iclbound.cli import main


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.mark.parametrize("values", ["errors", "losses"])
def test_a_uniform_prior_is_the_count(random, values):
    table = random.random((80, 4))
    table = table < 0.2 if values == "errors" else table
    counted = certify(table, values=values, tried=1000).upper
    weighted = certify(table, values=values, log_prior=[-math.log(1000)] * 4).upper
    assert weighted == pytest.approx(counted, rel=1e-7)
    whole = certify(table, values=values, log_prior=np.log(np.full(4, 0.25, np.float32))).upper
    assert whole == pytest.approx(certify(table, values=values).upper, rel=1e-6)


@pytest.mark.parametrize("log_prior", [-600.0, -5000.0, -1e6])
def test_a_prior_below_every_float_gives_chernoffs_bound(log_prior):
    n = 1_000_000
    upper = certify(np.arange(n) < n // 10, values="errors", log_prior=log_prior).upper
    exact = bounds.kl_inv_upper(0.1, (math.log(20) - log_prior) / n)
    assert exact * (1 - 1e-13) <= upper <= exact * (1 + 1e-9)


def test_it_covers_a_prompt_fitted_to_the_results_where_a_count_does_not(random):
    """A prompt is a guess at each of 40 inputs' labels, which are in truth coin flips."""
    misses = np.zeros(2, int)
    for _ in range(40):
        inputs, labels = random.integers(0, 40, 100), random.integers(0, 2, 100)
        fitted = np.bincount(inputs, 2 * labels - 1, 40) > 0
        errors = fitted[inputs] != labels
        misses[0] += certify(errors, values="errors", log_prior=-40 * math.log(2)).upper < 0.5
        misses[1] += certify(errors, values="errors", tried=40).upper < 0.5
    assert misses[0] == 0 and misses[1] > 30


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"log_prior": [0.5, 0.5]}, "natural logarithm"),
        ({"log_prior": [-0.1, -0.1]}, "add up to"),
        ({"log_prior": [-2e6, -1]}, "must be in"),
        ({"log_prior": [math.nan, -1]}, "must be in"),
        ({"log_prior": {"a": -1}}, "see 'b'"),
        ({"log_prior": [-1, -1], "tried": 5}, "excludes"),
    ],
)
def test_a_bad_prior_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        certify({"a": [0, 1], "b": [1, 1]}, values="errors", **options)


def test_the_command_reads_the_prior_from_a_table(tmp_path):
    results, prior = tmp_path / "results.csv", tmp_path / "prior.csv"
    results.write_text("short,long\n" + "1,1\n" * 100)
    prior.write_text("candidate;log_prior\nlong;-30\nshort;-2,5\n")
    arguments = ["certify", str(results), "--values=correct", f"--log-prior={prior}"]
    assert "short is correct on at least 94.65%" in CliRunner().invoke(main, arguments).stdout
