"""Whatever the arguments, a method refuses them or gives a certificate that is consistent."""

from fractions import Fraction
from functools import partial

from hypothesis import given, settings
from hypothesis import strategies as st

from iclbound import Certificate, certificates

SEEDED = settings(derandomize=True, deadline=None, max_examples=200, database=None)
UNIT = st.floats(0, 1)
OPEN = st.floats(0, 1, exclude_min=True, exclude_max=True)
COUNT = st.integers(1, 9) | st.integers(0, 10**16)


def check(make, *data, ids=None, is_valid):
    try:
        found = make()
    except ValueError:
        assert not is_valid
        return
    assert Certificate.from_json(found.to_json()) == found
    assert str(found).startswith("With ")
    losses = certificates.certified_losses(found, *data, ids=ids) if data else None
    assert list(found.faults(losses)) == []


@SEEDED
@given(st.data(), st.sampled_from(["errors", "correct", "losses", "scores"]), OPEN)
def test_any_table(data, values, delta):
    rows, columns = data.draw(st.integers(1, 6)), data.draw(st.integers(1, 3))

    def lists(item, size):
        return st.lists(item, min_size=size, max_size=size)

    cell = st.booleans() if values in ("errors", "correct") else UNIT
    table = data.draw(lists(lists(cell, columns), rows))
    ids = data.draw(st.none() | lists(st.integers(0, 3), rows))
    options = {"values": values, "delta": delta, "ids": ids, "clusters": ids is not None}
    prior = data.draw(st.none() | lists(st.floats(0, 1e100), columns))
    tried = data.draw(st.none() | COUNT)
    examples = rows if ids is None else len(set(ids))
    is_valid = min(examples, columns) > 1 and delta > 1e-300 and tried is None and prior is None
    for method in (
        partial(certificates.certify, holdout=True, two_sided=True),
        partial(certificates.certify_mixture, prior=prior),
        partial(certificates.certify_sequence, tried=tried),
        partial(certificates.compare_to_baseline, baseline=0, tried=tried),
    ):
        check(partial(method, table, **options), table, ids=ids, is_valid=is_valid)


@SEEDED
@given(UNIT | st.floats(), st.floats(0) | st.floats(), COUNT, st.none() | COUNT, OPEN, COUNT)
def test_any_posterior(risk, kl, n, draws, delta, priors_tried):
    options = {"draws": draws, "delta": delta, "priors_tried": priors_tried}
    counts = n, priors_tried, 1 if draws is None else draws
    in_range = 0 <= risk <= 1 and 0 <= kl < 1e300 and delta > 1e-280
    is_valid = in_range and all(1 <= count <= 10**15 for count in counts)
    check(partial(certificates.certify_posterior, risk, kl, n, **options), is_valid=is_valid)


@SEEDED
@given(st.lists(UNIT, min_size=1, max_size=30), st.floats(0, 0.5, exclude_min=True), OPEN)
def test_a_stream_stops_at_the_first_bound_that_is_low_enough(scores, delta, target):
    path = certificates.certify_sequence(scores, values="scores", delta=delta).path.tolist()
    options = {"values": "scores", "delta": delta, "max_risk": target, "give_up": False}
    stopped = certificates.certify_sequence(iter(scores), **options)
    steps = next(
        (step for step, bound in enumerate(path, 1) if bound <= Fraction(repr(target))), len(path)
    )
    assert stopped.path.tolist() == path[:steps]
