"""Containers whose labels say which rows are one example, and which columns are no candidates."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from iclbound import certify, certify_sequence, compare
from iclbound.certificates import certified_losses

IDS = np.arange(40) // 4
ERRORS = (IDS < 2).astype(int)
REPEATED = pd.Series(ERRORS, index=IDS)
KEYS = ["id", "epoch"]
EXPECTED = certify(ERRORS, values="errors", ids=IDS)


@pytest.mark.parametrize(
    "table",
    [
        REPEATED,
        {"a": REPEATED},
        REPEATED.rename_axis("q").to_frame("a"),
        {"a": REPEATED.rename_axis("review_id")},
        {"a": REPEATED.set_axis(pd.MultiIndex.from_product([range(10), range(4)], names=KEYS))},
        [{"id": id, "a": error} for id, error in zip(IDS, ERRORS, strict=True)],
        xr.DataArray(ERRORS, coords={"q": IDS}),
    ],
    ids=["series", "mapping", "named index", "named series", "epochs", "records", "xarray"],
)
def test_repeated_labels_are_one_example(table):
    certificate = certify(table, values="errors")
    assert (certificate.n, certificate.upper) == (10, EXPECTED.upper)


def test_an_index_is_never_a_candidate():
    frame = pd.DataFrame({"id": range(4), "q": [0, 0, 1, 1], "a": [1, 1, 1, 0]})
    assert certify(frame[["q", "a"]].set_index("q"), values="errors").best == "a"
    with pytest.raises(ValueError, match="'q' .*may name examples") as refusal:
        certify(frame.set_index(["id", "q"]), values="errors")
    assert "table_from_frame" in refusal.value.__notes__[0]


def test_a_series_of_ids_follows_its_index():
    frame = pd.DataFrame({"q": IDS, "a": ERRORS})
    shuffled = frame["q"].sample(frac=1, random_state=0)
    for table, ids in [(frame, frame["q"]), (frame[["a"]], shuffled)]:
        certificate = certify(table, values="errors", ids=ids)
        assert (certificate.tried, certificate.upper) == (1, EXPECTED.upper)
        assert certified_losses(certificate, table, ids=ids).upper.sum() == 2
    pair = frame["a"], 1 - frame["a"]
    assert compare(*pair, values="errors", ids=shuffled) == compare(*pair, values="errors", ids=IDS)


def test_an_id_is_the_same_as_a_number_and_as_text():
    assert certify([0, 0], values="errors", ids=[7, "7"]).n == 1
    assert certify([0] * 4, values="errors", ids=[np.int64(7), "7", 7.0, np.str_(7)]).n == 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"label": [0, 0], "a": [1, 0]}, "'label' .*named like labels"),
        ({"correct": [1, 0]}, "higher is better"),
        ([REPEATED, REPEATED], "a list is read as rows"),
        ([np.ma.array([0, 0], mask=[0, 1])] * 2, r"cell \[0, 1\].*NaN"),
        ([[0, 0], np.ma.array([0, 0], mask=[0, 1])], r"cell \[1, 1\].*NaN"),
        ({"a": np.ma.array([0, 0], mask=[0, 1])}, "row 1, column 'a' is empty"),
        ({"a": [0, np.ma.masked]}, "row 1, column 'a' is empty"),
        ({"a": [0, 1], "cost": [0.1, 0.2]}, "'cost' .*details of the run"),
    ],
)
def test_what_would_be_misread_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        certify(table, values="errors")


def test_keys_do_not_pass_for_ids_or_results():
    with pytest.raises(TypeError, match="a dict does not"):
        certify([0, 0], values="errors", ids={0: "x", 1: "x"})
    for stream in ({0: 1, 1: 1}, REPEATED, xr.DataArray(REPEATED)):
        with pytest.raises(ValueError, match="stop_at needs"):
            certify_sequence(stream, values="errors", stop_at=0.5)


def test_lists_that_would_be_misread_are_refused_with_a_remedy():
    words = ["pass", "fail"] * 30
    with pytest.raises(ValueError, match="under a name"):
        certify(words, values="correct")
    assert certify({"new": words}, values="correct").empirical == 0.5
    candidates = [[0, 1] * 30, [1, 1] * 30]
    with pytest.raises(ValueError, match="2 examples of 60 candidates"):
        certify(candidates, values="correct")
    assert certify(np.array(candidates), values="correct").n == 2


def test_counts_do_not_overflow_a_byte():
    cells = np.broadcast_to([True, False, True, True], (4_300_000, 4))
    counts = [one.errors for one in certify(cells, values="errors").candidates]
    assert counts == [4_300_000, 0, 4_300_000, 4_300_000]


def test_after_concat_the_remedy_is_a_new_index():
    shards = pd.concat([pd.Series([0, 1, 0]), pd.Series([0, 0])])
    with pytest.raises(ValueError, match=r"reset_index.drop=True"):
        certify(shards, values="errors")
    assert certify(shards.reset_index(drop=True), values="errors").n == 5
