"""Holdouts, mixtures, sequences, posteriors, comparisons and plans."""

import itertools
import math
import pickle
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from iclbound import (
    Certificate,
    Table,
    bounds,
    certify,
    certify_mixture,
    certify_posterior,
    certify_sequence,
    compare,
    examples_needed,
)
from iclbound.certificates import certified_losses, compare_to_baseline, plot_certificate
from iclbound.reference import certificates as reference

TABLE = np.random.default_rng(0).random((300, 40)) < np.linspace(0.1, 0.4, 40)


@pytest.mark.parametrize(
    "make",
    [
        lambda: certify(TABLE, values="errors", holdout=True, two_sided=True),
        lambda: certify(TABLE, values="scores", holdout=True, seed=np.int64(3)),
        lambda: certify_mixture(TABLE, values="correct", prior=np.arange(40)),
        lambda: certify_sequence(TABLE, values="losses", pick=3),
        lambda: certify_posterior(np.float32(0.1), 5, np.int64(1000), draws=100, priors_tried=2),
        lambda: compare(TABLE[:, 0], TABLE[:, 1], values="errors"),
        lambda: compare_to_baseline(TABLE, 5, values="scores"),
    ],
)
def test_every_certificate_can_be_saved_said_and_drawn(make):
    certificate = make()
    assert Certificate.from_json(certificate.to_json()) == certificate
    assert pickle.loads(pickle.dumps(certificate)) == certificate
    assert str(certificate).startswith("With 95% confidence, ")
    assert len(certificate.to_frame()) == len(certificate.candidates)
    names = plot_certificate(certificate).axes[0].get_yticklabels()
    assert {name.get_text() for name in names} == {one.name for one in certificate.candidates}


def test_a_holdout_keeps_the_smaller_of_its_two_bounds():
    table = np.tile(TABLE[:, :1], 500)
    found = certify(table, values="errors", holdout=True)
    held_out = certified_losses(found, table).held_out
    assert (found.holdout.selection_size, len(set(held_out)), found.best) == (60, 240, "0")
    assert found.upper == bounds.binomial_upper(table[held_out, 0].sum(), 240, 0.025)
    assert found.candidates[1].upper == bounds.binomial_upper(table[:, 1].sum(), 300, found.share)
    assert found.upper < found.candidates[1].upper
    assert 1000 * Fraction(found.share) <= 0.05

    alone = certify(table[:, 0], values="errors", holdout=True)
    assert alone.upper == min(found.upper, bounds.binomial_upper(table[:, 0].sum(), 300, 0.025))


def test_the_held_out_examples_do_not_choose_the_winner():
    table = np.zeros((100, 3))
    held_out = certified_losses(certify(table, values="errors", holdout=True), table).held_out
    table[held_out, 0] = 1
    found = certify(table, values="errors", holdout=True)
    assert (found.holdout.winner, found.holdout.errors, found.best) == ("0", 80, "1")


def test_a_holdout_splits_examples_and_not_rows():
    found = certify(TABLE, values="errors", holdout=True, ids=np.arange(300) % 50)
    assert (found.holdout.selection_size, found.holdout.held_out_size) == (10, 40)


def test_a_mixture_of_equal_candidates_pays_nothing_for_them():
    one = certify_mixture(TABLE[:, 0], values="errors")
    many = certify_mixture(np.tile(TABLE[:, :1], 1000), values="errors")
    assert many.upper == pytest.approx(one.upper, rel=1e-11)
    assert many.weights == pytest.approx(np.full(1000, 0.001))


def test_no_other_weights_beat_the_chosen_ones():
    table = TABLE[:, :3].astype(int)
    found = certify_mixture(table, values="errors")
    for step in itertools.permutations([0.9, 1, 1.1]):
        assert found.upper < reference.mixture(table.T, found.weights * step, found.bets, 0.05)


def test_a_prior_can_be_given_by_name():
    table = {"a": TABLE[:, 0], "b": TABLE[:, 39]}
    found = certify_mixture(table, values="errors", prior={"b": 1, "a": 0})
    assert (found.weights.tolist(), found.candidate("a").upper) == ([0, 1], 1)


def test_a_stream_is_read_only_until_the_bound_is_good_enough():
    stream = iter(TABLE[:, 0])
    found = certify_sequence(stream, values="errors", stop_at=0.25)
    path = certify_sequence(TABLE[:, 0], values="errors").path
    assert found.n == 1 + np.argmax(path <= 0.25) == 300 - len(list(stream))
    assert found.path.tolist() == path[: found.n].tolist()
    assert certify_sequence(TABLE[:, 0], values="errors", stop_at=0.01).n == 300


