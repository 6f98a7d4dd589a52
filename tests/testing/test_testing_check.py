"""`testing.check` catches the mistakes that implementations are known to make."""

import math
import pickle
import re

import pytest
from hypothesis import given, settings
from scipy import special

from iclbound import blr, bounds, formula, formulas, policy, reference, testing
from iclbound.reference import arguments
from iclbound.testing import strategies

EVERYDAY = {"q": (0.01, 0.9), "c": (1e-3, 1)}


def rounded_up(name):
    def function(*args, **kwargs):
        high = reference.enclose(name, *args, digits=20, **kwargs)[1]
        return float(high) if float(high) >= high else math.nextafter(float(high), math.inf)

    return function


def bisect_to_midpoint(q, c):
    low, high = q, 1.0
    for _ in range(40):
        p = (low + high) / 2
        if q * math.log(q / p) + (1 - q) * math.log((1 - q) / (1 - p)) > c:
            high = p
        else:
            low = p
    return (low + high) / 2


def failure(function, name, **options):
    with pytest.raises(AssertionError) as caught:
        testing.check(function, name, examples=40, **options)
    return caught.value


def test_a_midpoint_is_accurate_but_unsafe_half_the_time():
    options = {"tolerance": 1e-9, "ranges": EVERYDAY}
    error = failure(bisect_to_midpoint, "bounds.kl_inv_upper", **options)
    assert 0.25 < error.report.unsafe / error.report.cases < 0.75
    assert error.report.inaccurate == 0
    assert error.report.smallest_failure.unsafe
    for phrase in ("Worst unsafe everyday", "on the unsafe side", "Smallest failing input: (q="):
        assert phrase in str(error)
    assert pickle.loads(pickle.dumps(error)).report == error.report
    report = testing.check(bisect_to_midpoint, "kl_inv_upper", safe=False, examples=40, **options)
    assert 0 < report.worst.error < 1e-9


def test_zero_near_one_is_caught():
    right = rounded_up("kl_inv_upper")
    error = failure(lambda q, c: 0.0 if 1 - 1e-5 < q < 1 else right(q, c), "kl_inv_upper")
    assert error.report.worst.error == pytest.approx(1)
    assert 1 - 1e-5 < error.report.smallest_failure.arguments["q"] < 1


def test_a_rare_error_of_one_ulp_is_caught_by_default():
    def rounded_up_once(risk, n, delta):
        return min(math.nextafter(risk + math.sqrt(-math.log(delta) / (2 * n)), 2), 1)

    with pytest.raises(AssertionError) as caught:
        testing.check(rounded_up_once, "hoeffding")
    assert caught.value.report.inaccurate == 0 < caught.value.report.unsafe < 100


def test_a_fault_in_a_small_region_is_caught_and_its_input_shortened():
    def faulty(risk, kl, n, delta):
        return bounds.mcallester(risk, kl, n, delta) - 1e-9 * (risk == 0 and 1e4 < n < 1e5)

    with pytest.raises(AssertionError) as caught:
        testing.check(faulty, "mcallester")
    found = caught.value.report.smallest_failure.arguments
    assert found["risk"] == 0 and len(repr(found["kl"])) <= 6 and len(repr(found["delta"])) <= 6


def test_a_misplaced_bracket_is_caught_and_the_right_one_is_not():
    def misplaced(risk, kl, n, delta):
        return risk + math.sqrt(kl + math.log(2 * math.sqrt(n) / delta) / (2 * n))

    def right(risk, kl, n, delta):
        return risk + math.sqrt((kl + math.log(2 * math.sqrt(n)) - math.log(delta)) / (2 * n))

    options = {"safe": False, "capped": False}
    assert failure(misplaced, "mcallester", **options).report.worst.error > 1
    assert testing.check(right, "mcallester", examples=40, **options).inaccurate == 0
    assert failure(right, "mcallester", safe=False).report.smallest_failure.returned > 1


@pytest.mark.parametrize("wrong", [lambda *_: 1.0, lambda *_: math.nan, lambda *_: 1 / 0])
def test_a_trivial_bound_nan_and_exceptions_all_fail(wrong):
    assert failure(wrong, "hoeffding").report.inaccurate > 20


