"""`coverage` and `falsify`, whose answers are summed again here from the definitions."""

import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from iclbound import bounds, testing
from iclbound.cli import main

WILSON = "(risk + z^2/(2*n) + z*sqrt(risk*(1 - risk)/n + z^2/(4*n^2)))/(1 + z^2/n)"
Z = "1.6448536269514722"


def run(*arguments):
    return CliRunner().invoke(main, list(arguments), catch_exceptions=False)


def test_wilsons_bound_misses_a_fifth_of_the_time():
    found = testing.coverage(WILSON, 100, fixed={"z": Z})
    assert round(found.miss_rate, 4) == 0.2004 and not found.holds
    assert found.miss_rate == pytest.approx(1 - found.risk**100, rel=1e-12)


@pytest.mark.parametrize(("n", "delta"), [(1, 0.05), (100, 0.05), (37, 0.9), (500, 1e-12)])
def test_our_binomial_bounds_miss_just_under_delta(n, delta):
    for found in (
        testing.coverage(bounds.binomial_upper, n, delta),
        testing.coverage(bounds.binomial_lower, n, delta, side="lower"),
    ):
        assert delta * (1 - 1e-9) < found.miss_rate <= delta


def test_a_bound_that_is_a_hair_too_low_does_not_hold():
    found = testing.coverage(lambda *case: bounds.binomial_upper(*case) ** (1 + 1e-10), 50)
    assert not found.holds and "up to 5.0000" in str(found)
    assert testing.coverage(lambda *_: 1, 50).miss_rate == 0
    assert testing.coverage("binomial_lower", 20).holds


@pytest.mark.parametrize("seed", range(5))
def test_a_bound_that_does_not_rise_is_judged_at_every_risk(seed):
    n, risks = 12, np.linspace(0, 1, 20_001)[:, None]
    limits = np.random.default_rng(seed).choice([0.1, 0.3, 0.6, 1, 1, 1, 1], n + 1)
    limits[[0, n]] = 1
    rates = (stats.binom.pmf(np.arange(n + 1), n, risks) * (limits < risks)).sum(axis=1)
    found = testing.coverage(lambda errors, n, delta: limits[errors], n)
    assert rates.max() - 1e-12 <= found.miss_rate <= rates.max() + 1e-3


def test_a_function_gets_its_arguments_by_their_names():
    def too_narrow(n, risk):
        return risk + 0.5 / math.sqrt(n)

    assert testing.coverage(too_narrow, 20).miss_rate == pytest.approx(
        testing.coverage("risk + 0.5/sqrt(n)", 20).miss_rate
    )
    assert not testing.coverage(too_narrow, 20).holds
    assert testing.coverage(bounds.hoeffding, 20).holds
    assert testing.coverage(bounds.binomial_lower, 20).holds
    assert (
        testing.falsify(lambda n, delta, risk, kl: bounds.maurer(risk, kl, n, delta), n=2) is None
    )
    with pytest.raises(ValueError, match="took the count for a rate"):
        testing.coverage(lambda p, n, delta: too_narrow(n, p), 20)
    with pytest.raises(ValueError, match="would be passed"):
        testing.falsify(lambda loss, n, kl, delta: 1)


@pytest.mark.parametrize("count", [0, 137, 299])
def test_one_count_that_is_a_hair_too_low_is_found_among_ties(count):
    def upper(errors, n, delta):
        return bounds.binomial_upper(errors, n, delta * (1 + 1e-9 * (errors == count)))

    assert 0.05 < testing.coverage(upper, 300).miss_rate < 0.05 * (1 + 2e-9)


def test_a_bound_is_not_tried_where_it_claims_nothing():
    assert testing.falsify("maurer(risk, kl, n, 0.05)", n=[1, 30]) is None
    assert testing.falsify("maurer(risk, kl, n)", n=1, delta=0.001) is None
    assert testing.falsify("risk + sqrt((kl/4 + ln(n/delta))/(2*(n - 1)))").n > 1


def theorem_1(risk, kl, n, delta):
    return risk + math.sqrt((kl + math.log(1 / delta)) / (2 * n))