@pytest.mark.parametrize("kind", [list, tuple, np.array])
def test_a_gate_drops_no_result_that_is_at_hand(kind):
    results, gate = [1] * 100 + [0] * 900, {"values": "correct", "min_score": 0.8}
    whole = certify_sequence(kind(results), **gate)
    assert (whole.n, whole.passed) == (1000, False)
    assert certify_sequence(iter(results), **gate).n < 100


def test_a_hopeless_stream_is_given_up_unless_it_may_learn():
    learner, gate = [0] * 30 + [1] * 970, {"values": "correct", "min_score": 0.8}
    hopeless = certify_sequence(iter(learner), **gate)
    assert not hopeless and hopeless.n < 10 and "give_up=False" in hopeless.notes[-1]
    patient = certify_sequence(iter(learner), give_up=False, **gate)
    assert patient and patient.n == certify_sequence(learner, values="correct", stop_at=0.2).n
    with pytest.raises(ValueError, match="perfect score"):
        certify_sequence(itertools.repeat(1), values="correct", min_score=1)


@pytest.mark.parametrize("options", [{"pick": "a"}, {"clusters": True}, {"values": "error"}])
def test_a_bad_option_is_refused_before_the_stream_is_read(options):
    stream = iter([0, 0])
    with pytest.raises(ValueError, match="stop_at needs|must say what"):
        certify_sequence(stream, **{"values": "errors", "stop_at": 0.1} | options)
    assert len(list(stream)) == 2


@pytest.mark.parametrize("values", ["errors", "scores"])
def test_a_table_of_sequences_gives_each_its_own_bound(values):
    table = TABLE[:, :5] if values == "errors" else np.random.default_rng(1).random((300, 5))
    found = certify_sequence(table, values=values)
    assert found.path[-1] == found.upper
    losses = certified_losses(found, table).upper.T
    for candidate, column in zip(found.candidates, losses, strict=True):
        exact = reference.mixture([column], [1], found.bets, found.share)
        assert exact <= candidate.upper <= exact * (1 + 1e-11)


def test_a_path_does_not_depend_on_the_pieces_it_is_made_in(monkeypatch):
    whole = certify_sequence(TABLE[:, 0], values="errors")
    monkeypatch.setattr("iclbound.certificates.methods.sequence._STEPS_AT_ONCE", 7)
    assert certify_sequence(TABLE[:, 0], values="errors") == whole


def test_pairing_beats_two_separate_bounds_and_keeps_its_sign():
    a = TABLE[:, 20]
    b = a | (np.arange(300) % 10 == 0)
    found = compare(a, b, values="errors")
    assert found.lower < found.empirical == pytest.approx(a.mean() - b.mean())
    assert found.upper < 0
    assert "a is better" in str(found)
    assert certify(a, values="errors").upper > certify(b, values="errors", two_sided=True).lower
    assert compare(~a, ~b, values="correct").upper == found.upper
    assert compare(b, a, values="errors").lower == pytest.approx(-found.upper, abs=1e-11)
    assert (certified_losses(found, a, b).upper[:, 0] == (1.0 + a - b) / 2).all()


def test_series_are_paired_by_their_index():
    a, b = pd.Series(TABLE[:, 0], name="new"), pd.Series(TABLE[:, 1], name="old")
    expected = compare(a, b, values="errors")
    assert (expected.best, expected.baseline) == ("new", "old")
    assert compare(a, b.sort_values(), values="errors").upper == expected.upper
    named = compare({"new": a}, {"old": b.sort_values()}, values="errors")
    assert (named.lower, named.upper) == (expected.lower, expected.upper)
    with pytest.raises(ValueError, match="different examples"):
        compare(a, b.set_axis(range(1, 301)), values="errors")


@pytest.mark.parametrize("as_files", [False, True])
def test_two_sources_are_joined_by_their_ids(tmp_path, as_files):
    sources = [
        pd.DataFrame({"question": list("xyz"), "new": [1, 0, 0]}),
        pd.DataFrame({"question": list("zyx"), "old": [1, 0, 1]}),
    ]
    if as_files:
        for index, frame in enumerate(sources):
            sources[index] = tmp_path / f"{frame.columns[1]}.csv"
            frame.to_csv(sources[index], index=False)
    found = compare(*sources, values="errors", ids="question")
    assert (found.best, found.baseline) == ("new", "old")
    assert certified_losses(found, *sources).upper[:, 0].tolist() == [0.5, 0.5, 0.0]


