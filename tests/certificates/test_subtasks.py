"""Benchmarks of subtasks: what is certified, against the reference, and how often it misses."""

import json
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

from iclbound import Certificate, bounds, certify, certify_mixture, compare, rank, verify
from iclbound.certificates import averages, certified_losses
from iclbound.cli import main
from iclbound.reference import benchmarks
from iclbound.table import Table


@pytest.fixture
def random():
    return np.random.default_rng(5)


def labels(*sizes):
    return np.repeat([f"task{i}" for i in range(len(sizes))], sizes)


def drawn(rng, sizes, risks):
    return (rng.random(sum(sizes)) < np.repeat(risks, sizes)).astype(float)


def as_dealt(certificate, losses, by):
    """Return the certified losses, and each one's subtask and weight."""
    sizes = np.array(certificate.sizes)
    weights = [Fraction(1, int(n) if certificate.average == "macro" else 1) for n in sizes]
    dealt = certified_losses(certificate, losses, by=by).upper[:, 0]
    return dealt, np.repeat(np.arange(len(sizes)), sizes), list(np.repeat(weights, sizes))


@pytest.mark.parametrize(("errors", "delta"), [(20, 0.05), (0, 0.05), (0, 0.4), (99, 0.05)])
def test_a_micro_average_of_errors_is_the_pooled_limit(errors, delta):
    result = certify(np.arange(100) < errors, values="errors", by=labels(70, 29, 1), delta=delta)
    exact = benchmarks.pooled_upper(errors, 100, delta)
    assert exact <= result.upper <= exact + 1e-9
    assert (result.upper > 0.02) and result.candidates[0].errors == errors


@pytest.mark.parametrize("average", ["micro", "macro"])
@pytest.mark.parametrize("power", [0.02, 1, 8])
def test_rounds_against_the_reference(random, average, power):
    by, losses = labels(90, 137, 400), random.random(627) ** power
    result = certify(losses, values="losses", by=by, average=average)
    test = result.test
    headroom, cost = (Fraction(ticks, averages.ONE) for ticks in (test.headroom, test.cost))
    cap = min(Fraction(result.upper) + headroom, 1)
    exact = benchmarks.rounds_upper(*as_dealt(result, losses, by), cap, cost, 0.05)
    assert exact <= result.upper <= exact + 1e-4 * (result.upper - result.empirical)

    weights = np.array([90, 137, 400]) / 627 if average == "micro" else np.full(3, 1 / 3)
    slope, squares = float(test.slope), (weights**2 / [1, 1, 4]).sum()
    needed = mpmath.exp(slope**2 * squares / 8 - slope * float(headroom) - 1) / slope
    assert needed <= float(cost) <= 1.1 * needed


@pytest.mark.parametrize("average", ["micro", "macro"])
@pytest.mark.parametrize("sizes", [(1, 60), (7, 30, 100)])
def test_bets_against_the_reference(random, average, sizes):
    by, losses = labels(*sizes), random.random(sum(sizes)) ** 3
    result = certify(losses, values="losses", by=by, average=average, delta=0.3)
    dealt, _, weights = as_dealt(result, losses, by)
    exact = benchmarks.weighted_bets_upper(dealt, weights, result.upper, result.test.bets, 0.3)
    assert exact <= result.upper <= exact + 1e-8


@pytest.mark.parametrize(
    ("sizes", "risks", "average", "test"),
    [
        ((3, 40, 400), (0.9, 0.5, 0.02), "micro", averages.Pooled),
        ((17, 40, 400), (0.5, 0.95, 0.01), "macro", averages.Rounds),
        ((2, 40, 400), (0.5, 0.95, 0.01), "macro", averages.Bets),
    ],
)
def test_coverage_with_very_unequal_risks_and_sizes(sizes, risks, average, test):
    rng, by, trials, delta = np.random.default_rng(0), labels(*sizes), 200, 0.2
    truth = np.average(risks, weights=sizes if average == "micro" else None)
    misses = cheats = 0
    for _ in range(trials):
        # Even rows that were sorted by result are dealt fairly, for a seed that is drawn afresh.
        losses = drawn(rng, sizes, risks)
        losses = losses[np.lexsort([losses, by])]
        seed = int(rng.integers(2**32))
        result = certify(losses, values="errors", by=by, average=average, delta=delta, seed=seed)
        misses += result.upper < truth
        cheats += result.empirical < truth
    assert isinstance(result.test, test)
    assert misses <= stats.binom.isf(1e-3, trials, delta) < cheats