def test_an_error_far_below_one_ulp_is_still_unsafe():
    ranges = {"q": (0.25, 0.5), "c": (1e-300, 1e-200)}
    report = failure(lambda q, c: q, "kl_inv_upper", ranges=ranges).report
    assert (report.unsafe, report.inaccurate) == (report.cases, 0)


def test_a_correctly_rounded_function_passes_and_the_seed_fixes_the_cases():
    def run(seed):
        calls, right = [], rounded_up("catoni")

        def recorded(*args, temperature):
            calls.append((*args, temperature))
            return right(*args, temperature=temperature)

        assert testing.check(recorded, "catoni", examples=30, seed=seed).unsafe == 0
        return calls

    assert run(1) == run(1) != run(2)


@pytest.mark.parametrize("listed", formulas.REFERENCES, ids=lambda listed: listed.name)
def test_generated_cases_are_valid(listed):
    def valid(case):
        arguments.check(listed, arguments.read(listed, case))

    for case in strategies.edge_cases(listed.name):
        valid(case)
    few = settings(max_examples=8, database=None, deadline=None, derandomize=True)
    few(given(strategies.arguments(listed.name))(valid))()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mauer", {}, "the nearest is 'maurer'"),
        ("maurer", {"ranges": {"risks": (0, 1)}}, "the nearest is 'risk'"),
        ("maurer", {"ranges": {"risk": (2, 3)}}, "range for risk is empty"),
        ("maurer", {"tolerance": math.nan}, "tolerance is nan"),
        ("maurer", {"atol": -1}, "atol is -1"),
        ("maurer", {"ranges": "usual"}, "must be 'typical'"),
        ("risk + z", {}, "nothing says what z may be"),
        ("maurer", {"examples": 10**6 + 1}, "examples is 1000001, but must be"),
        ("binary_kl", {"safe": True}, "no safe side"),
    ],
)
def test_bad_options_are_named(name, options, message):
    with pytest.raises(ValueError, match=message):
        testing.check(min, name, **options)


@pytest.mark.parametrize("function", [lambda *_: 1 / 0, lambda *_: math.nan, lambda *_: []])
def test_no_answer_fails_at_any_tolerance(function):
    with pytest.raises(AssertionError, match="(Error|No number) on [1-9]"):
        testing.check(function, "hoeffding", tolerance=math.inf, examples=1)


def test_arguments_go_by_name_where_the_names_match():
    def reordered(n, delta, risk):
        return bounds.hoeffding(risk, n, delta)

    assert testing.check(reordered, "hoeffding", examples=5).inaccurate == 0


def test_the_side_of_a_precise_answer_is_judged_before_rounding_it():
    def end(side):
        return lambda q, c: reference.enclose("kl_inv_upper", q=q, c=c, digits=22)[side]

    options = {"examples": 5, "ranges": {"q": (0.1, 0.5), "c": (0.01, 0.1)}}
    assert testing.check(end(1), "kl_inv_upper", **options).unsafe == 0
    with pytest.raises(AssertionError, match=r"of all (\d+)\.(?s:.*)In all, \1 are on the unsafe"):
        testing.check(end(0), "kl_inv_upper", **options)


def test_a_range_that_is_not_a_pair_is_named():
    with pytest.raises(TypeError, match="range for delta must be a pair"):
        testing.check(bounds.hoeffding, "hoeffding", ranges={"delta": 0.05})


def test_the_first_lines_point_at_a_fault_that_other_failures_would_hide():
    def halved(q, c):
        p = bisect_to_midpoint(q, c)
        return (q + p) / 2 if 0.3 < q < 0.4 else p

    with pytest.raises(AssertionError) as caught:
        testing.check(halved, "kl_inv_upper", examples=600)
    report, lines = caught.value.report, str(caught.value).splitlines()
    assert 0.3 < report.worst_unsafe.arguments["q"] < 0.4
    assert str(report.worst_unsafe) in lines[1]
    low, high = map(float, re.search(r"q between (\S+) and (\S+)\.$", lines[2]).groups())
    assert 0.3 <= low < 0.31 and 0.39 < high <= 0.4
    assert report.everyday_cases > report.cases / 2
    assert any(line.startswith("ZeroDivisionError on") for line in lines[3:])
    innocent = failure(bisect_to_midpoint, "kl_inv_upper")
    assert "q between" not in str(innocent) and innocent.report.worst_unsafe.error < 1e-9