def test_a_baseline_fixed_in_advance_costs_less():
    fixed = compare_to_baseline(TABLE, 39, values="errors")
    picked = compare_to_baseline(TABLE, 39, values="errors", baseline_picked=True)
    assert (fixed.share, picked.share) == pytest.approx((0.05 / 78, 0.05 / (40 * 39)))
    pair = compare(TABLE[:, int(picked.best)], TABLE[:, 39], values="errors", tried=40)
    assert fixed.upper < picked.upper == pair.upper


@pytest.mark.parametrize(
    ("target", "risk", "candidates", "power"),
    [
        (0.1, 0.05, 1, 0.8),
        (0.3, 0.2, 20, 0.9),
        (0.9, 0.5, 1, 0.3),
        (0.02, 0, 5, 0.8),
        (0.05, 0.001, 1, 0.99),
        (0.5, 0.47, 3, 0.55),
        (0.99, 0.01, 1, 0.8),
    ],
)
def test_a_plan_is_the_least_n_from_which_the_power_holds(target, risk, candidates, power):
    needed = examples_needed(target, risk, candidates=candidates, power=power)
    n = np.arange(1, 3 * needed + 50)
    most_errors = stats.binom.ppf(0.05 / candidates, n, target) - 1
    weak = n[stats.binom.cdf(most_errors, n, risk) < power]
    assert needed == weak.max(initial=0) + 1


def test_the_plan_with_a_known_answer():
    assert examples_needed(0.1, 0.05) == 203
    assert reference.power(202, "0.1", "0.05") < 0.8 <= reference.power(203, "0.1", "0.05")


def test_ignored_candidates_count_unless_tried_is_given():
    table = Table(("a", "b"), TABLE[:, :2], ignored=("c",))
    for method in (certify, certify_sequence, partial(compare_to_baseline, baseline="a")):
        assert method(table, values="errors").tried == 3
        assert method(table, values="errors", tried=2).tried == 2
    for method in (certify_mixture, partial(certify, holdout=True)):
        with pytest.raises(ValueError, match="pass tried=2"):
            method(table, values="errors")
    a = Table(("a",), TABLE[:, :1], ignored=("b", "c"))
    b = Table(("b",), TABLE[:, 1:2], ignored=("a", "c"))
    assert compare(a, b, values="errors").tried == 3


FILLED = Table(("a", "b"), np.array([[np.nan, 0.0]]), failures_filled=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: certify_mixture(TABLE, values="errors", tried=41), "already chosen"),
        (lambda: certify_mixture(TABLE, values="errors", prior=[1]), "each of the 40"),
        (lambda: certify_mixture([0], values="errors", prior=[math.nan]), "weights in prior"),
        (lambda: certify_mixture([0], values="errors", prior={"x": 1}), "exactly the candidates"),
        (lambda: certify_sequence(itertools.repeat(0.5), values="errors", stop_at=0.1), "0 or 1"),
        (lambda: certify_sequence(TABLE, values="errors", stop_at=0.1), "one candidate.s results"),
        (lambda: certify_posterior(1.5, 1, 10), "risk"),
        (lambda: certify_posterior(0.5, -1, 10), "kl"),
        (lambda: certify_posterior(0.5, math.inf, 10), "kl is infinite"),
        (lambda: certify_posterior(0.5, 1, 10, draws=0), "draws"),
        (lambda: compare([0, 1], [0], values="errors"), "same examples"),
        (lambda: compare(TABLE, TABLE, values="errors"), "one candidate"),
        (lambda: compare([0], [0], values="errors", tried=1), "can only raise"),
        (lambda: compare_to_baseline(FILLED, "a", values="errors"), "not for a comparison"),
        (lambda: compare_to_baseline([0], 0, values="errors"), "besides the baseline"),
        (lambda: compare_to_baseline(TABLE, 0, values="errors", pick=0), "baseline itself"),
        (lambda: examples_needed(0.1, 0.1), "below the target"),
        (lambda: examples_needed(0.1, 0.1 - 1e-9), "too close"),
        (lambda: examples_needed(0.1, 0.05, power=1), "power"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(ValueError, match=message):
        call()
