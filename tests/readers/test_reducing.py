"""Repeated samples as one result for each example."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from iclbound import certify
from iclbound.certificates import certified_losses
from iclbound.readers import read_table
from iclbound.readers.reducing import reduced
from iclbound.table import Table


def table_of(samples, **fields):
    """Interleave the examples' rows, as a file written epoch by epoch does."""
    ids = tuple(map(str, range(len(samples)))) * len(samples[0])
    return Table(("model",), np.array(samples, float).T.reshape(-1, 1), ids, **fields)


@pytest.mark.parametrize("k", range(1, 8))
@pytest.mark.parametrize(("sign", "passes"), [("@", any), ("^", all)])
def test_chances_are_the_nearest_floats_to_counting_every_draw(sign, passes, k):
    samples = [[1] * hits + [0] * (7 - hits) for hits in range(8)]
    draws = [list(map(passes, combinations(row, k))) for row in samples]
    exact = [Fraction(sum(draw), len(draw)) for draw in draws]
    scores = reduced(table_of(samples), f"pass{sign}{k}", "correct")
    assert scores.cells[:, 0].tolist() == list(map(float, exact))
    assert scores.values == ("scores" if k < 7 else "correct")
    losses = reduced(table_of(1 - np.array(samples)), f"pass{sign}{k}", "errors")
    assert losses.cells[:, 0].tolist() == [float(1 - chance) for chance in exact]
    assert losses.values == ("losses" if k < 7 else "errors")


@pytest.mark.parametrize(
    "name", ["max", "min", "median", "mode", "majority", "at_least_2", "pass_at_2", "pass_k_2"]
)
def test_inspects_reducers_agree_with_inspect(name):
    from inspect_ai.scorer import Score
    from inspect_ai.scorer._reducer import create_reducers

    [theirs] = create_reducers(name)
    samples = np.random.default_rng(0).choice([0, 0.5, 1], (60, 4)).tolist()
    expected = [theirs([Score(value=value) for value in row]).value for row in samples]
    ours = reduced(table_of(samples), name, "scores").cells[:, 0]
    assert ours == pytest.approx(np.nan_to_num(expected), abs=1e-15)


def test_a_failure_is_the_worst_result_and_a_pass_the_best_on_the_scale():
    table = table_of([[5, np.nan], [4, 4]], failures_filled=1, scale=(1, 5))
    passed = reduced(table, "pass@1", "scores")
    assert (passed.cells.tolist(), passed.scale) == ([[0.5], [0]], None)
    assert reduced(table, "min", "scores").cells.tolist() == [[1], [4]]


@pytest.mark.parametrize(
    ("table", "how", "values", "cause"),
    [
        (table_of([[1, 0]]), "pass@3", "correct", "needs 3 samples"),
        (table_of([[1, 0]]), "pass@0", "correct", "must be one of"),
        (table_of([[1, 0]]), "pass@1", None, "whether higher is better"),
        (table_of([[1, 7]]), "pass@1", "correct", "has the result 7"),
        (table_of([[1, np.nan]]), "max", "correct", "has the result nan"),
        (Table(("m",), np.ones((2, 1))), "max", "correct", "needs ids"),
        (Table(("m",), np.ones((3, 1)), tuple("aab")), "pass@1", "correct", "same number"),
    ],
)
def test_refusals(table, how, values, cause):
    with pytest.raises(ValueError, match=cause):
        reduced(table, how, values)


def test_files_frames_and_arrays_give_one_certificate_that_can_be_checked(save):
    import pandas as pd

    ids, correct = list("aaabbbccc"), [1, 0, 0, 0, 0, 0, 1, 1, 0]
    frame = pd.DataFrame({"id": ids, "correct": correct})
    path = save(frame.to_csv(index=False))
    table = read_table(path, reduce="pass@2", values="correct")
    assert (table.reading["reduce"], table.cells[:, 0].tolist()) == ("pass@2", [2 / 3, 0, 1])
    assert any("pass@2" in note for note in table.notes)
    expected = certify([2 / 3, 0, 1], values="scores").upper
    for source, given in ((path, None), (frame, None), (correct, ids)):
        certificate = certify(source, values="correct", ids=given, reduce="pass@2")
        assert (certificate.n, certificate.upper) == (3, expected)
        assert certified_losses(certificate, source, ids=given).upper.shape == (3, 1)


def test_the_sentence_names_the_reducer():
    results, ids = [1, 0] * 20, [row // 2 for row in range(40)]
    assert "pass@2" in str(certify(results, values="correct", ids=ids, reduce="pass@2"))
    assert "scored by" not in str(certify(results, values="correct", ids=ids, reduce="mean"))


def test_only_counting_has_no_limit_on_k():
    table = Table(("a",), np.ones((20_000, 1)), ("x",) * 20_000)
    assert reduced(table, "at_least_15000", "correct").cells.tolist() == [[1]]
    assert reduced(table, "pass@10000", "correct").cells.tolist() == [[1]]
    with pytest.raises(ValueError, match="more than 10,000 samples"):
        reduced(table, "pass@15000", "correct")