def test_scipy_is_accurate_but_needs_an_unsafe_tolerance():
    def limit(errors, n, delta):
        return special.betainccinv(errors + 1, n - errors, delta)

    assert failure(limit, "binomial_upper", ranges="typical").report.unsafe > 5
    options = {"ranges": "typical", "unsafe_tolerance": 1e-12, "examples": 300}
    report = testing.check(limit, "binomial_upper", **options)
    assert report.everyday_cases == report.cases > 250


def test_atol_excuses_a_small_error_but_not_its_side():
    def shifted(by):
        return lambda q, c: bounds.kl_inv_upper(q, c) + by

    options = {"ranges": "typical", "atol": 1e-9}
    assert testing.check(shifted(9e-10), "kl_inv_upper", examples=40, **options).inaccurate == 0
    assert failure(shifted(2e-9), "kl_inv_upper", **options).report.unsafe == 0
    assert failure(shifted(-9e-10), "kl_inv_upper", **options).report.inaccurate == 0


def test_the_reference_may_be_a_formula_or_any_function():
    def occam(risk, bits, n):
        return risk + math.sqrt(bits * math.log(2) / (2 * n))

    def forgetful(risk, bits, n):
        return risk + math.sqrt(bits / (2 * n))

    exact = formula("risk + sqrt(bits*ln(2)/(2*n))", side="upper")
    options = {"ranges": {"bits": (1, 1e4)}, "unsafe_tolerance": 1e-15}
    for trusted in (exact, occam):
        assert testing.check(occam, trusted, examples=40, **options).inaccurate == 0
        assert failure(forgetful, trusted, **options).report.inaccurate > 20
    assert failure(occam, forgetful, side="upper", tolerance=1, **options).report.unsafe > 20
    assert testing.check(bounds.maurer, reference.bounds.maurer, examples=5).unsafe == 0


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (policy.kl, "policy.kl"),
        (policy.optimal, "policy.optimal"),
        (policy.decompose, "policy.decompose"),
        (blr.fit, "blr.posterior"),
        (blr.expected_loss, "blr.expected_loss"),
    ],
)
def test_policy_and_blr_pass_against_their_references(function, name):
    report = testing.check(function, name, ranges="typical", atol=1e-12, examples=30)
    assert report.cases > 30


@pytest.mark.parametrize(
    "name", [f.name for f in formulas.REFERENCES if f not in formulas.FORMULAS]
)
def test_every_other_reference_catches_a_wrong_function(name):
    with pytest.raises(AssertionError) as caught:
        testing.check(lambda *_, **__: 0.123, name, examples=10, ranges="typical")
    assert caught.value.report.inaccurate == caught.value.report.cases >= 10


def test_every_result_with_a_safe_side_is_held_to_it():
    def narrower(a, b, share):
        lower, upper = reference.certificates.comparison(a, b, share, digits=17)
        return float(lower) - 1e-9, float(upper) - 1e-9

    def tighter(errors, n, delta):
        return float(reference.benchmarks.pooled_upper(errors, n, delta)) * (1 - 1e-9)

    few = {"examples": 5, "ranges": "typical", "tolerance": 1e-3}
    for function, name in ((narrower, "certificates.comparison"), (tighter, "pooled_upper")):
        assert testing.check(function, name, safe=False, **few).unsafe
        with pytest.raises(AssertionError, match="Worst unsafe"):
            testing.check(function, name, **few)
    with pytest.raises(AssertionError, match="Worst unsafe"):
        testing.check(lambda q: (1, 0.5 - 1e-9), lambda q: (1, 0.5), side="upper", **few)


def test_cases_without_an_exact_value_are_counted_and_cannot_be_all():
    assert "were left out" in str(testing.check(lambda q: 0, lambda q: 0 * math.log(q - 0.5)))
    with pytest.raises(ValueError, match="no value at any everyday input"):
        testing.check(lambda q: 0, lambda q: 0 * math.log(q - 0.99))
