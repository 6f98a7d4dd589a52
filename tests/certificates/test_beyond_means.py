"""Quantiles, tail means and classifiers: exact values, coverage, and their commands."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from iclbound import Certificate, certify_classifier, certify_quantile, certify_tail_mean, reference
from iclbound.cli import main


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.mark.parametrize(("n", "q"), [(59, 0.95), (1000, 0.95), (333, 0.5), (40, 0.01)])
def test_a_quantile_is_the_least_order_statistic_that_covers_it(random, n, q):
    x = random.standard_cauchy(n)
    k = int((np.sort(x) <= certify_quantile(x, q).upper).sum())
    # For continuous data this is the exact chance of a miss.
    assert stats.binom.sf(k - 1, n, q) <= 0.05 < stats.binom.sf(k - 2, n, q)
    assert np.sort(x)[k - 1] == float(reference.certificates.quantile(x, q, 0.05))


def test_a_quantile_of_tied_values_is_covered(random):
    samples = random.choice([1.0, 2.0, 9.0], (400, 80), p=[0.5, 0.399, 0.101])
    assert 0 < np.mean([certify_quantile(x, 0.9, delta=0.2).upper < 9 for x in samples]) <= 0.2


@pytest.mark.parametrize(
    "draw",
    [
        lambda random, size: random.beta(0.5, 4, size),
        lambda random, size: 0.9 * (random.random(size) < 0.05),
        lambda random, size: 0.3 + 0.6 * (random.random(size) < 0.2),
    ],
)
def test_a_tail_mean_is_covered_and_near_the_truth(random, draw):
    truth = np.sort(draw(random, 1_000_000))[-200_000:].mean()
    samples = draw(random, (100, 300))
    uppers = np.array([certify_tail_mean(x, 0.2, delta=0.2).upper for x in samples])
    assert np.mean(uppers < truth) <= 0.2
    assert np.median(uppers) < truth + 0.12


def test_a_tail_mean_agrees_with_the_reference(random):
    losses = random.integers(0, 33, 60) / 64
    exact = reference.certificates.tail_mean(losses, 0.25, 0.05, digits=12)
    assert exact <= certify_tail_mean(losses, 0.25).upper <= exact + 1e-6


def test_a_classifier_has_the_exact_binomial_limits():
    truth, predicted = [1] * 100 + [0] * 400, [1] * 90 + [0] * 405 + [1] * 5
    result = certify_classifier(truth, predicted, positive=1)
    precision, recall, overlap = stats.beta.ppf(0.05 / 3, 90, [6, 11, 16])
    assert result.precision_at_least == pytest.approx(precision, rel=1e-10)
    assert result.recall_at_least == pytest.approx(recall, rel=1e-10)
    exact = reference.certificates.f1(90, 15, result.share)
    assert exact * (1 - 1e-10) <= result.f1_at_least <= exact
    assert float(exact) == pytest.approx(2 * overlap / (1 + overlap))


@pytest.mark.parametrize(
    ("precision", "recall", "passed", "deciding"),
    [(0.87, 0.8, True, "precision"), (0.5, 0.82, False, "recall"), (0.9, 0.5, False, "precision")],
)
def test_a_classifier_must_meet_every_limit(precision, recall, passed, deciding):
    truth, predicted = [1] * 100 + [0] * 400, [1] * 90 + [0] * 405 + [1] * 5
    limits = {"min_precision": precision, "min_recall": recall}
    result = certify_classifier(truth, predicted, positive=1, **limits)
    assert (result.passed, result.gate.subject) == (passed, deciding)
    assert result.first_fault(None) is None


def test_a_classifiers_three_bounds_hold_at_once(random):
    misses = 0
    for outcomes in random.choice(4, (300, 120), p=[0.2, 0.05, 0.1, 0.65]):
        found = certify_classifier(outcomes % 2 == 0, outcomes < 2, positive=True, delta=0.3)
        bounds = found.precision_at_least, found.recall_at_least, found.f1_at_least
        misses += (np.array(bounds) > [0.2 / 0.25, 0.2 / 0.3, 0.4 / 0.55]).any()
    assert 0.05 * 300 < misses <= 0.3 * 300


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: certify_quantile([1.0] * 58, 0.95), "at least 59 examples"),
        (lambda: certify_quantile([1.0, np.nan] * 50, 0.5), "is empty"),
        (lambda: certify_tail_mean([[0, 1]] * 9, 0.5), "about one candidate"),
        (lambda: certify_tail_mean([0.5] * 9, 10), "share is 10"),
        (lambda: certify_classifier(["a", "b"], ["a", "b"], positive="c"), "the labels are"),
        (lambda: certify_classifier(["a", "A"], ["a", "b"], positive="a"), "spell it one way"),
        (lambda: certify_classifier(["a", "b"], [0, 1], positive="a"), "no label in common"),
        (lambda: certify_classifier([1, 0, 1], [1.0, 0.0, 0.9], positive=1), "scores such as 0.9"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.fixture
def results(tmp_path):
    path = tmp_path / "results.csv"
    rows = (f"q{i},{100 + i},{i / 1000},{i % 2 == 0},{i % 2 == 0 and i > 9}\n" for i in range(200))
    path.write_text("id,ms,toxicity,gold,prediction\n" + "".join(rows))
    return path


@pytest.mark.parametrize(
    ("command", "passing", "failing"),
    [
        ("quantile --column ms --max-value", 295, 294),
        ("tail --value-column toxicity --ignore ms --values losses --max-risk", 0.4, 0.2),
        ("classifier --truth gold --predicted prediction --positive true --min-recall", 0.85, 0.9),
    ],
)
def test_each_command_gates_and_its_certificate_fits_its_file(results, command, passing, failing):
    for limit, status in ((passing, 0), (failing, 1)):
        result = CliRunner().invoke(main, [*command.split(), str(limit), str(results), "--json"])
        assert result.exit_code == status, result.stderr
        assert json.loads(result.stdout)["gate"]["passed"] is (status == 0)
    certificate = Certificate.from_json(result.stdout)
    assert list(certificate.faults(certificate.evidence(results))) == []
    assert certificate.gate.verdict in certificate._repr_html_()


def test_repeated_examples_are_refused(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("id,ms\n" + "".join(f"q{i % 50},{i}\n" for i in range(200)))
    result = CliRunner().invoke(main, ["quantile", str(path), "--column=ms"])
    assert result.exit_code == 2 and "200 rows for 50 examples" in result.stderr


@pytest.mark.parametrize("spelling", [("0.0", "1.0"), ("False", "True")])
def test_the_two_columns_may_spell_a_label_differently(random, spelling):
    truth, predicted = random.integers(2, size=(2, 80)).tolist()
    clean = certify_classifier(truth, predicted, positive=1)
    respelled = certify_classifier(truth, [spelling[one] for one in predicted], positive=1)
    assert str(respelled) == str(clean)


def test_a_tiny_quantile_is_shown_with_its_digits():
    [row] = certify_quantile(np.arange(1, 101) * 1e-7, 0.5).findings().table()
    assert row["observed 0.5 quantile"] == "5e-06"


def test_the_least_tail_has_the_trivial_bound():
    assert certify_tail_mean([0.1] * 50, 1e-320).upper == 1


@pytest.mark.parametrize(
    "command", ["quantile --column ms", "certify --values losses --scale 0 5000"]
)
@pytest.mark.parametrize(
    ("small", "large", "is_clear"),
    [
        ("845", "1,055", False),
        ("845", "1.055", False),
        ("845,5", "1.055", False),
        ("0,845", "1,055", True),
        ("1.845", "2.055", True),
        ("845", "1055", True),
    ],
)
def test_a_thousands_separator_is_never_a_decimal_mark(tmp_path, command, small, large, is_clear):
    path = tmp_path / "results.csv"
    path.write_text("id;ms\n" + "".join(f"q{i};{large if i % 3 else small}\n" for i in range(90)))
    result = CliRunner().invoke(main, [*command.split(), str(path)])
    assert result.exit_code == (0 if is_clear else 2), result.stderr
    assert is_clear or "may be 1055 or 1.055" in result.stderr
