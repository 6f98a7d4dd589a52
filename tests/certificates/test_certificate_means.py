"""Which candidates get Gaffke's bound, and which the betting bound in its place."""

import numpy as np
import pytest

from iclbound import bounds, certify, certify_tail_mean, compare
from iclbound.certificates import compare_to_baseline, means
from iclbound.certificates.methods import tail_mean
from iclbound.verification import verify

LOSSES = np.random.default_rng(0).beta([9, 1, 2, 7], 8, (100, 4))


@pytest.fixture
def two_walks(monkeypatch):
    monkeypatch.setattr(means, "_WORK_ON_WALKS", 2.5 * len(LOSSES) ** 1.5)


def walked(certificate):
    return [one.name for one in certificate.candidates if one.bet is None]


def test_every_candidate_of_a_small_table_gets_gaffkes_bounds():
    found = certify(LOSSES, values="losses", two_sided=True)
    uppers, lowers = found.to_frame()[["upper", "lower"]].to_numpy().T.tolist()
    assert uppers == bounds.gaffke_upper(LOSSES.T, found.share).tolist()
    assert lowers == bounds.gaffke_lower(LOSSES.T, found.lower_share).tolist()
    assert (found.method, found.theorem) == ("gaffke", "gaffke_selection_two_sided_valid")


def test_ratings_from_one_to_five():
    found = certify([0.25, 0.5, 0.75, 1] * 5, values="scores")
    assert 1 + 4 * found.score_at_least == pytest.approx(2.9519, abs=1e-4)


def test_a_paired_comparison():
    new, old = np.repeat([[1, 0, 0], [0, 1, 0]], [25, 43, 432], axis=1)
    found = compare(new, old, values="errors")
    assert (found.lower, found.upper) == pytest.approx((-0.07060, -0.00181), abs=1e-5)


@pytest.mark.usefixtures("two_walks")
def test_the_walks_go_to_the_pick_and_then_to_the_leaders():
    assert walked(certify(LOSSES, values="losses")) == ["1", "2"]
    assert walked(certify(LOSSES, values="losses", pick=0)) == ["0", "1"]
    assert walked(compare_to_baseline(LOSSES, 0, values="losses", pick=3)) == ["1", "3"]


@pytest.mark.usefixtures("two_walks")
def test_coq_verifies_a_mixture_of_walks_and_bets():
    found = certify(LOSSES, values="losses", two_sided=True)
    assert [one.lower_bet is None for one in found.candidates] == [False, True, True, False]
    assert found.candidates[0].upper > bounds.gaffke_upper(LOSSES[:, 0], found.share)
    assert verify(found, LOSSES)


@pytest.mark.usefixtures("two_walks")
def test_a_prior_has_as_many_walks_as_a_count():
    found = certify(LOSSES, values="losses", log_prior=[-3.0] * 4, pick=0)
    assert walked(found) == ["0", "1"]
    assert verify(found, LOSSES)


def test_a_tail_of_many_examples_is_bounded_by_betting(monkeypatch):
    losses = LOSSES[:, 1]
    by_walks = certify_tail_mean(losses, 0.5)
    monkeypatch.setattr(tail_mean, "MOST_VERIFIED_WORK", 15 * len(losses) ** 1.5)
    by_bets = certify_tail_mean(losses, 0.5)
    assert all(piece.bet is not None for piece in by_bets.pieces)
    assert by_walks.upper < by_bets.upper < by_walks.upper + 0.05
    assert verify(by_bets, losses)


def test_constant_losses_keep_the_betting_bound_where_it_is_nearer():
    found = certify([0.25] * 1000, values="losses")
    assert found.upper == pytest.approx(1 - 0.75 * 0.05 ** (1 / 1000), rel=1e-11)


def test_a_share_too_small_for_the_walk_gets_a_bet():
    assert walked(certify(LOSSES, values="losses", delta=1e-260)) == []