def test_the_icl_papers_theorem_1_is_refuted():
    found = testing.falsify(theorem_1, n=[1, 2], delta=[0.05, 0.99])
    assert sum(found.outcomes) == sum(found.prior) == 1
    posteriors = {failure.counts: failure.posterior for failure in found.failures}
    total = 0
    for sample in itertools.product(range(len(found.outcomes)), repeat=found.n):
        posterior = posteriors.get(tuple(map(sample.count, range(len(found.outcomes)))))
        if posterior:
            loss = np.array(posterior) @ np.array(found.losses)
            kl = sum(q * math.log(q / p) for q, p in zip(posterior, found.prior, strict=True) if q)
            risk = Fraction(sum(loss[x] for x in sample), found.n)
            assert sum(posterior) == 1
            assert theorem_1(risk, kl, found.n, found.delta) < loss @ np.array(found.outcomes)
            total += math.prod(found.outcomes[x] for x in sample)
    assert found.probability == float(total) > found.delta == 0.99


@pytest.mark.parametrize("n", [None, 1000])
@pytest.mark.parametrize("share", [0, 0.5])
def test_maurers_bound_needs_all_of_its_kl(share, n):
    found = testing.falsify(f"maurer(risk, {share}*kl, n, delta)", n=n)
    errors, risk = np.array(found.errors), float(found.true_risk)
    kl = share * math.log(found.hypotheses)
    assert (bounds.maurer(errors / found.n, kl, found.n, found.delta) < risk).all()
    before, after = (
        np.exp(found.hypotheses * np.log1p(-stats.binom.cdf(k, found.n, risk)))
        for k in (errors - 1, errors)
    )
    assert found.probability == pytest.approx((before - after).sum(), rel=1e-9)
    assert found.probability > found.delta == 0.05


@pytest.mark.parametrize(
    "proved",
    [
        "mcallester",
        "maurer",
        bounds.maurer_sharp,
        "pac_bayes_lambda",
        "catoni(risk, kl, n, delta, temperature=0.5)",
        "catoni(risk, kl, n, delta, temperature=30)",
        "min((risk + (kl + ln(2*sqrt(n)/delta))/(n*s))/(1 - s/2) for s in (0, 2))",
    ],
)
def test_nothing_is_found_against_a_proved_bound(proved):
    assert testing.falsify(proved, n=[1, 3, 100], delta=[0.05, 0.99]) is None


def test_a_temperature_chosen_after_the_data_is_refuted():
    text = "min(catoni(risk, kl, n, delta, temperature=t) for t in (0, inf))"
    assert testing.falsify(text, n=1, delta=0.99).probability > 0.99


def test_the_commands():
    wilson = run("coverage", WILSON, "--z", Z, "--n", "100")
    assert wilson.exit_code == 1 and "misses up to 20.04%" in wilson.stdout
    assert json.loads(run("coverage", "hoeffding", "--n", "1e2", "--json").stdout)["holds"]
    refuted = run("falsify", "icl.thm1", "--n", "1", "--delta", "0.99", "--json")
    assert refuted.exit_code == 1
    assert sum(map(Fraction, json.loads(refuted.stdout)["counterexample"]["prior"])) == 1
    survived = run("falsify", "catoni", "--temperature", "ln(2)", "--n", "20")
    assert survived.exit_code == 0 and "not a proof" in survived.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["coverage", WILSON, "--n", "9"], "needs 'z'"),
        (["coverage", "risk - ln(risk)", "--n", "9"], "no value at errors=0, n=9"),
        (["coverage", "hoeffding", "--n", "1e6"], "from 1 to 100,000"),
        (["coverage", "hoeffding", "--n", "9", "--risk", "0"], "cannot be fixed"),
        (["coverage", "--n", "9"], "give a formula"),
        (["falsify", "risk + sqrt(kl - 1)"], "no value at risk=0, kl=0"),
        (["falsify", "risk + 1/0"], "divides by zero"),
        (["falsify", "sqrt(risk - x)", "--x", "9e999"], "square root of a negative"),
        (["falsify", "maurer", "--delta", "2"], "delta is 2.0"),
        (["falsify", "gaussian_kl"], "not a bound on numbers alone"),
    ],
)
def test_bad_input_gets_one_message(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