def test_slices_and_both_sides_hold_at_once():
    sizes, risks, trials, delta = (30, 60, 60, 100, 200), (0.5, 0.9, 0.3, 0.6, 0.1), 150, 0.2
    rng, by, misses, cheats = np.random.default_rng(1), labels(*sizes), 0, 0
    truths = [np.average(risks, weights=sizes), *risks]
    for _ in range(trials):
        losses = drawn(rng, sizes, risks)
        result = certify(losses, values="errors", by=by, slices=True, two_sided=True, delta=delta)
        pairs = zip([result, *result.slices.values()], truths, strict=True)
        misses += not all(one.lower <= truth <= one.upper for one, truth in pairs)
        counts = np.add.reduceat(losses, np.cumsum((0, *sizes[:-1])))
        cheats += (bounds.binomial_upper(counts, sizes, delta) < risks).any()
    assert misses <= stats.binom.isf(1e-3, trials, delta) < cheats


@pytest.mark.parametrize("fewest", [5, 150])
def test_candidates_that_tie_on_average_are_seldom_told_apart(fewest):
    sizes, trials, delta = (fewest, 600), 100, 0.2
    rng, by, told, ranked, pooled = np.random.default_rng(2), labels(*sizes), 0, 0, 0
    for _ in range(trials):
        a, b = drawn(rng, sizes, (0.6, 0.1)), drawn(rng, sizes, (0.2, 0.5))
        options = {"values": "errors", "delta": delta, "by": by, "average": "macro"}
        result = compare(a, b, **options)
        assert (result.p_value <= delta) == (not result.lower < 0 < result.upper)
        told += result.p_value <= delta
        ranked += rank({"a": a, "b": b}, **options).ranks["a"] == (1, 1)
        pooled += compare(a, b, values="errors", delta=delta).upper < 0
    assert max(told, ranked) <= stats.binom.isf(1e-3, trials, delta) < pooled


@pytest.fixture
def frame(random):
    sizes = 100, 150, 300
    return pd.DataFrame(
        {
            "id": np.concatenate([np.arange(n) for n in sizes]),
            "topic": labels(*sizes),
            "old": 1 - drawn(random, sizes, (0.3, 0.4, 0.5)),
            "new": 1 - drawn(random, sizes, (0.6, 0.1, 0.1)),
        }
    )


def test_the_order_of_rows_is_forgotten_but_not_the_seed(frame):
    options = {"values": "correct", "by": "topic", "average": "macro"}
    result = certify(frame, **options)
    assert isinstance(result.test, averages.Rounds)
    assert result.empirical == pytest.approx(1 - frame.groupby("topic").new.mean().mean())
    assert certify(frame.sort_values("new"), **options).upper == result.upper
    assert certify(frame, **options | {"by": frame.topic}).upper == result.upper
    by_hand = certify(frame[["old", "new"]].values, ids=frame.id, **options | {"by": frame.topic})
    assert by_hand.upper == result.upper != certify(frame, seed=1, **options).upper
    assert Certificate.from_json(result.to_json()) == result


def test_the_hash_covers_the_labels():
    losses, by = np.zeros(6), list("aabbbb")
    result = certify(losses, values="errors", by=by)
    assert certified_losses(result, losses, by=by).upper.shape == (6, 1)
    for other in (list("ababbb"), list("aacccc")):
        assert "not the data" in verify(result, losses, by=other).failure
    assert "give them again" in verify(result, losses).failure


