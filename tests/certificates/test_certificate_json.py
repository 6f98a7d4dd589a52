"""Reading a certificate: everything comes back, and nothing malformed gets in."""

import json
import pickle
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iclbound.certificate import Candidate, Certificate, Holdout

SAMPLE = Certificate(
    upper=0.3,
    score_at_least=0.7,
    empirical=0.1,
    best="a",
    n=50,
    delta=0.05,
    values="losses",
    tried=2,
    method="betting_holdout",
    theorem="betting_holdout_valid",
    assumptions=("iid",),
    candidates=(Candidate("a", 0.1, None, 0.3, bet=0.5), Candidate("é", 0.2, None, 0.4, bet=0.4)),
    share=0.0125,
    holdout=Holdout(0, 10, 40, "a", 0.025, 0.3, bet=0.6),
    reading={"ignore": ["gold"], "id": "row"},
)


def test_json_and_pickle_keep_everything():
    assert Certificate.from_json(SAMPLE.to_json()) == SAMPLE
    assert pickle.loads(pickle.dumps(SAMPLE)) == SAMPLE
    assert json.loads(SAMPLE.to_json())["format"] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format must be 1"),
        ({"upper": float("nan")}, "upper must be a number"),
        ({"upper": "0.3"}, "upper must be a number"),
        ({"upper": -0.3}, "negative risk"),
        ({"n": True}, "n must be a whole number"),
        ({"n": 51}, "split sizes"),
        ({"theorem": "x. Axiom a : False"}, "name of a theorem"),
        ({"holdout": None}, "lacks holdout"),
        ({"best": "b"}, "unknown candidate"),
        ({"two_sided": True}, "lacks lower"),
        ({"method": "binomial_holdout"}, "lacks a count"),
        ({"candidates": [{"name": "a"}]}, r"lacks the key candidates\[0\].empirical"),
        ({"candidates": [vars(SAMPLE.candidates[0]) | {"bet": 1}]}, r"candidates\[0\].bet must"),
        ({"path": [0.5, 10**400]}, r"path\[1\] must be a number"),
        ({"holdout": vars(SAMPLE.holdout) | {"upper": -0.1}}, "negative risk"),
        ({"extra": 1}, "unknown key"),
    ],
)
def test_a_malformed_certificate_is_refused_by_name(change, message):
    with pytest.raises(ValueError, match=message):
        Certificate.from_json(json.dumps(SAMPLE.to_dict() | change))


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, '{"format": 1, "format": 1}', b"\xff"])
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="certificate"):
        Certificate.from_json(text)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.sampled_from(sorted(SAMPLE.to_dict())), JSON)
def test_any_value_is_refused_or_survives_a_round_trip(key, value):
    try:
        certificate = Certificate.from_json(json.dumps(SAMPLE.to_dict() | {key: value}))
    except ValueError:
        return
    assert Certificate.from_json(certificate.to_json()) == certificate


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.text() | st.just('},\n      {"'))
def test_the_text_is_that_of_the_json_module(name):
    candidates = (replace(SAMPLE.candidates[1], name=name), SAMPLE.candidates[0])
    certificate = replace(SAMPLE, candidates=candidates, notes=(name,), reading={"id": name})
    assert certificate.to_json() == json.dumps(certificate.to_dict(), indent=2)


def test_a_whole_number_may_stand_for_a_float():
    record = SAMPLE.to_dict()
    record["candidates"][1] |= {"upper": 1, "lower_bet": 10**20}
    candidate = Certificate.from_json(json.dumps(record)).candidates[1]
    assert (repr(candidate.upper), repr(candidate.lower_bet)) == ("1.0", "1e+20")