def test_labels_are_given_again_with_frames_pairs_and_reducers(frame):
    topics, results = list(frame.topic), frame[["old", "new"]]
    pair, options = (frame.new, frame.old), {"values": "correct", "by": topics}
    assert len(certified_losses(compare(*pair, **options), *pair, by=topics).upper) == 550
    by_column = certify(frame, values="correct", by=frame.topic)
    assert len(certified_losses(by_column, frame, by=frame.topic).upper) == 550
    ids = list(frame.id // 2)
    reduced = certify(results, ids=ids, reduce="pass@2", **options)
    assert len(certified_losses(reduced, results, ids=ids, by=topics).upper) == 275


def test_each_subtask_may_have_its_own_number_of_reruns():
    by, ids = list("aaaabbb"), [0, 0, 1, 1, 0, 1, 2]
    result = certify([0, 1, 0, 0, 1, 1, 1], values="errors", by=by, ids=ids)
    assert (result.sizes, result.empirical) == ([2, 3], 0.7)
    best_of = certify(
        [0, 1, 0, 0, 1, 1], values="correct", by=by[:6], ids=[0, 0, 1, 1, 0, 0], reduce="max"
    )
    assert (best_of.sizes, best_of.empirical) == ([2, 1], 1 / 3)
    with pytest.raises(ValueError, match="'b/0' has 2 and 'b/2' has 1"):
        certify(np.zeros(7), values="errors", by=by, ids=[0, 0, 1, 1, 0, 0, 2])
    with pytest.raises(ValueError, match="an example in another subtask"):
        certify(Table(("a",), np.zeros((2, 1)), ("x", "x"), subtasks=("a", "b")), values="errors")


def test_a_gate_on_every_slice(frame):
    options = {"values": "correct", "by": "topic", "min_score": 0.35}
    assert certify(frame, pick="new", slices=True, **options)
    failed = certify(frame, pick="new", every_slice=True, **options)
    assert not failed and "new on task0" in failed.gate.verdict
    assert not certify(frame, require="all", every_slice=True, **options)
    assert "for old on" in certify(frame, require="any", every_slice=True, **options).gate.verdict
    assert certify(frame, pick="old", every_slice=True, **options)
    assert list(failed.to_frame().subtask.dropna()) == ["task0", "task1", "task2"] * 2


def test_the_average_decides_which_is_better(frame):
    frame = frame[frame.topic != "task1"].assign(new=lambda f: f.new * (f.topic != "task0"))
    new, old = frame[["id", "topic", "new"]], frame[["id", "topic", "old"]][::-1]
    micro, macro = (
        compare(new, old, values="correct", by="topic", average=way) for way in ("micro", "macro")
    )
    assert micro.empirical < 0 < macro.lower
    assert "in macro-averaged accuracy" in str(macro)
    assert not compare(new, old, values="correct", by="topic", average="macro", max_regression=0.05)
    assert rank(frame, values="correct", by="topic", average="macro").ranks["old"] == (1, 1)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"average": "macro"}, "needs several subtasks"),
        ({"slices": True, "by": "aaaa"}, "can name a column only"),
        ({"slices": True, "by": list("aaaa")}, "needs several subtasks"),
        ({"by": list("aabb"), "average": "mean"}, "'micro' or 'macro'"),
        ({"by": list("aab")}, "a label for each of the 4 rows"),
        ({"by": ["a", "a", None, "b"]}, "a label for each of the 4 rows"),
        ({"by": [1.0, 1.0, np.nan, 2.0]}, "a label for each of the 4 rows"),
        ({"by": list("aabb"), "holdout": True}, "do not allow for subtasks"),
        ({"by": list("aabb"), "every_slice": True}, "needs a limit"),
    ],
)
def test_refusals(options, complaint):
    with pytest.raises(ValueError, match=complaint):
        certify([0, 1, 0, 1], values="errors", **options)


@pytest.mark.parametrize(
    ("rows", "columns", "options", "complaint"),
    [
        (100_001, 1, {}, "100,001 subtasks"),
        (2, 20_001, {}, "20,001 candidates"),
        (201, 100, {"slices": True}, "more than 20,000 slices"),
    ],
)
def test_too_many_bounds_are_refused(rows, columns, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        certify(np.zeros((rows, columns), bool), values="errors", by=range(rows), **options)


def test_other_methods_refuse_subtasks():
    with pytest.raises(ValueError, match="does not allow for"):
        certify_mixture(Table(("a",), np.zeros((2, 1)), subtasks=("a", "b")), values="errors")


def test_the_commands(frame, tmp_path):
    frame.to_csv(path := tmp_path / "results.csv", index=False)

    def run(command, *options):
        words = [command, str(path), "--values", "correct", "--by", "topic", *options]
        return CliRunner().invoke(main, words)

    gate = run("certify", "--every-slice", "--min-score", "0.35", "--pick", "new")
    assert gate.exit_code == 1 and "new: task0" in gate.output and "micro-averaged" in gate.output
    for command, *options in (["certify"], ["compare", "--baseline", "old"], ["rank"]):
        printed = run(command, *options, "--average", "macro", "--json").stdout
        assert json.loads(printed)["average"] == "macro"
        assert len(certified_losses(Certificate.from_json(printed), path).upper) == 550
    seeded = json.loads(run("certify", "--average", "macro", "--seed", "1", "--json").stdout)
    expected = certify(frame, values="correct", by="topic", average="macro", seed=1)
    assert (seeded["seed"], seeded["upper"]) == (1, expected.upper)
